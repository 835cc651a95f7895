/* A folder that holds only a lidar's scans, with no rig and no list. */
#ifndef RELIEF_JOBS_RECORDING_SCAN_FOLDER_H
#define RELIEF_JOBS_RECORDING_SCAN_FOLDER_H

#include "base/buffer.h"

#define ASSUMED_SCAN_RATE 10.0 /* Hz: that of nearly every lidar */

bool relief_holds_scans(const char *folder);

/* Fills `frames` with a listed_frame for each scan, in the order of the numbers in their names. The names lie in
 * `text`, which the caller frees. Unless each name is a date, the scans are taken to come at ASSUMED_SCAN_RATE from
 * time 0, and `has_stamps` is false. */
relief_status relief_list_scans(const char *folder, buffer *text, buffer *frames, bool *has_stamps,
                                relief_error *error);

#endif
