/* The inside of relief_mapping: a mapper with its survey, the route, and totals over all frames. */
#ifndef RELIEF_JOBS_MAPPING_MAPPING_H
#define RELIEF_JOBS_MAPPING_MAPPING_H

#include <relief/mapping.h>

#include "base/buffer.h"
#include "formats/crs/coordinate_system.h"
#include "jobs/check/self_check.h"
#include "jobs/locate/odometry_log.h"
#include "jobs/mapping/held_frames.h"
#include "jobs/mapping/latest_returns.h"
#include "view/report_history.h"

struct relief_mapping {
    relief_rig rig;
    relief_robot_description robot;
    relief_map *map;
    relief_survey *survey;
    relief_mapping_totals totals;
    held_frames held;
    bool had_autosave; /* the survey tracks its changes for one only */
    char title[256];
    bool is_cloud; /* it was made from a whole cloud, and not from frames */
    coordinate_system system;
    frame_history history;
    odometry_log odometry; /* of the last recording, if its poses were found or refined */
    latest_returns returns;
    self_check check;  /* of the frames since it was created or resumed */
    buffer route;      /* of relief_placement */
    buffer trajectory; /* of relief_pose: the base's at each frame */
    buffer drop_times; /* of double: when the window was dropped */
};

static inline size_t route_length(const relief_mapping *mapping) {
    return mapping->route.size / sizeof(relief_placement);
}

#endif
