/* What must hold of every planned path, checked without the planner's own geometry. */
#ifndef RELIEF_TESTS_PATH_CHECKS_H
#define RELIEF_TESTS_PATH_CHECKS_H

#include "support.h"

#include <relief/plan.h>

#include "base/portable.h"

/* The separating axis test against every cell nearby. An unknown cell counts unless it is allowed. */
static inline bool collides(const relief_grid *grid, const relief_plan_config *config, relief_placement at,
                            double grown) {
    double cell = grid->resolution;
    double a = config->robot.footprint[0] / 2 + grown;
    double b = config->robot.footprint[1] / 2 + grown;
    double c = cos(at.yaw);
    double s = sin(at.yaw);
    double x = at.x + config->robot.footprint_offset * c - grid->origin[0];
    double y = at.y + config->robot.footprint_offset * s - grid->origin[1];
    double wide = a * fabs(c) + b * fabs(s);
    double high = a * fabs(s) + b * fabs(c);
    double corner = cell / 2 * (fabs(c) + fabs(s));
    for (int row = (int)floor((y - high) / cell); row * cell < y + high; row++)
        for (int column = (int)floor((x - wide) / cell); column * cell < x + wide; column++) {
            bool inside = row >= 0 && row < grid->height && column >= 0 && column < grid->width;
            int cost = inside ? ((const uint8_t *)grid->values)[row * grid->width + column] : RELIEF_COST_UNKNOWN;
            if (cost != RELIEF_COST_LETHAL && (cost != RELIEF_COST_UNKNOWN || config->unknown == RELIEF_ALLOWED))
                continue;
            double dx = (column + 0.5) * cell - x;
            double dy = (row + 0.5) * cell - y;
            if (fabs(c * dx + s * dy) < a + corner && fabs(c * dy - s * dx) < b + corner) return true;
        }
    return false;
}

static inline void check_step(const relief_plan_config *config, const relief_path_pose *from,
                              const relief_path_pose *to) {
    double dx = to->x - from->x;
    double dy = to->y - from->y;
    double gap = hypot(dx, dy);
    double turn = remainder(to->yaw - from->yaw, 2 * PI);
    double heading = from->yaw + turn / 2;
    if (isinf(from->curvature)) {
        assert_true(config->robot.turning_radius == 0 && from->speed == 0 && to->speed == 0);
        assert_near(gap, 0, 1e-7);
        assert_between(turn * copysign(1, from->curvature * from->direction), 0, 0.11);
        assert_near(to->time - from->time, fabs(turn) / config->speed.rotation, 1e-6);
        return;
    }
    double radius = config->robot.turning_radius;
    if (radius == 0) radius = fmax(config->robot.footprint[0], config->robot.footprint[1]);
    assert_between(gap, 0, 0.1);
    assert_between(fabs(turn), 0, 1.001 * gap / radius + 1e-7);
    assert_near(from->direction * (dx * cos(heading) + dy * sin(heading)), gap, 1e-4 * gap + 1e-7);
    assert_near(to->distance - from->distance, gap, 1e-3 * gap + 1e-7);
    assert_near(turn, from->curvature * from->direction * gap, 3e-3 / radius);
    assert_true(from->direction == 1 || config->reversing == RELIEF_ALLOWED);

    double gain = (to->speed * to->speed - from->speed * from->speed) / 2;
    double fastest = max_double(from->speed, to->speed);
    assert_between(gain, -1.001 * config->speed.deceleration * gap - 1e-7,
                   1.001 * config->speed.acceleration * gap + 1e-7);
    assert_between(fastest, 0, from->direction > 0 ? config->speed.max : config->speed.reverse);
    assert_between(fastest * fastest * fabs(from->curvature), 0, 1.001 * config->speed.lateral_acceleration);
    assert_true(to->direction == from->direction || to->speed == 0);
    assert_true(to->time > from->time && isfinite(to->time));
}

static inline void check_path(const relief_plan_config *config, const relief_terrain *terrain,
                              const relief_plan_request *request, const relief_path *path) {
    const relief_path_pose *first = path->poses;
    const relief_path_pose *last = first + path->count - 1;
    assert_int_equal(path->outcome, RELIEF_PLAN_FOUND);
    assert_true(first->x == request->start.x && first->y == request->start.y);
    double rounding = config->goal.tolerance > 0 || config->goal.yaw_tolerance_deg > 0 ? 1e-6 : 0;
    assert_between(hypot(last->x - request->goal.x, last->y - request->goal.y), 0, config->goal.tolerance + rounding);
    assert_true(last->speed == 0);
    assert_near(remainder(first->yaw - request->start.yaw, 2 * PI), 0, 1e-12);
    assert_near(remainder(last->yaw - request->goal.yaw, 2 * PI), 0,
                config->goal.yaw_tolerance_deg * DEGREE + rounding + 1e-12);
    for (const relief_path_pose *p = first; p < last; p++) {
        check_step(config, p, p + 1);
        double turn = remainder(p[1].yaw - p->yaw, 2 * PI);
        double sag = 0.1 * fabs(turn) / 8;
        assert_false(collides(&terrain->cost, config, (relief_placement){p->x, p->y, p->yaw}, 0));
        relief_placement between = {(p->x + p[1].x) / 2, (p->y + p[1].y) / 2, p->yaw + turn / 2};
        assert_false(collides(&terrain->cost, config, between, -sag));
    }
}

#endif
