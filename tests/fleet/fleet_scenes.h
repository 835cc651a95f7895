/* Scenes for the fleet's tests, and a check for contact that shares no geometry code with the library. */
#ifndef RELIEF_TESTS_FLEET_SCENES_H
#define RELIEF_TESTS_FLEET_SCENES_H

#include <relief/fleet.h>

#include "base/random.h"

enum { SCENE_ROBOTS = 256, SCENE_DISCS = 1024 };

typedef struct scene {
    relief_fleet_config config;
    relief_fleet_robot robots[SCENE_ROBOTS];
    relief_fleet_disc discs[SCENE_DISCS];
    size_t robot_count;
    size_t disc_count;
    const relief_grid *map;
    uint64_t key;   /* for random numbers */
    uint32_t drawn; /* how many of them were used */
} scene;

static inline scene empty_scene(uint64_t seed) {
    return (scene){.config = relief_fleet_default_config(), .key = random_key(seed, 0)};
}

static inline double draw_uniform(scene *setup, double low, double high) {
    return low + (high - low) * random_uniform(setup->key, setup->drawn++);
}

static inline relief_fleet_robot *add_robot(scene *setup, double x, double y, double goal_x, double goal_y) {
    relief_fleet_robot *robot = &setup->robots[setup->robot_count++];
    *robot = relief_fleet_default_robot();
    robot->start[0] = x;
    robot->start[1] = y;
    robot->goal[0] = goal_x;
    robot->goal[1] = goal_y;
    robot->priority = (int)setup->robot_count;
    return robot;
}

static inline void add_disc(scene *setup, double x, double y, double radius) {
    setup->discs[setup->disc_count++] = (relief_fleet_disc){x, y, radius};
}

/* The wall is a row of overlapping discs, one metre thick. */
static inline void add_wall(scene *setup, double x0, double y0, double x1, double y1) {
    int gaps = (int)ceil(hypot(x1 - x0, y1 - y0) / 0.5);
    for (int i = 0; i <= gaps; i++)
        add_disc(setup, x0 + (x1 - x0) * i / gaps, y0 + (y1 - y0) * i / gaps, 0.5);
}

static inline void add_room(scene *setup, double x0, double y0, double x1, double y1) {
    add_wall(setup, x0, y0, x1, y0);
    add_wall(setup, x1, y0, x1, y1);
    add_wall(setup, x1, y1, x0, y1);
    add_wall(setup, x0, y1, x0, y0);
}

/* Robots stand evenly on a circle, and each goes to the opposite point. */
static inline void add_circle(scene *setup, int count) {
    double radius = fmax(10, 2.5 * count / (2 * PI));
    for (int i = 0; i < count; i++) {
        double x = radius * cos(2 * PI * i / count);
        double y = radius * sin(2 * PI * i / count);
        add_robot(setup, x, y, -x, -y);
    }
}

/* Two rooms, whose robots change places through a door. */
static inline void add_rooms(scene *setup, double door_width, int columns, int rows) {
    add_room(setup, -20, -12, 20, 12);
    add_wall(setup, 0, door_width / 2 + 0.5, 0, 12);
    add_wall(setup, 0, -door_width / 2 - 0.5, 0, -12);
    for (int side = 1; side >= -1; side -= 2)
        for (int column = 0; column < columns; column++)
            for (int row = 0; row < rows; row++) {
                double x = side * (6 + 2.5 * column);
                double y = 2.5 * (row - (rows - 1) / 2.0);
                add_robot(setup, x, y, -x, y);
            }
}

static inline bool has_room(const scene *setup, const double at[2], double radius, bool as_goal) {
    for (const relief_fleet_disc *disc = setup->discs; disc < setup->discs + setup->disc_count; disc++)
        if (hypot(at[0] - disc->x, at[1] - disc->y) < radius + disc->radius) return false;
    for (const relief_fleet_robot *robot = setup->robots; robot < setup->robots + setup->robot_count; robot++) {
        const double *other = as_goal ? robot->goal : robot->start;
        if (hypot(at[0] - other[0], at[1] - other[1]) < radius + robot->radius) return false;
    }
    return true;
}

/* Adds a robot whose start and goal are within `half` of the origin. Returns NULL if 200 tries find no room. */
static inline relief_fleet_robot *add_random_robot(scene *setup, double half, double radius, double spare) {
    double ends[2][2];
    int end = 0;
    for (int tries = 0; end < 2; tries++) {
        if (tries == 200) return NULL;
        ends[end][0] = draw_uniform(setup, -half, half);
        ends[end][1] = draw_uniform(setup, -half, half);
        if (has_room(setup, ends[end], radius + spare, end)) end++;
    }
    relief_fleet_robot *robot = add_robot(setup, ends[0][0], ends[0][1], ends[1][0], ends[1][1]);
    robot->radius = radius;
    return robot;
}

/* Robots of all kinds, from sparse to packed, among discs that may overlap. */
static inline scene random_scene(uint64_t seed) {
    scene setup = empty_scene(seed);
    double half = draw_uniform(&setup, 4, 14);
    double braking_share = (double)(seed % 3) / 2;
    setup.config.dt = draw_uniform(&setup, 0.05, 0.3);
    for (int i = (int)draw_uniform(&setup, 0, half * half / 8); i > 0; i--) {
        double x = draw_uniform(&setup, -half, half);
        double y = draw_uniform(&setup, -half, half);
        add_disc(&setup, x, y, draw_uniform(&setup, 0, 2));
    }
    for (int i = (int)draw_uniform(&setup, 2, 40); i > 0; i--) {
        relief_fleet_robot *robot = add_random_robot(&setup, half, draw_uniform(&setup, 0.15, 0.9), 0);
        if (!robot) continue;
        robot->max_speed = draw_uniform(&setup, 0.5, 4);
        robot->priority = (int)draw_uniform(&setup, 0, 10);
        if (draw_uniform(&setup, 0, 1) < braking_share) robot->max_acceleration = draw_uniform(&setup, 0.5, 5);
    }
    return setup;
}

static inline relief_status create_fleet(const scene *setup, relief_fleet **fleet, relief_error *failure) {
    relief_fleet_scene view = {setup->robots, setup->robot_count, setup->discs, setup->disc_count, setup->map};
    return relief_fleet_create(&setup->config, &view, fleet, failure);
}

typedef struct run_result {
    double min_gap;                       /* metres between any two surfaces, between the steps too */
    double over_speed, over_acceleration; /* the most by which any robot broke its limit */
    double seconds;
    double waited[SCENE_ROBOTS]; /* seconds */
    size_t under_way;
} run_result;

/* The smallest distance from the origin of a point that moves from (x, y) by (dx, dy). */
static inline double closest_approach(double x, double y, double dx, double dy) {
    double fraction = -(x * dx + y * dy) / (dx * dx + dy * dy + 1e-30);
    fraction = clamp_double(fraction, 0, 1);
    return sqrt((x + fraction * dx) * (x + fraction * dx) + (y + fraction * dy) * (y + fraction * dy));
}

static inline void measure_step(const scene *setup, const relief_fleet_body *before, const relief_fleet_body *after,
                                run_result *result) {
    double dt = setup->config.dt;
    for (size_t i = 0; i < setup->robot_count; i++) {
        const relief_fleet_robot *robot = &setup->robots[i];
        double x = before[i].position[0];
        double y = before[i].position[1];
        double dx = after[i].position[0] - x;
        double dy = after[i].position[1] - y;
        double change = hypot(dx / dt - before[i].velocity[0], dy / dt - before[i].velocity[1]);
        result->over_speed = fmax(result->over_speed, hypot(dx, dy) / dt - robot->max_speed);
        if (robot->max_acceleration > 0)
            result->over_acceleration = fmax(result->over_acceleration, change / dt - robot->max_acceleration);
        result->waited[i] += dt * (after[i].state == RELIEF_FLEET_WAITING);
        for (const relief_fleet_disc *disc = setup->discs; disc < setup->discs + setup->disc_count; disc++)
            result->min_gap = min_double(result->min_gap, closest_approach(x - disc->x, y - disc->y, dx, dy) -
                                                              robot->radius - disc->radius);
        for (size_t j = 0; j < i; j++) {
            const double *from = before[j].position;
            const double *to = after[j].position;
            double smallest =
                closest_approach(x - from[0], y - from[1], dx - (to[0] - from[0]), dy - (to[1] - from[1]));
            result->min_gap = min_double(result->min_gap, smallest - robot->radius - setup->robots[j].radius);
        }
    }
    result->seconds += dt;
}

/* Steps until all have arrived, the time is up, or a step fails. */
static inline run_result run_fleet(const scene *setup, relief_fleet *fleet, double seconds) {
    run_result result = {.min_gap = INFINITY};
    relief_fleet_body before[SCENE_ROBOTS];
    relief_fleet_body after[SCENE_ROBOTS];
    while (relief_fleet_under_way(fleet) && result.seconds < seconds) {
        for (size_t i = 0; i < setup->robot_count; i++)
            before[i] = relief_fleet_look(fleet, i);
        if (relief_fleet_step(fleet, NULL) != RELIEF_OK) break;
        for (size_t i = 0; i < setup->robot_count; i++)
            after[i] = relief_fleet_look(fleet, i);
        measure_step(setup, before, after, &result);
    }
    result.under_way = relief_fleet_under_way(fleet);
    return result;
}

#endif
