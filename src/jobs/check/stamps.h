/* Notices a sensor whose frames keep coming with the same stamp, so that all of them get one pose. */
#ifndef RELIEF_JOBS_CHECK_STAMPS_H
#define RELIEF_JOBS_CHECK_STAMPS_H

#include "jobs/check/thumbnail.h"

/* Frames in a row that have one stamp. */
typedef struct stamp_run {
    double stamp;
    uint64_t frames;
    bool data_changed; /* they are not copies of one frame */
    bool view_changed; /* they differ by more than noise */
} stamp_run;

/* It starts as all zeros. */
typedef struct stamp_watch {
    uint64_t frames;
    stamp_run current, longest;
    thumbnail reference, newest; /* of the current run */
} stamp_watch;

void relief_stamps_add(stamp_watch *watch, const relief_sensor_config *sensor, const relief_frame *frame);
relief_status relief_stamps_check(const stamp_watch *watch, const char *sensor_name, relief_error *error);

#endif
