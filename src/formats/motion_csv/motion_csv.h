/* Writing tables of motion in CSV: a planned path, a drive's trajectory, and a fleet's trajectories and totals.
 * The caller sets the C locale, and checks the file for failed writes. */
#ifndef RELIEF_FORMATS_MOTION_CSV_MOTION_CSV_H
#define RELIEF_FORMATS_MOTION_CSV_MOTION_CSV_H

#include <relief/drive_log.h>
#include <relief/fleet.h>
#include <relief/plan.h>
#include <stdio.h>

void relief_write_path_csv(FILE *file, const relief_path *path);
relief_status relief_write_drive_csv(FILE *file, const relief_drive_sample *samples, size_t count, relief_error *error);

void relief_write_fleet_header(FILE *file);
void relief_write_fleet_row(FILE *file, double time, size_t robot, const double position[2], relief_fleet_state state);

typedef struct robot_totals {
    double arrived_at; /* seconds, for the last time; NaN while it is under way */
    double touched_at; /* seconds, for the first time; NaN if it never made contact */
    double waited;     /* seconds */
    double metres;
} robot_totals;

void relief_write_robot_csv(FILE *file, const robot_totals *robots, size_t count);

#endif
