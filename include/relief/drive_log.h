/* Writes what happened on a drive as a folder. This call is in librelief-io, and any thread may make it. */
#ifndef RELIEF_DRIVE_LOG_H
#define RELIEF_DRIVE_LOG_H

#include <relief/control.h>
#include <relief/playback.h>

typedef struct relief_drive_sample {
    relief_vehicle_state state;
    double roll, pitch;   /* radians: left side down, and nose up */
    double load_transfer; /* at 1, one side's wheels lift */
    relief_control_mode mode;
    double walker[2]; /* x and y of someone else on the course; NaN if there is nobody */
} relief_drive_sample;

typedef struct relief_drive_log {
    const char *title;
    const relief_drive_sample *samples; /* at least one */
    size_t count;
    double footprint[2]; /* metres: length and width */
    relief_placement goal;
    relief_grid cost;    /* the map at the end */
    const char *summary; /* JSON */
    const relief_playback *playback;
    double footprint_offset; /* metres from the robot's pose forward to the footprint's centre */
} relief_drive_log;

/* Writes trajectory.csv, drive.png, summary.json and index.html, all of them or none. */
RELIEF_API relief_status relief_drive_log_write(const relief_drive_log *log, const char *folder, relief_error *error);

#endif
