/* A header may name the columns as tools do. "wx", "GyroX (deg/s)", "w_RS_S_x [rad s^-1]" and
 * "field.angular_velocity.x" all mean the same: a word for the quantity, then the axis, and then perhaps a unit. */
#include "formats/imu/imu_file.h"

#include <stdio.h>

#include "base/rotation.h"
#include "formats/text/columns.h"

#define GYROSCOPE_WORDS "w g gyr gyro gyroscope angular omega"
#define ACCELEROMETER_WORDS "a acc accel acceleration accelerometer"

#define GRAVITY 9.80665 /* m/s^2 */

/* The mean size of a robot's acceleration is that of gravity, to within this factor. */
#define GRAVITY_FACTOR 2.0

/* Rad/s. No ground robot turns this fast on average. */
#define MAX_MEAN_TURN_RATE 4.0

enum { TIME, FIRST_TURN_RATE, FIRST_ACCELERATION = FIRST_TURN_RATE + 3, COLUMNS = FIRST_ACCELERATION + 3 };

/* The odometry itself tells g from m/s^2, so an acceleration's unit is not read. */
static const wanted_column columns[COLUMNS] = {
    {"time time1 time2", QUANTITY_TIME, COLUMN_NEEDED},
    {"wx", QUANTITY_ANGLE, COLUMN_NEEDED},
    {"wy", QUANTITY_ANGLE, COLUMN_NEEDED},
    {"wz", QUANTITY_ANGLE, COLUMN_NEEDED},
    {"ax", QUANTITY_LENGTH, COLUMN_NEEDED},
    {"ay", QUANTITY_LENGTH, COLUMN_NEEDED},
    {"az", QUANTITY_LENGTH, COLUMN_NEEDED},
};

/* ---- Names ---- */

static bool name_time_column(const char *text, char name[MAX_COLUMN_NAME]) {
    static const char *const by_rank[] = {"time", "time1", "time2"};
    column_name parsed = relief_parse_column_name(text, QUANTITY_TIME);
    int rank = relief_rank_time_column(&parsed);
    if (rank < 0) return false;
    const char *unit = parsed.unit ? parsed.unit->names : "";
    if (parsed.has_unknown_unit) unit = "unknown";
    snprintf(name, MAX_COLUMN_NAME, "%s%s%.*s", by_rank[rank], *unit ? "_" : "", first_word_length(unit), unit);
    return true;
}

/* Gives 'w', 'a', or 0. */
static char quantity_letter(const char *word, size_t length) {
    if (relief_find_word(GYROSCOPE_WORDS, word, length) >= 0) return 'w';
    return relief_find_word(ACCELEROMETER_WORDS, word, length) >= 0 ? 'a' : '\0';
}

/* `rest` is what follows the axis in a normalised name. */
static const char *turn_rate_unit(const char *rest) {
    if (!*rest) return "";
    const char *word = rest + 1;
    size_t length = strcspn(word, "_");
    if (relief_find_word("rad rads radians", word, length) >= 0) return "";
    return relief_find_word("deg degs degrees dps °", word, length) >= 0 ? "_deg" : "_unknown";
}

/* Gives the name that `columns` has for the text, or an empty one. */
static void name_column(const char *text, char name[MAX_COLUMN_NAME]) {
    if (name_time_column(text, name)) return;
    char words[MAX_COLUMN_NAME];
    relief_normalise_name(text, words);
    *name = '\0';
    char letter = '\0';
    for (const char *word = words; *word; word += *word == '_') {
        size_t length = strcspn(word, "_");
        char axis = word[length - 1];
        char joined_letter = quantity_letter(word, length - 1);
        if (!letter) letter = (char)(joined_letter | quantity_letter(word, length));
        word += length;
        if (!letter || axis < 'x' || axis > 'z' || (length > 1 && !joined_letter)) continue;
        snprintf(name, MAX_COLUMN_NAME, "%c%c%s", letter, axis, letter == 'w' ? turn_rate_unit(word) : "");
        return;
    }
}

/* ---- Rows ---- */

typedef struct imu_reader {
    buffer *samples;
    size_t repeated_times;
    double turn_rate_sum, acceleration_sum; /* of their sizes */
} imu_reader;

static relief_status add_row(const column_row *row, void *context, relief_error *error) {
    imu_reader *reader = context;
    relief_imu_sample sample = {.time = row->values[TIME]};
    if (!row->states_unit[TIME]) TRY(relief_time_in_seconds(row->values[TIME], NULL, &sample.time, error));
    memcpy(sample.angular_velocity, row->values + FIRST_TURN_RATE, sizeof sample.angular_velocity);
    memcpy(sample.acceleration, row->values + FIRST_ACCELERATION, sizeof sample.acceleration);

    const relief_imu_sample *earlier = reader->samples->data;
    size_t count = reader->samples->size / sizeof sample;
    double last_time = count ? earlier[count - 1].time : -INFINITY;
    if (sample.time < last_time) return REFUSE(error, "time runs backwards, from %.6f to %.6f", last_time, sample.time);
    if (sample.time == last_time) {
        reader->repeated_times++;
        return RELIEF_OK;
    }
    reader->turn_rate_sum += length_of(vector_from(sample.angular_velocity));
    reader->acceleration_sum += length_of(vector_from(sample.acceleration));
    return relief_buffer_append(reader->samples, &sample, sizeof sample, error);
}

static bool is_about(double value, double expected) {
    return value > expected / GRAVITY_FACTOR && value < expected * GRAVITY_FACTOR;
}

static relief_status check_samples(const imu_reader *reader, relief_error *error) {
    size_t count = reader->samples->size / sizeof(relief_imu_sample);
    if (!count) return REFUSE(error, "it has no row of the form: time wx wy wz ax ay az");
    if (reader->repeated_times > count)
        return REFUSE(error, "most rows have the time of the row before; are the times rounded?");
    double acceleration = reader->acceleration_sum / (double)count;
    if (!is_about(acceleration, GRAVITY) && !is_about(acceleration, 1))
        return REFUSE(
            error,
            "its mean acceleration is %.3g, but gravity must be in it, in m/s^2 or g. Without a header, a row "
            "is time wx wy wz ax ay az",
            acceleration);
    double turn_rate = reader->turn_rate_sum / (double)count;
    if (turn_rate > MAX_MEAN_TURN_RATE)
        return REFUSE(error, "its mean turn rate of %.3g is large for rad/s; state the unit in a header, as in wx_deg",
                      turn_rate);
    return RELIEF_OK;
}

relief_status relief_read_imu_file(const char *path, buffer *samples, relief_error *cut, relief_error *error) {
    imu_reader reader = {.samples = samples};
    samples->size = 0;
    TRY(relief_read_log_columns(path, columns, COLUMNS, name_column, add_row, &reader, cut, error));
    TRY_AT(check_samples(&reader, error), error, "%s", path);
    return RELIEF_OK;
}
