/* A closed loop for the controller's tests. It drives the simulated rover over the exact terrain of a world. */
#ifndef RELIEF_TESTS_CLOSED_LOOP_H
#define RELIEF_TESTS_CLOSED_LOOP_H

#include "base/placement.h"
#include "sim/control_scene.h"
#include "support.h"

typedef struct closed_loop {
    relief_control_config config;
    sim_world world;
    relief_terrain terrain;
    relief_controller *controller;
    sim_rover rover;
    relief_command command;
    double min_gap, max_roll, max_load_transfer, max_speed, max_offset;
} closed_loop;

static inline closed_loop default_loop(void) {
    closed_loop loop = {.config = relief_control_default_config(), .min_gap = INFINITY};
    loop.config.sampling.rollouts = 512;
    return loop;
}

static inline void build_terrain(closed_loop *loop, int cells, double resolution) {
    sim_free_terrain(&loop->terrain);
    assert_ok(sim_true_terrain(&loop->world, cells, resolution, &loop->terrain, &error));
}

static inline void fill_cost(closed_loop *loop, area a, uint8_t cost) {
    const relief_grid *g = &loop->terrain.cost;
    for (int row = 0; row < g->height; row++)
        for (int column = 0; column < g->width; column++) {
            double x = g->origin[0] + (column + 0.5) * g->resolution;
            double y = g->origin[1] + (row + 0.5) * g->resolution;
            if (x > a.x0 && x < a.x1 && y > a.y0 && y < a.y1) ((uint8_t *)g->values)[row * g->width + column] = cost;
        }
}

/* Puts the rover at the start of an arc that begins along x. The path sets no limit on the speed. */
static inline void start_on_arc(closed_loop *loop, double x, double y, double length, double curvature) {
    enum { POSES = 200 };
    relief_path_pose path[POSES];
    for (int i = 0; i < POSES; i++) {
        double s = length * i / (POSES - 1);
        double yaw = curvature * s;
        path[i] = (relief_path_pose){.x = x + (curvature != 0 ? sin(yaw) / curvature : s),
                                     .y = y + (curvature != 0 ? (1 - cos(yaw)) / curvature : 0),
                                     .yaw = yaw,
                                     .speed = 30,
                                     .direction = 1};
    }
    if (!loop->terrain.cost.values) build_terrain(loop, 300, 0.1);
    loop->rover = sim_place_rover(&loop->world, &loop->config, (relief_placement){x, y, 0});
    assert_ok(relief_controller_create(&loop->config, &loop->controller, &error));
    assert_ok(relief_controller_set_path(loop->controller, path, POSES, &error));
}

/* A command that is not a stop must be one that the robot can reach in one period. */
static inline void check_command_limits(const closed_loop *loop) {
    const relief_control_config *c = &loop->config;
    const relief_vehicle_state *now = &loop->rover.state;
    double period = c->sampling.period;
    double lock = atan(c->robot.wheelbase / c->robot.turning_radius) + 1e-6;
    assert_between(loop->command.steering, -lock, lock);
    assert_between(loop->command.speed, -c->speed.reverse - 1e-6, c->speed.max + 1e-6);
    if (loop->command.prediction_count == 0)
        assert_true(loop->command.speed == 0);
    else {
        assert_near(loop->command.steering, now->steering, c->robot.steering_rate * period + 1e-6);
        assert_between(fabs(loop->command.speed) - fabs(now->speed), -c->speed.deceleration * period - 1e-5,
                       c->speed.acceleration * period + 1e-5);
    }
}

/* It stops early if the robot comes to the end of the path. */
static inline void drive_for(closed_loop *loop, double seconds) {
    for (int cycle = 0; cycle < lround(seconds / loop->config.sampling.period); cycle++) {
        if (cycle % 8 == 0)
            assert_ok(relief_controller_set_terrain(loop->controller, &loop->terrain, loop->rover.state.at, &error));
        assert_ok(relief_control(loop->controller, &loop->rover.state, &loop->command, &error));
        check_command_limits(loop);
        if (loop->command.mode == RELIEF_CONTROL_ARRIVED || loop->command.mode == RELIEF_CONTROL_MISSED) return;
        sim_move_rover(&loop->rover, &loop->world, &loop->config, &loop->command, loop->config.sampling.period);
        for (const sim_box *box = loop->world.boxes; box < loop->world.boxes + loop->world.box_count; box++)
            loop->min_gap =
                fmin(loop->min_gap, sim_gap(loop->config.robot.footprint,
                                            placement_ahead(loop->rover.state.at, loop->config.robot.footprint_offset),
                                            box, loop->rover.state.time));
        loop->max_roll = fmax(loop->max_roll, fabs(loop->rover.roll) / DEGREE);
        loop->max_load_transfer = fmax(loop->max_load_transfer, loop->rover.load_transfer);
        loop->max_speed = fmax(loop->max_speed, fabs(loop->rover.state.speed));
        loop->max_offset = fmax(loop->max_offset, loop->command.offset);
    }
}

static inline void free_loop(closed_loop *loop) {
    relief_controller_destroy(loop->controller);
    sim_free_terrain(&loop->terrain);
}

#endif
