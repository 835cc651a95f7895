#include "navigate/watchdog.h"

#include "base/clock.h"
#include "base/error.h"

#define STALE(problem, ...) FAIL(problem, RELIEF_NO_RESULT, __VA_ARGS__)

void relief_watchdog_reset(input_watchdog *watchdog) {
    *watchdog = (input_watchdog){.useful_time = NAN, .time = NAN};
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        watchdog->frame_times[i] = NAN;
}

void relief_watchdog_note_frame(input_watchdog *watchdog, int sensor, double time, bool is_useful) {
    watchdog->frame_times[sensor] = time;
    if (is_useful) watchdog->useful_time = time;
}

void relief_watchdog_note_command(input_watchdog *watchdog, double time) {
    watchdog->repeats = time <= watchdog->time;
    if (watchdog->repeats) return;
    watchdog->time = time;
    watchdog->ticked_at = nanoseconds_now();
}

/* A stamp far ahead of the clock would pass for fresh long after its source had died. */
static bool is_ahead(double age, double timeout) { return age < -timeout; }

relief_status relief_watchdog_check(const input_watchdog *watchdog, const navigator_model *model, double odometry_time,
                                    relief_error *problem) {
    double odometry_timeout = model->config.navigation.odometry_timeout;
    double frame_timeout = model->config.navigation.frame_timeout;
    if (watchdog->repeats && 1e-9 * (double)(nanoseconds_now() - watchdog->ticked_at) > odometry_timeout)
        return STALE(problem, "the clock has stood still for over %g s", odometry_timeout);

    double age = watchdog->time - odometry_time;
    if (isnan(age)) return STALE(problem, "no odometry has come yet");
    if (age > odometry_timeout) return STALE(problem, "the odometry is over %g s old", odometry_timeout);
    if (is_ahead(age, odometry_timeout)) return STALE(problem, "the odometry's stamps are ahead of the clock");
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++) {
        age = watchdog->time - watchdog->frame_times[i];
        if (age > frame_timeout) return STALE(problem, "the frames of sensor %d are over %g s old", i, frame_timeout);
        if (is_ahead(age, frame_timeout)) return STALE(problem, "the stamps of sensor %d are ahead of the clock", i);
    }
    age = watchdog->time - watchdog->useful_time;
    if (isnan(age)) return STALE(problem, "no frame that shows anything has come yet");
    if (age > frame_timeout) return STALE(problem, "the frames have shown nothing for over %g s", frame_timeout);
    return RELIEF_OK;
}
