/* relief track: filters or smooths a file of readings, or those of a simulated vehicle. */
#include <relief/track_log.h>

#include "base/portable.h"
#include "commands.h"
#include "sim/target.h"

enum { DEMO_READINGS = 900 };
#define DEMO_PICTURE "relief-track-demo.png"

/* With the right sigmas, outliers and restarts are rare. A warning comes when they exceed a few, plus one in ten. */
enum { TOLERATED_OUTLIERS = 2, READINGS_AN_OUTLIER = 10 };

/* Wrong units, sigmas that are five times too small, or a second target each make over a third of the readings
 * outliers. Real clutter seldom does. */
enum { READINGS_AN_OUTLIER_AT_WORST = 3 };

static relief_status check_flags(const arguments *args, relief_error *error) {
    bool demo = flag_text(args, "demo");
    if (demo == (args->input != NULL)) return REFUSE(error, "relief track needs either a file of readings or --demo");
    if (demo && flag_text(args, "truth"))
        return REFUSE(error, "--truth needs a file of readings; the demo has its own");
    if (flag_text(args, "degrees") && flag_text(args, "radians"))
        return REFUSE(error, "give --degrees or --radians, not both");
    if (flag_text(args, "sigma-bearing") && flag_text(args, "sigma-bearing-deg"))
        return REFUSE(error, "give --sigma-bearing or --sigma-bearing-deg, not both");
    bool has_output = demo || args->json || flag_text(args, "picture") || flag_text(args, "html");
    return has_output ? RELIEF_OK : require_flag(args, "output", error);
}

static relief_status read_config(const arguments *args, relief_track_config *config, relief_error *error) {
    *config = relief_track_default_config();
    if (!args->input) {
        config->sigma_range = sim_demo_target().sigma_range;
        config->sigma_bearing = sim_demo_target().sigma_bearing;
    }
    TRY(apply_settings(args, relief_track_settings(), config, error));
    double degrees = NAN;
    TRY(flag_numbers(args, "sigma-bearing-deg", 1, &degrees, error));
    if (!isnan(degrees)) config->sigma_bearing = degrees * DEGREE;
    if (isnan(config->sigma_range)) return require_flag(args, "sigma-range", error);
    return isnan(config->sigma_bearing) ? require_flag(args, "sigma-bearing", error) : RELIEF_OK;
}

static relief_status read_log(const arguments *args, relief_track_log *log, relief_error *error) {
    relief_angle_unit angles = RELIEF_ANGLES_UNSTATED;
    if (flag_text(args, "degrees")) angles = RELIEF_ANGLES_DEGREES;
    if (flag_text(args, "radians")) angles = RELIEF_ANGLES_RADIANS;
    TRY(relief_track_log_read(args->input, angles, log, error));
    const char *truth = flag_text(args, "truth");
    return truth ? relief_track_log_read_truth(truth, log, error) : RELIEF_OK;
}

static relief_status simulate_log(const relief_track_config *config, relief_track_log *log, relief_error *error) {
    sim_target target = sim_demo_target();
    target.sigma_range = config->sigma_range;
    target.sigma_bearing = config->sigma_bearing;
    TRY(relief_track_log_create(DEMO_READINGS, log, error));
    sim_measure_target(&target, log->count, log->readings, log->truth);
    return RELIEF_OK;
}

static json_t *number_or_null(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static relief_status print_outcome(const arguments *args, const relief_track_config *config,
                                   const relief_track_log *log, relief_error *error) {
    relief_track_totals totals = relief_track_log_sum_up(log);
    if (totals.wild + totals.restarts > TOLERATED_OUTLIERS + log->count / READINGS_AN_OUTLIER)
        fprintf(stderr, "relief: many readings do not fit the track; check the two sigmas, and the units of time, "
                        "range and bearing\n");
    if (args->json)
        return print_json(json_pack("{sI sI sI sI sI so so so so}", "readings", (json_int_t)log->count, "targets",
                                    (json_int_t)relief_track_log_tracks(log), "no_returns", (json_int_t)log->no_returns,
                                    "wild", (json_int_t)totals.wild, "restarts", (json_int_t)totals.restarts, "seconds",
                                    number_or_null(totals.seconds), "expected_error_m", number_or_null(totals.sigma),
                                    "error_m", number_or_null(totals.error), "reading_error_m",
                                    number_or_null(totals.reading_error)),
                          error);
    printf("Tracked %zu readings over %.1f s, with sigmas of %.3g m and %.3g degrees.\n", log->count, totals.seconds,
           config->sigma_range, config->sigma_bearing / DEGREE);
    if (log->target_count) printf("Targets: %zu, by their id.\n", log->target_count);
    if (log->no_returns) printf("Rows left out, since a range of 0 means no return: %zu.\n", log->no_returns);
    printf("Wild readings: %zu. Lost and found again: %zu. Expected error: %.3g m.\n", totals.wild, totals.restarts,
           totals.sigma);
    if (!isnan(totals.error))
        printf("True error: %.3g m, where that of the readings is %.3g m.\n", totals.error, totals.reading_error);
    return RELIEF_OK;
}

/* A track that rejects so many of its readings is probably wrong, so it is not written. */
static relief_status check_readings_fit(const arguments *args, const relief_track_log *log, relief_error *error) {
    if (!args->input || flag_text(args, "clutter")) return RELIEF_OK;
    relief_track_totals totals = relief_track_log_sum_up(log);
    size_t outliers = totals.wild + totals.restarts;
    if (outliers <= TOLERATED_OUTLIERS + log->count / READINGS_AN_OUTLIER_AT_WORST) return RELIEF_OK;
    return REFUSE(error,
                  "%s: %zu of %zu readings fit no track; check the two sigmas and the units of time, range and bearing "
                  "(--degrees), give an id column for several targets, or say --clutter if so many really are false",
                  args->input, outliers, log->count);
}

static relief_status track(const arguments *args, const relief_track_config *config, relief_track_log *log,
                           relief_error *error) {
    TRY(args->input ? read_log(args, log, error) : simulate_log(config, log, error));
    TRY(relief_track_log_estimate(config, flag_text(args, "smooth") != NULL, log, error));
    TRY(check_readings_fit(args, log, error));

    const char *picture = flag_text(args, "picture");
    const char *page = flag_text(args, "html");
    const char *title = args->input ? title_of(args->input) : "A simulated vehicle";
    bool uses_default_picture = !args->output && !picture && !page && !args->json;
    if (args->output) TRY(relief_track_log_save(log, args->output, error));
    if (picture || uses_default_picture)
        TRY(relief_track_log_save_picture(log, title, picture ? picture : DEMO_PICTURE, error));
    if (page) TRY(relief_track_log_save_page(log, title, page, error));
    if (uses_default_picture) puts("Drew " DEMO_PICTURE ".");
    return print_outcome(args, config, log, error);
}

static relief_status run(const arguments *args, relief_error *error) {
    relief_track_config config;
    relief_track_log log = {0};
    TRY(check_flags(args, error));
    TRY(read_config(args, &config, error));
    relief_status status = track(args, &config, &log, error);
    relief_track_log_free(&log);
    return status;
}

const subcommand track_command = {
    .name = "track",
    .summary = "Track a vehicle from rows of t,range,bearing",
    .usage = "FILE.csv --sigma-range M --sigma-bearing RAD -o FILE.csv | --demo",
    .example = "relief track --demo --smooth -o track.csv --picture track.png",
    .flags =
        (const flag[]){{"sigma-range", "M", "the standard deviation of a range, in metres", "sigma_range"},
                       {"sigma-bearing", "RAD", "that of a bearing, in radians, also with --degrees", "sigma_bearing"},
                       {"sigma-bearing-deg", "DEG", "the same in degrees", NULL},
                       {"degrees", NULL, "the file's angles are in degrees", NULL},
                       {"radians", NULL, "they are in radians, even those of more than a turn", NULL},
                       {"smooth", NULL, "add a backward pass, so that each row rests on all readings", NULL},
                       {"clutter", NULL, "accept a log in which over a third of the readings are wild", NULL},
                       {"model", "imm|ekf", "the default, imm, follows turns; ekf is the textbook filter", "model"},
                       {"truth", "FILE.csv", "rows of t,x,y to measure the track against", NULL},
                       {"demo", NULL, "track a simulated vehicle, in place of a file", NULL},
                       FILE_FLAG,
                       PICTURE_FLAG,
                       HTML_FLAG,
                       CONFIG_FLAG,
                       SET_FLAG,
                       JSON_FLAG,
                       {0}},
    .input = MAY_HAVE_INPUT,
    .run = run,
};
