/* What follows from the navigator's settings. */
#ifndef RELIEF_NAVIGATE_SETTINGS_H
#define RELIEF_NAVIGATE_SETTINGS_H

#include <relief/navigate.h>

#include "base/portable.h"

typedef struct navigator_model {
    relief_navigator_config config; /* Its `control` is complete, and always describes a car. */
    bool may_skid;                  /* It turns by the speeds of its two sides. */
    bool can_spin;                  /* The robot turns on the spot. */
    double body_radius;             /* Metres from the footprint's centre to its corners. */
    /* Metres from the footprint's centre. Ground that is still unknown this near is hidden, or under the sensors' view.
     * Driving on towards it will not show it. */
    double blind_radius;
} navigator_model;

navigator_model relief_navigator_model(const relief_navigator_config *config);

static inline double distance_between(relief_placement a, relief_placement b) { return hypot(a.x - b.x, a.y - b.y); }

static inline relief_placement placement_of(const relief_path_pose *pose) {
    return (relief_placement){pose->x, pose->y, pose->yaw};
}

#endif
