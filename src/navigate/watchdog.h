/* Tells when the frames, the odometry or the clock can no longer be trusted. */
#ifndef RELIEF_NAVIGATE_WATCHDOG_H
#define RELIEF_NAVIGATE_WATCHDOG_H

#include "navigate/settings.h"

/* All times are in seconds on the caller's clock, and NaN until there is one. */
typedef struct input_watchdog {
    double frame_times[RELIEF_MAX_SENSORS];
    double useful_time; /* Of the newest frame with returns that the mapper used. */
    double time;        /* Of the newest command. */
    uint64_t ticked_at; /* When that time was first given, in nanoseconds of the machine's own clock. */
    bool repeats;       /* The newest command was asked for with no later time than the one before. */
} input_watchdog;

void relief_watchdog_reset(input_watchdog *watchdog);
void relief_watchdog_note_frame(input_watchdog *watchdog, int sensor, double time, bool is_useful);
void relief_watchdog_note_command(input_watchdog *watchdog, double time);

/* Fails with the reason if the robot must stop. */
relief_status relief_watchdog_check(const input_watchdog *watchdog, const navigator_model *model, double odometry_time,
                                    relief_error *problem);

#endif
