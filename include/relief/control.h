/* Follows a path over terrain by model predictive path integral control (MPPI).
 * One thread at a time may use a controller. Separate controllers share nothing. */
#ifndef RELIEF_CONTROL_H
#define RELIEF_CONTROL_H

#include <relief/map.h>
#include <relief/plan.h>

enum { RELIEF_MAX_ROLLOUTS = 1 << 16, RELIEF_MAX_STEPS = 256, RELIEF_MAX_MOVERS = 16 };

typedef struct relief_controller relief_controller;

/* ---- Creating a controller ---- */

typedef struct relief_control_config {
    /* A bicycle. Its pose is the point that does not slip sideways. */
    struct {
        double turning_radius;     /* metres at full lock. Default 3.9 */
        double wheelbase;          /* metres: curvature is tan(steering) / wheelbase. Default 1.4 */
        double steering_rate;      /* radians a second. Default 0.6 */
        double traction;           /* m/s^2 that the drive or the brakes can give, before gravity. Default 5 */
        double footprint[2];       /* metres: length and width. Default 2, 1.2 */
        double margin;             /* metres kept clear of lethal cells. Default 0.05 */
        double track_width;        /* metres between the left and right wheels. Default 1 */
        double mass_height;        /* metres from the ground up to the centre of mass. Default 0.7 */
        double max_side_slope_deg; /* of roll. Default 18 */
        double max_load_transfer;  /* from one side's wheels to the other's; at 1 they lift. Default 0.7 */
        double reaction;           /* seconds for which a command may hold before the next acts. Default 0.15 */
        double footprint_offset;   /* metres from the pose forward to the footprint's centre. Default 0 */
    } robot;
    struct {
        double max;          /* metres a second. Default 2 */
        double reverse;      /* metres a second. Default 1 */
        double rough;        /* metres a second, on the highest grade. Default 0.4 */
        double acceleration; /* metres a second squared. Default 1 */
        double deceleration; /* metres a second squared. Default 2 */
    } speed;
    struct {
        int rollouts;          /* rounded up to a multiple of 64. Default 2048 */
        int steps;             /* in each. Default 100 */
        double period;         /* seconds a step, and from one command to the next. Default 0.05 */
        double speed_noise;    /* the widest standard deviation, as a share of speed.max. Default 0.4 */
        double steering_noise; /* likewise, of full lock. Default 0.8 */
        double temperature;    /* a rollout that costs this much more weighs 1/e as much. Default 0.2 */
        int seed;              /* default 1 */
    } sampling;
    /* What a second of each costs a rollout. */
    struct {
        double pace;    /* standing still where the path would have it move. Default 10 */
        double offset;  /* lying its own width off the path. Default 2 */
        double terrain; /* top speed on the highest grade. Default 4 */
        double tilt;    /* being at the limit of side slope, or of load transfer. Default 3 */
        double near;    /* top speed within the berth of a lethal cell. Default 8 */
        double effort;  /* steering or accelerating as hard as it can. Default 0.5 */
    } cost;
    double berth;          /* metres that it likes to keep from lethal cells, and twice that from movers. Default 0.5 */
    double goal_tolerance; /* metres from the path's end that count as arriving. Default 0.3 */
    double window;         /* metres along the side of the square of terrain that it keeps. Default 20 */
    struct {
        relief_backend backend; /* default RELIEF_BACKEND_CPU */
        relief_simd simd;       /* default RELIEF_SIMD_AUTO */
        int threads;            /* that share the rollouts, the caller's included. Default 1 */
    } compute;
} relief_control_config;

RELIEF_API relief_control_config relief_control_default_config(void);
RELIEF_API const relief_setting *relief_control_settings(void);
RELIEF_API relief_status relief_control_check_config(const relief_control_config *config, relief_error *error);

RELIEF_API relief_status relief_controller_create(const relief_control_config *config, relief_controller **controller,
                                                  relief_error *error);
RELIEF_API void relief_controller_destroy(relief_controller *controller);

/* The vector instruction set, or the GPU's name. */
RELIEF_API const char *relief_controller_hardware(const relief_controller *controller);

/* ---- What it drives by ----
 * All of it is copied, and holds until it is set again. While something stands refused, the robot stops. */

/* Takes the window of terrain around the robot, which stands `at`. Unknown cells under it count as ground; any other,
 * and all that lies outside the grid or the window, is never driven on. The inscribed cost counts as lethal.
 * It allocates nothing. */
RELIEF_API relief_status relief_controller_set_terrain(relief_controller *controller, const relief_terrain *terrain,
                                                       relief_placement at, relief_error *error);

/* The same with a mapper's cost and normals. If both run on CUDA, the GPU reads them where they lie. */
RELIEF_API relief_status relief_controller_read_map(relief_controller *controller, relief_map *map, relief_placement at,
                                                    relief_error *error);

/* Reads each pose's x, y, yaw, direction and speed, and follows them from the first. With none, the robot stops.
 * It allocates only for a path longer than any before. */
RELIEF_API relief_status relief_controller_set_path(relief_controller *controller, const relief_path_pose *poses,
                                                    size_t count, relief_error *error);

/* Someone or something that is expected to keep its velocity. */
typedef struct relief_mover {
    double time;   /* seconds, on the clock of the robot's state */
    double x, y;   /* metres, in the terrain's frame */
    double vx, vy; /* metres a second */
    double radius; /* metres */
} relief_mover;

RELIEF_API relief_status relief_controller_set_movers(relief_controller *controller, const relief_mover *movers,
                                                      size_t count, relief_error *error);

/* ---- Commands ---- */

typedef struct relief_vehicle_state {
    double time;         /* seconds, from any epoch */
    relief_placement at; /* in the terrain's frame */
    double speed;        /* metres a second, negative backwards */
    double steering;     /* radians, positive to the left */
} relief_vehicle_state;

/* In all but the first, the command is to brake and stay at rest. */
typedef enum relief_control_mode {
    RELIEF_CONTROL_DRIVING, /* which includes waiting for the way to clear */
    RELIEF_CONTROL_ARRIVED,
    RELIEF_CONTROL_MISSED, /* it came to the path's end further off than goal_tolerance */
    RELIEF_CONTROL_UNSAFE, /* no rollout was safe */
    RELIEF_CONTROL_IDLE    /* it has no path or no terrain, or the call failed */
} relief_control_mode;

typedef struct relief_command {
    relief_control_mode mode;
    double speed, steering; /* to reach within a period: metres a second, negative backwards, and radians */
    int safe_rollouts;
    size_t path_index; /* the pose of the path that the robot has come to */
    double offset;     /* metres from the path */

    const relief_placement *prediction; /* one for each step, lent until the next call; none with a stop */
    size_t prediction_count;
} relief_command;

/* Call it once a period. It allocates nothing, and the same calls give the same commands on every back end.
 * If it fails, `command` is still a stop. */
RELIEF_API relief_status relief_control(relief_controller *controller, const relief_vehicle_state *state,
                                        relief_command *command, relief_error *error);

#endif
