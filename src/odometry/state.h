/* What an odometry handle holds. */
#ifndef RELIEF_ODOMETRY_STATE_H
#define RELIEF_ODOMETRY_STATE_H

#include "odometry/imu_clock.h"
#include "odometry/thinning.h"

/* What lasts from scan to scan, beside the map and the inputs. Poses are the base's, in the map's frame. */
typedef struct odometry_progress {
    uint64_t scans, placed;
    double stamp; /* of the newest scan */
    motion_state motion;
    int missed; /* scans in a row that were not fitted */
    bool is_lost;

    sweep_path path;  /* of the last placed scan */
    rigid pose;       /* at its stamp */
    double placed_at; /* its stamp */
    rigid step;       /* from the scan placed before it, in that one's frame */
    rigid reckoned;   /* where that step, taken again for each missed scan, would lead */
    float usual_fit, usual_score, usual_agreement;
    float imu_faults; /* scans that the IMU disagreed with; the older ones count less */
    imu_clock clock;

    relief_level_source level_source;
    vector first_up;     /* the base's z axis at the first scan */
    vector ground_sum;   /* of the ground's normals, each times the travel that it stands for */
    int64_t level_doubt; /* scans that speak against that ground, less those that do not */
    rigid to_odometry;   /* from the map's frame; only keep_level moves it */
} odometry_progress;

/* One way of placing the newest scan. */
typedef struct placement {
    motion_prediction prediction;
    path_fit fit;
    bool is_unexpected; /* the prediction was wrong, and was loosened */
    bool is_unbacked;   /* it was too wrong or too vague to speak for this place against its rivals */
    float rival;        /* see relief_search_rival; 0 without a search */
} placement;

struct relief_odometry {
    relief_odometry_config config;
    odometry_progress progress;
    motion_inputs inputs;
    thinner thinner;
    fitter fitter;

    /* The newest scan, and three shares of it. */
    thinned_scan scan;
    point_set mapped, fitted, searched;
    timed_point straightened[RELIEF_ODOMETRY_MAX_POINTS]; /* room for making `searched` */
    placement placements[4];                              /* near and wide, with the IMU and without */

    /* The first scan is mapped again once the second has shown the speed. */
    point_set first_points;
    sweep_span first_span;
    motion_state first_motion;
};

static inline rigid lidar_of(const relief_odometry *self) { return rigid_of_mount(self->config.lidar.mount); }

#endif
