/* Keeps the raw returns of a recent frame of each sensor, for the report and the live view. */
#ifndef RELIEF_JOBS_MAPPING_LATEST_RETURNS_H
#define RELIEF_JOBS_MAPPING_LATEST_RETURNS_H

#include <relief/rig.h>

#include "view/traced_frame.h"

/* A struct of all zeros has no frames yet. */
typedef struct latest_returns {
    size_t frames_to_come;              /* 0 if unknown. The last few are all traced, and otherwise one each second. */
    bool is_wanted[RELIEF_MAX_SENSORS]; /* The sensor's next frame is traced in any case. */
    bool is_tracing;                    /* the frame that is being added */
    traced_frame frames[RELIEF_MAX_SENSORS];
} latest_returns;

/* Call these before and after the mapper takes the frame. */
relief_status relief_latest_returns_ask(latest_returns *latest, relief_map *map, const relief_frame *frame,
                                        relief_error *error);
relief_status relief_latest_returns_keep(latest_returns *latest, relief_map *map, const relief_frame *frame,
                                         double height_error, relief_error *error);

void relief_latest_returns_free(latest_returns *latest);

#endif
