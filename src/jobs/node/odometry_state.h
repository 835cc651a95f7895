/* What a node that finds its own poses keeps between two spins. */
#ifndef RELIEF_JOBS_NODE_ODOMETRY_STATE_H
#define RELIEF_JOBS_NODE_ODOMETRY_STATE_H

#include "jobs/locate/scan_tracker.h"

/* Times are seconds on the monotonic clock. */
typedef struct node_odometry {
    double first_scan_at; /* when a sensor's first message came; 0 before that */
    double next_check_at; /* for other odometry */
    bool has_given_way;   /* to other odometry, so it will not start again */
    relief_error notes;   /* lines for the user */

    scan_tracker tracker;          /* its odometry is NULL unless the node finds the poses */
    relief_odometry_result result; /* of the newest scan that was tracked */
    relief_error fault;            /* why the newest scan was not placed, or empty */
    bool hangs_under_base;         /* the odometry frame is a child of the base, which has another parent */
} node_odometry;

#endif
