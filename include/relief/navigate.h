/* Drives a robot to its goals: frames and odometry in; commands, and a state with its reason, out.
 * relief_navigator_add_frame belongs to the thread that uses the mapper. Any thread may make the other calls, also
 * meanwhile. All times are on one clock, which is the caller's, and all places are in the odometry frame. */
#ifndef RELIEF_NAVIGATE_H
#define RELIEF_NAVIGATE_H

#include <relief/control.h>
#include <relief/rig.h>
#include <relief/robot.h>
#include <relief/survey.h>

enum { RELIEF_MAX_GOALS = 1024 };

typedef struct relief_navigator relief_navigator;

/* ---- Creating a navigator ---- */

typedef enum relief_planning {
    RELIEF_PLANNING_IN_BACKGROUND, /* on a thread of its own, so that nothing waits for a plan */
    RELIEF_PLANNING_IN_LINE        /* in relief_navigator_add_frame, so that the same calls give the same commands */
} relief_planning;

typedef struct relief_navigator_config {
    /* The robot, its speeds and its controller. The defaults are the controller's, but robot.turning_radius is NaN:
     * that is 0 for a differential robot, which then turns on the spot, and otherwise the controller's default.
     * robot.margin is 0.1. */
    relief_control_config control;
    relief_drive drive;          /* default RELIEF_DRIVE_ACKERMANN */
    double rotation_speed;       /* radians a second, on the spot. Default 1 */
    double lateral_acceleration; /* metres a second squared, in planned turns. Default 1.2 */
    /* Metres around the base's place at the first frame. The operator vouches that unseen ground there is drivable.
     * Whatever is seen there wins. Default 0 */
    double clear_start;
    struct {
        double yaw_tolerance_deg; /* to each side of a goal's yaw. Default 12 */
        double range;             /* metres around the robot in which plans use the map. Default 50 */
        double frame_timeout;     /* seconds of age at which a sensor's newest frame stops the robot. Default 1 */
        double odometry_timeout;  /* likewise for the newest pose, and for a clock that stands still. Default 0.5 */
        int recoveries;           /* that it tries at one place before it gives up. Default 6 */
        double patience;          /* seconds without getting nearer the goal, beyond what a detour needs. Default 90 */
    } navigation;
    relief_planning planning; /* default RELIEF_PLANNING_IN_BACKGROUND */
} relief_navigator_config;

RELIEF_API relief_navigator_config relief_navigator_default_config(void);

/* The names are those of rig.yaml, such as robot.drive, speed.max and clear_start. relief/io.h reads such a file. */
RELIEF_API const relief_setting *relief_navigator_settings(void);
RELIEF_API relief_status relief_navigator_check_config(const relief_navigator_config *config, relief_error *error);

/* It only reads `map` and its `survey`, which must outlive it. With NULL for a survey, plans know only the window. */
RELIEF_API relief_status relief_navigator_create(const relief_navigator_config *config, relief_map *map,
                                                 relief_survey *survey, relief_navigator **navigator,
                                                 relief_error *error);
RELIEF_API void relief_navigator_destroy(relief_navigator *navigator);

/* ---- What it drives by ---- */

/* Call it after each frame has gone into the mapper, and the survey has been drained. It reads only the frame's sensor
 * and pose. From its first frame on, each sensor must keep sending, or the robot stops. */
RELIEF_API relief_status relief_navigator_add_frame(relief_navigator *navigator, const relief_frame *frame,
                                                    relief_error *error);

/* Call it with every pose of the base, as soon as it comes. The base is the point that does not slip sideways.
 * Speeds are worked out from the poses. A pose that is no newer than the last is ignored. */
RELIEF_API relief_status relief_navigator_add_odometry(relief_navigator *navigator, const relief_pose *pose,
                                                       relief_error *error);

/* The robot drives to each goal in turn, and stops at it. A yaw of NaN is any yaw. These take the place of earlier
 * goals, even if they are refused. */
RELIEF_API relief_status relief_navigator_set_goals(relief_navigator *navigator, const relief_placement *goals,
                                                    size_t count, relief_error *error);

/* Drops all goals. The next command is a stop. */
RELIEF_API void relief_navigator_cancel(relief_navigator *navigator);

/* ---- Commands ---- */

/* The robot is asked to move only while DRIVING or RECOVERING. */
typedef enum relief_navigator_state {
    RELIEF_NAVIGATOR_IDLE,       /* it has no goal */
    RELIEF_NAVIGATOR_PLANNING,   /* it has no path yet */
    RELIEF_NAVIGATOR_DRIVING,    /* along its path */
    RELIEF_NAVIGATOR_WAITING,    /* for the way to clear, or to be seen */
    RELIEF_NAVIGATOR_RECOVERING, /* it backs out, to look and plan from elsewhere */
    RELIEF_NAVIGATOR_HALTED,     /* frames, odometry or the clock are stale; it goes on if they come back */
    RELIEF_NAVIGATOR_ARRIVED,    /* at rest at the last goal */
    RELIEF_NAVIGATOR_FAILED      /* it has given up, and dropped its goals */
} relief_navigator_state;

/* One word in lower case, such as "driving". */
RELIEF_API const char *relief_navigator_state_name(relief_navigator_state state);

typedef struct relief_navigation {
    double speed;    /* metres a second, negative backwards: a Twist's linear.x */
    double yaw_rate; /* radians a second, positive to the left: a Twist's angular.z */
    double steering; /* radians, positive to the left: the same turn, for a robot that takes a steering angle */

    relief_navigator_state state;
    char reason[256];  /* why, in words for the operator */
    size_t goal_index; /* of the goal that it drives to, or ended at */
    size_t goal_count;
    double remaining;  /* metres along the path; 0 without one */
    double lag;        /* seconds from a command to the wheels, as measured so far */
    double frame_time; /* of the newest frame that this command rests on; NaN before the first */
    uint64_t plans;    /* paths that it has taken up so far */

    size_t mover_count;
    relief_mover movers[RELIEF_MAX_MOVERS]; /* the nearest things that it has seen move */
    relief_command control;                 /* the controller's part; its prediction is lent until the next command */
} relief_navigation;

/* Call it every control.sampling.period, with or without a goal. It never waits for a plan or for the mapper.
 * Keep calling if the clock stands still: it then notices, and stops. If it fails, `navigation` is still a stop. */
RELIEF_API relief_status relief_navigate(relief_navigator *navigator, double time, relief_navigation *navigation,
                                         relief_error *error);

/* Copies up to `room` poses of the path that it follows, and returns how many the path has; 0 if there is none. */
RELIEF_API size_t relief_navigator_path(relief_navigator *navigator, relief_path_pose *poses, size_t room);

#endif
