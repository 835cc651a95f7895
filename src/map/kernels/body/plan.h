/* Decides what a frame does about the robot's own body: what it masks, whether it is a check, and what it erases. */
#ifndef RELIEF_KERNELS_BODY_PLAN_H
#define RELIEF_KERNELS_BODY_PLAN_H

#include "map/kernels/data.h"

KERNEL vector window_corner(const map_data *d) {
    double tile_side = TILE * (double)d->model.resolution;
    return vector_of((double)d->state.window.at[0] * tile_side, (double)d->state.window.at[1] * tile_side, 0);
}

KERNEL body_pose current_pose(const map_data *d) {
    vector corner = window_corner(d);
    vector base = d->frame.base;
    rotation r = d->frame.attitude;
    body_pose pose = {{corner.x + base.x * d->model.resolution, corner.y + base.y * d->model.resolution, base.z},
                      {r.axis.x, r.axis.y, r.axis.z, r.w}};
    return pose;
}

KERNEL rotation attitude_of(const body_pose *pose) {
    rotation r = {vector_from(pose->attitude), pose->attitude[3]};
    return r;
}

/* The way from one pose to a later one. */
typedef struct body_step {
    vector move;
    double turn;     /* About the vertical. It is in radians while it is small. */
    double progress; /* The metres that a point a metre from the base has moved, at most. */
} body_step;

KERNEL body_step step_between(const body_pose *from, const body_pose *to) {
    rotation change = composed(attitude_of(to), inverse_of(attitude_of(from)));
    body_step step;
    step.move = minus(vector_from(to->position), vector_from(from->position));
    step.turn = change.w < 0 ? -2 * change.axis.z : 2 * change.axis.z;
    step.progress = length_of(step.move) + fabs(step.turn);
    return step;
}

/* Looks back over the checks until they span a turn. A steady turn proves less than one that changes, since a round
 * tower at its centre keeps its place on the base too. */
KERNEL void find_needed_age(const body_state *body, body_plan *plan) {
    double heading = 0;
    double headings[2] = {0, 0};
    double curvatures[2] = {INFINITY, -INFINITY};
    for (int age = 1; age < (int)body->pose_count; age++) {
        body_step step = step_between(&body->poses[age], &body->poses[age - 1]);
        heading += step.turn;
        headings[0] = min_double(headings[0], heading);
        headings[1] = max_double(headings[1], heading);
        if (age >= MIN_BODY_CHECKS && headings[1] - headings[0] >= MIN_BODY_TURN) {
            plan->needed_age = age;
            /* The oldest step is left out, since the circle may have begun in it. */
            plan->is_circling =
                curvatures[1] - curvatures[0] < STEADY_TURN_SPREAD * fabs(curvatures[0] + curvatures[1]) / 2;
            return;
        }
        curvatures[0] = min_double(curvatures[0], step.turn / step.progress);
        curvatures[1] = max_double(curvatures[1], step.turn / step.progress);
    }
}

KERNEL void plan_check(const map_data *d, body_state *body, body_plan *plan) {
    body_pose now = current_pose(d);
    body_step step = step_between(body->pose_count ? &body->poses[0] : &now, &now);
    if (d->frame.motion.restart || !(step.progress < 2 * BODY_REACH)) body->pose_count = 0;
    plan->is_check = body->pose_count == 0 || step.progress >= BODY_CHECK_STEP;
    if (!plan->is_check) return;

    body->pose_count = (uint32_t)min_int((int)body->pose_count + 1, BODY_POSES);
    for (int i = (int)body->pose_count - 1; i > 0; i--)
        body->poses[i] = body->poses[i - 1];
    body->poses[0] = now;
    plan->needed_age = RECOGNISED;
    plan->is_circling = false;
    find_needed_age(body, plan);

    double distance = length_of(step.move);
    vector track = scaled(step.move, distance > STILL_DISTANCE ? 1 / distance : 0);
    store_floats(rotated(inverse_of(composed(d->frame.attitude, d->frame.sensor.facing)), track), plan->track);
}

/* Takes over the boxes that the last frame left. Returns whether any holds more than has been erased. */
KERNEL bool plan_mask(const map_data *d, body_state *body, body_plan *plan) {
    const sensor_model *sensor = &d->frame.sensor;
    for (int k = 0; k < 3; k++)
        store_floats(rotated(inverse_of(sensor->facing), unit_axis(k)), plan->to_base[k]);
    shared_box bounds = {{0}};
    bool has_grown = false;
    plan->box_count = 0;
    for (int sector = 0; sector < BODY_SECTORS; sector++) {
        const shared_box *box = &body->boxes[sector];
        if (!box->faces[0]) continue;
        plan->boxes[plan->box_count++] = box_in_base(box, sensor->position);
        grow_box(&bounds, box);
        has_grown |= grow_box(&body->erased[sector], box);
    }
    plan->bounds = box_in_base(&bounds, sensor->position);
    memset(body->boxes, 0, sizeof body->boxes);
    if (!plan->box_count) memset(body->erased, 0, sizeof body->erased);
    return has_grown;
}

KERNEL void plan_trail(const map_data *d, const body_state *body, body_plan *plan) {
    body_pose now = current_pose(d);
    double sensor_z = d->frame.base.z + rotated(d->frame.attitude, d->frame.sensor.position).z;
    vector zero = plus(window_corner(d), vector_of(0, 0, sensor_z - d->scratch.placement->origin[2]));
    plan->trail_count = (int)body->pose_count + 1;
    for (int i = 0; i < plan->trail_count; i++) {
        const body_pose *pose = i ? &body->poses[i - 1] : &now;
        store_floats(minus(vector_from(pose->position), zero), plan->trail[i].origin);
        for (int k = 0; k < 3; k++)
            store_floats(rotated(attitude_of(pose), unit_axis(k)), plan->trail[i].axes[k]);
    }
    float reach2 = 0;
    for (int k = 0; k < 3; k++)
        reach2 += squared(max_float(-plan->bounds.min[k], plan->bounds.max[k]));
    plan->trail_reach = sqrtf(reach2);
    /* The trail may lie behind a camera. */
    d->scratch.placement->active = whole_window(d);
}

KERNEL void plan_body_frame(const map_data *d) {
    body_state *body = body_of(d);
    body_plan *plan = &d->scratch.body->plan;
    d->scratch.body->deepest = 0;
    plan_check(d, body, plan);
    plan->trail_count = 0;
    if (plan_mask(d, body, plan)) plan_trail(d, body, plan);
}

#endif
