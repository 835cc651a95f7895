/* A small simulated robot with a real mapper and navigator. It takes only Twists, as a ROS base does, and they reach
 * its wheels late. Every cycle checks the truth: that it has touched nothing, and kept within its limits. */
#ifndef RELIEF_TESTS_OUTING_H
#define RELIEF_TESTS_OUTING_H

#include <relief/navigate.h>

#include "base/placement.h"
#include "sim/rover.h"
#include "support.h"

#define PERIOD 0.05

enum { MAX_DELAY = 16 };

typedef struct outing {
    relief_navigator_config config;
    sim_drive drive;
    int delay;             /* cycles from a command to the wheels */
    double odometry_noise; /* metres to each side, new in each pose */
    unsigned seed;
    bool has_no_frames, has_empty_frames, has_no_odometry, is_held;

    relief_map *map;
    relief_survey *survey;
    relief_navigator *navigator;
    relief_navigation now;
    double twists[MAX_DELAY][2];
    sim_rover rover;
    relief_pose pose;
    void *memory;
    int cycles;
    int cycles_in[RELIEF_NAVIGATOR_FAILED + 1];
    double min_gap;
} outing;

/* Its lidar is low, and sees the ground from just outside the footprint. */
static inline outing *new_outing(relief_drive drive) {
    outing *o = calloc(1, sizeof *o);
    assert_non_null(o);
    o->config = relief_navigator_default_config();
    o->config.drive = drive;
    o->config.planning = RELIEF_PLANNING_IN_LINE;
    o->config.clear_start = 1;
    relief_control_config *control = &o->config.control;
    control->robot.footprint[0] = 0.9;
    control->robot.footprint[1] = 0.7;
    control->robot.wheelbase = 0.5;
    control->robot.track_width = 0.6;
    control->robot.mass_height = 0.25;
    control->robot.steering_rate = 1.5;
    if (drive == RELIEF_DRIVE_ACKERMANN) control->robot.turning_radius = 1;
    control->speed.max = 1.2;
    control->sampling.rollouts = 320;
    control->sampling.steps = 50;
    control->window = 9;
    o->drive = sim_default_drive();
    o->drive.rig.config.map.size = 9.6;
    o->drive.rig.config.robot.height = 0.8f;
    o->drive.rig.config.robot.max_step = 0.12f;
    o->drive.rig.config.robot.body_count = 1;
    o->drive.rig.config.robot.body[0] = (relief_box){{-0.5f, -0.4f, 0.1f}, {0.5f, 0.4f, 1}};
    sim_add_lidar(&o->drive, 4000);
    o->drive.rig.sensors[0].config.mount[2] = 0.6;
    o->delay = 2;
    o->min_gap = INFINITY;
    return o;
}

static inline void start(outing *o) {
    assert_ok(relief_map_create_for_rig(&o->drive.rig, &o->map, &error));
    assert_ok(relief_survey_create(o->map, &o->survey, &error));
    assert_ok(relief_navigator_create(&o->config, o->map, o->survey, &o->navigator, &error));
    o->memory = malloc(sim_frame_bytes(&o->drive));
    assert_non_null(o->memory);
    o->rover = sim_place_rover(&o->drive.world, &o->config.control, (relief_placement){0});
    o->drive.steered = &o->pose;
}

static inline void send_to(outing *o, double x, double y, double yaw) {
    if (!o->navigator) start(o);
    assert_ok(relief_navigator_set_goals(o->navigator, &(relief_placement){x, y, yaw}, 1, &error));
}

static inline void finish(outing *o) {
    relief_navigator_destroy(o->navigator);
    relief_survey_destroy(o->survey);
    relief_map_destroy(o->map);
    free(o->memory);
    free(o);
}

static inline void sense(outing *o) {
    o->pose = sim_rover_pose(&o->rover);
    relief_pose odometry = sim_odometry(&o->drive, o->pose.time);
    for (int k = 0; k < 2; k++)
        odometry.position[k] += random_between(&o->seed, -o->odometry_noise, o->odometry_noise);
    if (!o->has_no_odometry) assert_ok(relief_navigator_add_odometry(o->navigator, &odometry, &error));
    for (int sensor = 0; sensor < o->drive.rig.sensor_count && o->cycles % 2 == 0; sensor++) {
        if (o->has_no_frames && sensor == 0) continue;
        relief_frame frame;
        sim_render_frame(&o->drive, sensor, o->pose.time, o->memory, &frame);
        if (o->has_empty_frames) memset(o->memory, 0, sim_frame_bytes(&o->drive));
        assert_ok(relief_map_add_frame(o->map, &frame, &error));
        assert_ok(relief_survey_drain(o->survey, &error));
        assert_ok(relief_navigator_add_frame(o->navigator, &frame, &error));
    }
}

static inline void move_wheels(outing *o) {
    const relief_control_config *control = &o->config.control;
    o->twists[(o->cycles + o->delay) % MAX_DELAY][0] = o->now.speed;
    o->twists[(o->cycles + o->delay) % MAX_DELAY][1] = o->now.yaw_rate;
    double speed = o->is_held ? 0 : o->twists[o->cycles % MAX_DELAY][0];
    double yaw_rate = o->is_held ? 0 : o->twists[o->cycles % MAX_DELAY][1];
    if (o->config.drive == RELIEF_DRIVE_DIFFERENTIAL) {
        sim_move_differential_rover(&o->rover, &o->drive.world, control, speed, yaw_rate, PERIOD);
        return;
    }
    double steering = speed == 0 ? o->rover.state.steering : atan(yaw_rate * control->robot.wheelbase / speed);
    sim_move_rover(&o->rover, &o->drive.world, control, &(relief_command){.speed = speed, .steering = steering},
                   PERIOD);
}

static inline bool is_stop(const relief_navigation *command) { return command->speed == 0 && command->yaw_rate == 0; }

static inline void check_truth(outing *o) {
    const relief_control_config *control = &o->config.control;
    assert_between(o->now.speed, -control->speed.reverse, control->speed.max);
    if (o->config.drive == RELIEF_DRIVE_ACKERMANN)
        assert_between(fabs(o->now.yaw_rate), 0, 1.001 * fabs(o->now.speed) / control->robot.turning_radius);
    if (o->now.state != RELIEF_NAVIGATOR_DRIVING && o->now.state != RELIEF_NAVIGATOR_RECOVERING)
        assert_true(is_stop(&o->now));
    assert_true(*o->now.reason);
    double time = o->rover.state.time;
    for (const sim_box *box = o->drive.world.boxes; box < o->drive.world.boxes + o->drive.world.box_count; box++)
        if (time >= box->appears)
            o->min_gap = fmin(o->min_gap, sim_gap(control->robot.footprint, o->rover.state.at, box, time));
    assert_true(o->min_gap > 0);
}

static inline void cycle(outing *o) {
    sense(o);
    assert_ok(relief_navigate(o->navigator, o->rover.state.time, &o->now, &error));
    move_wheels(o);
    check_truth(o);
    o->cycles_in[o->now.state]++;
    o->cycles++;
}

static inline void run_for(outing *o, double seconds) {
    for (long i = lround(seconds / PERIOD); i > 0; i--)
        cycle(o);
}

static inline void run_to_the_end(outing *o, double max_seconds) {
    double until = o->rover.state.time + max_seconds;
    do
        cycle(o);
    while (o->rover.state.time < until && o->now.state != RELIEF_NAVIGATOR_ARRIVED &&
           o->now.state != RELIEF_NAVIGATOR_FAILED);
}

/* A failure shows the whole reason. */
#define assert_state(o, expected, words)                                                                               \
    do {                                                                                                               \
        assert_string_equal(strstr((o)->now.reason, words) ? (words) : (o)->now.reason, words);                        \
        assert_int_equal((o)->now.state, RELIEF_NAVIGATOR_##expected);                                                 \
    } while (0)

#define assert_arrived(o, goal_x, goal_y)                                                                              \
    do {                                                                                                               \
        assert_state(o, ARRIVED, "at the goal");                                                                       \
        assert_between(hypot((o)->rover.state.at.x - (goal_x), (o)->rover.state.at.y - (goal_y)), 0, 0.31);            \
        assert_near((o)->rover.state.speed, 0, 0.05);                                                                  \
    } while (0)

static inline sim_box *add_wall(outing *o, double x, double y, double length, double width) {
    return sim_add_box(&o->drive.world, x, y, length, width, -1, 1);
}

/* Rocks and pits on rolling ground, with any drive, lag and goal. The start and the goal have room around them. */
static inline outing *in_clutter(unsigned seed, relief_placement *goal) {
    outing *o = new_outing(seed % 2);
    o->seed = seed * 2654435761u;
    o->drive.seed = seed;
    o->delay = (int)random_between(&o->seed, 0, 8);
    o->odometry_noise = random_between(&o->seed, 0, 0.01);
    o->drive.world.swell = random_between(&o->seed, 0, 0.1);
    o->drive.world.grade[1] = random_between(&o->seed, -0.1, 0.1);
    double bearing = random_between(&o->seed, -PI, PI);
    *goal = (relief_placement){9 * cos(bearing), 9 * sin(bearing), random_between(&o->seed, -PI, PI)};
    while (o->drive.world.box_count < 16) {
        double x = goal->x / 2 + random_between(&o->seed, -5, 5);
        double y = goal->y / 2 + random_between(&o->seed, -5, 5);
        double length = random_between(&o->seed, 0.3, 1.4);
        double width = random_between(&o->seed, 0.3, 1.4);
        double height = random_between(&o->seed, 0.25, 1);
        if (hypot(x, y) < 2 || hypot(x - goal->x, y - goal->y) < 2) continue;
        bool is_pit = o->drive.world.box_count % 5 == 0;
        sim_add_box(&o->drive.world, x, y, length + 0.4 * is_pit, width + 0.4 * is_pit, -1, is_pit ? 0 : height)
            ->is_pit = is_pit;
    }
    return o;
}

#define EACH_DRIVE(drive) for (relief_drive drive = 0; drive <= RELIEF_DRIVE_DIFFERENTIAL; drive++)

#endif
