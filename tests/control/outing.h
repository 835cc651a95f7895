/* For the controller's tests: the true rover, driven over the exact terrain of a world. */
#ifndef RELIEF_TESTS_OUTING_H
#define RELIEF_TESTS_OUTING_H

#include "sim/control_scene.h"
#include "support.h"

typedef struct outing {
    relief_control_config config;
    sim_world world;
    relief_terrain terrain;
    relief_controller *controller;
    sim_rover rover;
    relief_command command;
    double least_gap, most_roll, most_transfer, most_speed, most_offset;
} outing;

static inline outing plain_outing(void) {
    outing o = {.config = relief_control_default_config(), .least_gap = INFINITY};
    o.config.sampling.rollouts = 512;
    return o;
}

static inline void survey_world(outing *o, int cells, double resolution) {
    sim_free_terrain(&o->terrain);
    assert_ok(sim_true_terrain(&o->world, cells, resolution, &o->terrain, &error));
}

static inline void paint(outing *o, area a, uint8_t cost) {
    const relief_grid *g = &o->terrain.cost;
    for (int row = 0; row < g->height; row++)
        for (int column = 0; column < g->width; column++) {
            double x = g->origin[0] + (column + 0.5) * g->resolution, y = g->origin[1] + (row + 0.5) * g->resolution;
            if (x > a.x0 && x < a.x1 && y > a.y0 && y < a.y1) ((uint8_t *)g->values)[row * g->width + column] = cost;
        }
}

/* Puts the rover at the start of an arc that sets off along x, to be driven as fast as it may. */
static inline void set_off(outing *o, double x, double y, double length, double curvature) {
    enum { POSES = 200 };
    relief_path_pose path[POSES];
    for (int i = 0; i < POSES; i++) {
        double s = length * i / (POSES - 1), yaw = curvature * s;
        path[i] = (relief_path_pose){.x = x + (curvature != 0 ? sin(yaw) / curvature : s),
                                     .y = y + (curvature != 0 ? (1 - cos(yaw)) / curvature : 0),
                                     .yaw = yaw,
                                     .speed = 30,
                                     .direction = 1};
    }
    if (!o->terrain.cost.values) survey_world(o, 300, 0.1);
    o->rover = sim_place_rover(&o->world, &o->config, (relief_placement){x, y, 0});
    assert_ok(relief_controller_create(&o->config, &o->controller, &error));
    assert_ok(relief_controller_set_path(o->controller, path, POSES, &error));
}

/* A command that is not a stop must be within the robot's reach in one period. */
static inline void check_limits_of(const outing *o) {
    const relief_control_config *c = &o->config;
    const relief_vehicle_state *now = &o->rover.state;
    double period = c->sampling.period, lock = atan(c->robot.wheelbase / c->robot.turning_radius) + 1e-6;
    assert_between(o->command.steering, -lock, lock);
    assert_between(o->command.speed, -c->speed.reverse - 1e-6, c->speed.max + 1e-6);
    if (o->command.prediction_count == 0)
        assert_true(o->command.speed == 0);
    else {
        assert_near(o->command.steering, now->steering, c->robot.steering_rate * period + 1e-6);
        assert_between(fabs(o->command.speed) - fabs(now->speed), -c->speed.deceleration * period - 1e-5,
                       c->speed.acceleration * period + 1e-5);
    }
}

/* Until it comes to the path's end, or for that long. */
static inline void go(outing *o, double seconds) {
    for (int cycle = 0; cycle < lround(seconds / o->config.sampling.period); cycle++) {
        if (cycle % 8 == 0)
            assert_ok(relief_controller_set_terrain(o->controller, &o->terrain, o->rover.state.at, &error));
        assert_ok(relief_control(o->controller, &o->rover.state, &o->command, &error));
        check_limits_of(o);
        if (o->command.mode == RELIEF_CONTROL_ARRIVED || o->command.mode == RELIEF_CONTROL_MISSED) return;
        sim_move_rover(&o->rover, &o->world, &o->config, &o->command, o->config.sampling.period);
        for (const sim_box *box = o->world.boxes; box < o->world.boxes + o->world.box_count; box++)
            o->least_gap =
                fmin(o->least_gap, sim_gap(o->config.robot.footprint, o->rover.state.at, box, o->rover.state.time));
        o->most_roll = fmax(o->most_roll, fabs(o->rover.roll) / DEGREE);
        o->most_transfer = fmax(o->most_transfer, o->rover.load_transfer);
        o->most_speed = fmax(o->most_speed, fabs(o->rover.state.speed));
        o->most_offset = fmax(o->most_offset, o->command.offset);
    }
}

static inline void end_outing(outing *o) { relief_controller_destroy(o->controller), sim_free_terrain(&o->terrain); }

#endif
