/* Scenes for the fleet's tests, and a judge that shares no geometry with the library. */
#ifndef RELIEF_TESTS_FLEET_SCENES_H
#define RELIEF_TESTS_FLEET_SCENES_H

#include <relief/fleet.h>

#include "base/random.h"

enum { SCENE_ROBOTS = 256, SCENE_DISCS = 1024 };

typedef struct scene {
    relief_fleet_config config;
    relief_fleet_robot robots[SCENE_ROBOTS];
    relief_fleet_disc discs[SCENE_DISCS];
    size_t robot_count, disc_count;
    const relief_grid *map;
    uint64_t key;
    uint32_t drawn;
} scene;

static inline scene empty_scene(uint64_t seed) {
    return (scene){.config = relief_fleet_default_config(), .key = random_key(seed, 0)};
}

static inline double draw(scene *s, double low, double high) {
    return low + (high - low) * random_uniform(s->key, s->drawn++);
}

static inline relief_fleet_robot *add_robot(scene *s, double x, double y, double goal_x, double goal_y) {
    relief_fleet_robot *r = &s->robots[s->robot_count++];
    *r = relief_fleet_default_robot();
    r->start[0] = x, r->start[1] = y, r->goal[0] = goal_x, r->goal[1] = goal_y;
    r->priority = (int)s->robot_count;
    return r;
}

static inline void add_disc(scene *s, double x, double y, double radius) {
    s->discs[s->disc_count++] = (relief_fleet_disc){x, y, radius};
}

/* One metre thick. */
static inline void add_wall(scene *s, double x0, double y0, double x1, double y1) {
    int gaps = (int)ceil(hypot(x1 - x0, y1 - y0) / 0.5);
    for (int i = 0; i <= gaps; i++)
        add_disc(s, x0 + (x1 - x0) * i / gaps, y0 + (y1 - y0) * i / gaps, 0.5);
}

static inline void add_room(scene *s, double x0, double y0, double x1, double y1) {
    add_wall(s, x0, y0, x1, y0), add_wall(s, x1, y0, x1, y1), add_wall(s, x1, y1, x0, y1), add_wall(s, x0, y1, x0, y0);
}

static inline void add_circle(scene *s, int count) {
    double radius = fmax(10, 2.5 * count / (2 * PI));
    for (int i = 0; i < count; i++) {
        double x = radius * cos(2 * PI * i / count), y = radius * sin(2 * PI * i / count);
        add_robot(s, x, y, -x, -y);
    }
}

/* Two rooms, whose robots change places through a door. */
static inline void add_rooms(scene *s, double door_width, int columns, int rows) {
    add_room(s, -20, -12, 20, 12);
    add_wall(s, 0, door_width / 2 + 0.5, 0, 12), add_wall(s, 0, -door_width / 2 - 0.5, 0, -12);
    for (int side = 1; side >= -1; side -= 2)
        for (int column = 0; column < columns; column++)
            for (int row = 0; row < rows; row++) {
                double x = side * (6 + 2.5 * column), y = 2.5 * (row - (rows - 1) / 2.0);
                add_robot(s, x, y, -x, y);
            }
}

static inline bool has_room(const scene *s, const double at[2], double radius, bool as_goal) {
    for (const relief_fleet_disc *d = s->discs; d < s->discs + s->disc_count; d++)
        if (hypot(at[0] - d->x, at[1] - d->y) < radius + d->radius) return false;
    for (const relief_fleet_robot *r = s->robots; r < s->robots + s->robot_count; r++) {
        const double *other = as_goal ? r->goal : r->start;
        if (hypot(at[0] - other[0], at[1] - other[1]) < radius + r->radius) return false;
    }
    return true;
}

/* Adds a robot with a start and a goal within `half` of the origin, if it soon finds room for them. */
static inline relief_fleet_robot *add_anywhere(scene *s, double half, double radius, double spare) {
    double ends[2][2];
    for (int end = 0, tries = 0; end < 2; end += has_room(s, ends[end], radius + spare, end)) {
        if (tries++ == 200) return NULL;
        ends[end][0] = draw(s, -half, half), ends[end][1] = draw(s, -half, half);
    }
    relief_fleet_robot *r = add_robot(s, ends[0][0], ends[0][1], ends[1][0], ends[1][1]);
    r->radius = radius;
    return r;
}

/* Robots of all kinds, from sparse to packed, among discs that may overlap. */
static inline scene random_scene(uint64_t seed) {
    scene s = empty_scene(seed);
    double half = draw(&s, 4, 14), braking_share = (double)(seed % 3) / 2;
    s.config.dt = draw(&s, 0.05, 0.3);
    for (int i = (int)draw(&s, 0, half * half / 8); i > 0; i--) {
        double x = draw(&s, -half, half), y = draw(&s, -half, half);
        add_disc(&s, x, y, draw(&s, 0, 2));
    }
    for (int i = (int)draw(&s, 2, 40); i > 0; i--) {
        relief_fleet_robot *r = add_anywhere(&s, half, draw(&s, 0.15, 0.9), 0);
        if (!r) continue;
        r->max_speed = draw(&s, 0.5, 4);
        r->priority = (int)draw(&s, 0, 10);
        if (draw(&s, 0, 1) < braking_share) r->max_acceleration = draw(&s, 0.5, 5);
    }
    return s;
}

static inline relief_status create_fleet(const scene *s, relief_fleet **fleet, relief_error *failure) {
    relief_fleet_scene view = {s->robots, s->robot_count, s->discs, s->disc_count, s->map};
    return relief_fleet_create(&s->config, &view, fleet, failure);
}

typedef struct verdict {
    double least_gap;                     /* metres between any two surfaces, between the steps too */
    double over_speed, over_acceleration; /* the most by which any robot broke its limit */
    double seconds, waited[SCENE_ROBOTS];
    size_t under_way;
} verdict;

/* The least length of a vector that goes from (x, y) on by (dx, dy). */
static inline double least_length(double x, double y, double dx, double dy) {
    double share = -(x * dx + y * dy) / (dx * dx + dy * dy + 1e-30);
    share = share < 0 ? 0 : share > 1 ? 1 : share;
    return sqrt((x + share * dx) * (x + share * dx) + (y + share * dy) * (y + share * dy));
}

static inline void judge_step(const scene *s, const relief_fleet_body *was, const relief_fleet_body *is, verdict *v) {
    double dt = s->config.dt;
    for (size_t i = 0; i < s->robot_count; i++) {
        const relief_fleet_robot *r = &s->robots[i];
        double x = was[i].position[0], y = was[i].position[1], dx = is[i].position[0] - x, dy = is[i].position[1] - y;
        double change = hypot(dx / dt - was[i].velocity[0], dy / dt - was[i].velocity[1]);
        v->over_speed = fmax(v->over_speed, hypot(dx, dy) / dt - r->max_speed);
        if (r->max_acceleration > 0)
            v->over_acceleration = fmax(v->over_acceleration, change / dt - r->max_acceleration);
        v->waited[i] += dt * (is[i].state == RELIEF_FLEET_WAITING);
        for (const relief_fleet_disc *d = s->discs; d < s->discs + s->disc_count; d++)
            v->least_gap = min_double(v->least_gap, least_length(x - d->x, y - d->y, dx, dy) - r->radius - d->radius);
        for (size_t j = 0; j < i; j++) {
            const double *from = was[j].position, *to = is[j].position;
            double least = least_length(x - from[0], y - from[1], dx - (to[0] - from[0]), dy - (to[1] - from[1]));
            v->least_gap = min_double(v->least_gap, least - r->radius - s->robots[j].radius);
        }
    }
    v->seconds += dt;
}

/* Steps until all have arrived, the time is up, or a step fails. */
static inline verdict run_fleet(const scene *s, relief_fleet *fleet, double seconds) {
    verdict v = {.least_gap = INFINITY};
    relief_fleet_body was[SCENE_ROBOTS], is[SCENE_ROBOTS];
    while (relief_fleet_under_way(fleet) && v.seconds < seconds) {
        for (size_t i = 0; i < s->robot_count; i++)
            was[i] = relief_fleet_look(fleet, i);
        if (relief_fleet_step(fleet, NULL) != RELIEF_OK) break;
        for (size_t i = 0; i < s->robot_count; i++)
            is[i] = relief_fleet_look(fleet, i);
        judge_step(s, was, is, &v);
    }
    v.under_way = relief_fleet_under_way(fleet);
    return v;
}

#endif
