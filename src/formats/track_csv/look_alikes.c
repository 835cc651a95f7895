/* Splits a column's name into words, and judges it by the words that it holds. */
#include "formats/track_csv/look_alikes.h"

#include <string.h>

#include "base/spelling.h"
#include "base/words.h"

enum { MAX_WORDS = 8, MAX_WORD_BYTES = 32 };

typedef struct word_list {
    char words[MAX_WORDS][MAX_WORD_BYTES];
    int count;
} word_list;

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

/* A word is a run of letters. A capital after a small letter also begins one, as in "egoHeading". */
static word_list split_words(const char *name) {
    word_list list = {0};
    while (*name && list.count < MAX_WORDS) {
        size_t length = 0;
        while (is_upper(name[length]))
            length++;
        while (is_lower(name[length]))
            length++;
        if (length) memcpy(list.words[list.count++], name, length < MAX_WORD_BYTES ? length : MAX_WORD_BYTES - 1);
        name += length ? length : 1;
    }
    return list;
}

static bool has_any_word(const word_list *list, const char *const *words) {
    for (int i = 0; i < list->count; i++)
        if (is_one_of(list->words[i], words)) return true;
    return false;
}

#define HAS_WORD(list, ...) has_any_word(list, (const char *const[]){__VA_ARGS__, NULL})

static bool is_misspelt(const char *name, const char *known) {
    spelling search = {.typed = name};
    relief_spelling_consider(&search, known);
    return is_near_miss(&search);
}

static bool is_like_id(const word_list *name) {
    if (HAS_WORD(name, "sensor", "frame", "scan", "sweep", "row", "sample", "msg", "message", "seq")) return false;
    if (HAS_WORD(name, "id", "uid", "uuid", "mmsi", "icao", "callsign", "barcode", "subject")) return true;
    if (!HAS_WORD(name, "target", "object", "vehicle", "robot", "track", "tag", "name", "label")) return false;
    return name->count == 1 || HAS_WORD(name, "name", "label", "number", "num", "no", "nr", "index");
}

look_alike relief_look_alike_of(const char *column_name) {
    word_list name = split_words(column_name);
    if (HAS_WORD(&name, "ignore", "ignored")) return LIKE_NOTHING;
    if (is_like_id(&name)) return LIKE_TARGET_ID;

    /* These words show that a column is about the target, or is a rate or an uncertainty. */
    if (HAS_WORD(&name, "target", "truth", "gt", "est", "estimate", "estimated")) return LIKE_NOTHING;
    if (HAS_WORD(&name, "rate", "v", "vel", "velocity", "speed", "acc", "accel", "acceleration", "gyro", "twist"))
        return LIKE_NOTHING;
    if (HAS_WORD(&name, "var", "variance", "cov", "sigma", "std", "err", "error")) return LIKE_NOTHING;

    /* "True" usually marks the target's truth, but a "true heading" is a ship's own heading from true north. */
    if (HAS_WORD(&name, "heading", "hdg") || strcasestr(column_name, "heading")) return LIKE_SENSOR_YAW;
    if (HAS_WORD(&name, "true")) return LIKE_NOTHING;
    if (HAS_WORD(&name, "yaw", "psi", "theta", "orientation", "rotation", "compass", "pan", "qw", "quat", "quaternion"))
        return LIKE_SENSOR_YAW;
    if (HAS_WORD(&name, "x", "y", "sx", "sy", "xs", "ys", "px", "py", "tx", "ty", "posx", "posy", "east", "north",
                 "easting", "northing", "lat", "lon", "latitude", "longitude"))
        return LIKE_SENSOR_POSITION;
    bool is_sensor_angle = HAS_WORD(&name, "sensor", "ego", "platform", "mount") &&
                           HAS_WORD(&name, "angle", "bearing", "azimuth", "phi", "direction", "course");
    return is_sensor_angle || is_misspelt(column_name, "sensor_yaw") ? LIKE_SENSOR_YAW : LIKE_NOTHING;
}
