/* Tracks the robot's place on the path. The path is followed one section at a time. A section runs in one direction,
 * from one stop to the next. */
#ifndef RELIEF_CONTROL_FOLLOWER_H
#define RELIEF_CONTROL_FOLLOWER_H

#include "base/buffer.h"
#include "control/kernels/problem.h"

typedef struct path_follower {
    buffer poses; /* A copy of the relief_path_poses, with distances measured again and yaws unwrapped. */
    size_t count;
    size_t current;     /* The pose that the robot has come to. */
    size_t section_end; /* The last pose of the section. */
    int direction;
    bool is_stopping;        /* The robot has come to the section's end. */
    uint64_t section_cycles; /* Control cycles since the section began. */
    int stalled_cycles;      /* Cycles in a row that it has stood still near the section's end. */
} path_follower;

typedef enum follower_phase { FOLLOWER_DRIVING, FOLLOWER_STOPPING, FOLLOWER_FINISHED } follower_phase;

relief_status relief_follower_set_path(path_follower *follower, const relief_path_pose *poses, size_t count,
                                       relief_error *error);

/* Advances along the path, and into the next section once the robot has stopped at a cusp.
 * `offset` receives the robot's distance from the path, or from the section's end while it stops there. */
follower_phase relief_follower_update(path_follower *follower, const relief_vehicle_state *state, double goal_tolerance,
                                      double *offset);

/* Samples the section ahead of the robot, relative to `origin`. */
void relief_follower_sample(const path_follower *follower, const relief_control_config *config,
                            const relief_placement *at, const double origin[2], reference_path *reference);

#endif
