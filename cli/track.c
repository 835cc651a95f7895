/* relief track */
#include <relief/track_log.h>

#include "base/portable.h"
#include "cli.h"
#include "sim/target.h"

enum { DEMO_READINGS = 900 };
#define DEMO_PICTURE "relief-track-demo.png"

static relief_status check_flags(const arguments *given, relief_error *error) {
    bool demo = flag_text(given, "demo");
    if (demo == (given->input != NULL)) return REFUSE(error, "relief track needs either a file of readings or --demo");
    if (demo && flag_text(given, "truth"))
        return REFUSE(error, "--truth needs a file of readings; the demo has its own");
    if (flag_text(given, "degrees") && flag_text(given, "radians"))
        return REFUSE(error, "give --degrees or --radians, not both");
    if (flag_text(given, "sigma-bearing") && flag_text(given, "sigma-bearing-deg"))
        return REFUSE(error, "give --sigma-bearing or --sigma-bearing-deg, not both");
    bool has_outlet = demo || given->json || flag_text(given, "picture") || flag_text(given, "html");
    return has_outlet ? RELIEF_OK : need_flag(given, "output", error);
}

static relief_status read_config(const arguments *given, relief_track_config *config, relief_error *error) {
    *config = relief_track_default_config();
    if (!given->input)
        config->sigma_range = sim_demo_target().sigma_range, config->sigma_bearing = sim_demo_target().sigma_bearing;
    TRY(apply_settings(given, relief_track_settings(), config, error));
    double degrees = NAN;
    TRY(flag_numbers(given, "sigma-bearing-deg", 1, &degrees, error));
    if (!isnan(degrees)) config->sigma_bearing = degrees * DEGREE;
    if (isnan(config->sigma_range)) return need_flag(given, "sigma-range", error);
    return isnan(config->sigma_bearing) ? need_flag(given, "sigma-bearing", error) : RELIEF_OK;
}

static relief_status read_log(const arguments *given, const relief_track_config *config, relief_track_log *log,
                              relief_error *error) {
    if (given->input) {
        relief_angle_unit angles = flag_text(given, "degrees")   ? RELIEF_ANGLES_DEGREES
                                   : flag_text(given, "radians") ? RELIEF_ANGLES_RADIANS
                                                                 : RELIEF_ANGLES_UNSTATED;
        TRY(relief_track_log_read(given->input, angles, log, error));
        return flag_text(given, "truth") ? relief_track_log_read_truth(flag_text(given, "truth"), log, error)
                                         : RELIEF_OK;
    }
    sim_target voyage = sim_demo_target();
    voyage.sigma_range = config->sigma_range, voyage.sigma_bearing = config->sigma_bearing;
    TRY(relief_track_log_create(DEMO_READINGS, log, error));
    sim_measure_target(&voyage, log->count, log->readings, log->truth);
    return RELIEF_OK;
}

static json_t *number_or_null(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static relief_status tell_outcome(const arguments *given, const relief_track_config *config,
                                  const relief_track_log *log, relief_error *error) {
    relief_track_totals t = relief_track_log_sum_up(log);
    if (t.wild + t.restarts > 2 + log->count / 10)
        fprintf(stderr, "relief: many readings do not fit the track; check the two sigmas, and the units of time, "
                        "range and bearing\n");
    if (given->json)
        return print_json(json_pack("{sI sI sI so so so so}", "readings", (json_int_t)log->count, "wild",
                                    (json_int_t)t.wild, "restarts", (json_int_t)t.restarts, "seconds",
                                    number_or_null(t.seconds), "expected_error_m", number_or_null(t.sigma), "error_m",
                                    number_or_null(t.error), "reading_error_m", number_or_null(t.reading_error)),
                          error);
    printf("Tracked %zu readings over %.1f s, with sigmas of %.3g m and %.3g degrees.\n", log->count, t.seconds,
           config->sigma_range, config->sigma_bearing / DEGREE);
    printf("Wild readings: %zu. Lost and found again: %zu. Expected error: %.3g m.\n", t.wild, t.restarts, t.sigma);
    if (!isnan(t.error))
        printf("True error: %.3g m, where that of the readings is %.3g m.\n", t.error, t.reading_error);
    return RELIEF_OK;
}

static relief_status track(const arguments *given, const relief_track_config *config, relief_track_log *log,
                           relief_error *error) {
    TRY(read_log(given, config, log, error));
    TRY((flag_text(given, "smooth") ? relief_track_smooth : relief_track_filter)(config, log->readings, log->count,
                                                                                 log->estimates, error));

    const char *picture = flag_text(given, "picture"), *page = flag_text(given, "html");
    const char *title = given->input ? title_of(given->input) : "A simulated vehicle";
    bool bare_demo = !given->output && !picture && !page && !given->json;
    if (given->output) TRY(relief_track_log_save(log, given->output, error));
    if (picture || bare_demo) TRY(relief_track_log_save_picture(log, title, picture ? picture : DEMO_PICTURE, error));
    if (page) TRY(relief_track_log_save_page(log, title, page, error));
    if (bare_demo) puts("Drew " DEMO_PICTURE ".");
    return tell_outcome(given, config, log, error);
}

static relief_status run(const arguments *given, relief_error *error) {
    relief_track_config config;
    relief_track_log log = {0};
    TRY(check_flags(given, error));
    TRY(read_config(given, &config, error));
    relief_status status = track(given, &config, &log, error);
    relief_track_log_free(&log);
    return status;
}

const command track_command = {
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
