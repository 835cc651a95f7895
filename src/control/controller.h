/* The controller's state, and the parts of a cycle. */
#ifndef RELIEF_CONTROL_CONTROLLER_H
#define RELIEF_CONTROL_CONTROLLER_H

#include "base/buffer.h"
#include "control/cpu/stages.h"

#define AT_REST 0.02    /* metres a second */
#define STOP_SHORT 0.1f /* metres that a stop must leave to spare */
#define FAR_AWAY 1e6    /* metres */

/* The path is followed one stretch at a time: from rest to rest, in one direction. */
typedef struct path_follower {
    buffer poses; /* of relief_path_pose, with their distances measured anew */
    size_t count;
    size_t cursor, end; /* the pose that the robot has come to, and the stretch's last */
    int direction;
    bool is_ending;    /* it has come to the stretch's end, and is stopping */
    uint64_t cycles;   /* that it has been driven for */
    int halted_cycles; /* in a row, close to the end */
} path_follower;

typedef struct input_sequence {
    drive_input at[RELIEF_MAX_STEPS];
} input_sequence;

struct relief_controller {
    relief_control_config config;
    rollout_backend *backend;
    const control_stages *stages; /* the window is filled on the host, whatever the back end */
    problem problem;
    path_follower follower;
    relief_mover movers[RELIEF_MAX_MOVERS];
    bool ground_is_new, movers_refused;
    uint64_t cycles;

    bool has_choice; /* of the last cycle, which the next one starts from */
    input_sequence choice;
    double choice_time, called_at;
    double steering; /* of the last command, which a stop keeps */

    relief_placement prediction[RELIEF_MAX_STEPS];
    terrain_window window;
};

/* ---- settings.c ---- */

relief_status relief_control_check_config(const relief_control_config *config, relief_error *error);

/* Fills in the part of a problem that never changes. */
void relief_control_pose_problem(const relief_control_config *config, problem *p);

/* ---- follow.c ---- */

typedef enum follow_phase { FOLLOWING, STOPPING, FINISHED } follow_phase;

relief_status relief_follow_path(path_follower *f, const relief_path_pose *poses, size_t count, relief_error *error);

/* Moves on along the path, and into its next stretch once the robot has stopped at a cusp. */
follow_phase relief_follow(path_follower *f, const relief_vehicle_state *state, double tolerance, double *offset);

/* Lays out the route ahead of the robot, about `origin`. */
void relief_follow_route(const path_follower *f, const relief_control_config *config, const relief_placement *at,
                         const double origin[2], route_table *route);

/* ---- bases.c ---- */

/* Lays the inputs that each family starts from. `last` is the last choice, now `shift` steps old, or NULL. */
void relief_lay_bases(problem *p, const input_sequence *last, int shift);

/* ---- choose.c ---- */

/* Makes the controller's choice from the rollouts' costs, and the command from that. False if nothing is safe. */
bool relief_choose_inputs(relief_controller *c, const float *costs, relief_command *command);

static inline relief_placement placement_of(const terrain_window *w, motion m) {
    return (relief_placement){w->grid.origin[0] + m.x, w->grid.origin[1] + m.y, 2 * PI * m.turns};
}

/* Keeps what a float must hold, and its square, finite. */
static inline float nearby(double metres) { return (float)clamp_double(metres, -FAR_AWAY, FAR_AWAY); }

#endif
