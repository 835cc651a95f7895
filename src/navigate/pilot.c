#include "navigate/pilot.h"

static bool spins(const relief_path_pose *pose) { return isinf(pose->curvature); }

void relief_pilot_take_route(route_pilot *pilot, planned_route *route) {
    buffer old = pilot->route.poses;
    pilot->route = *route;
    route->poses = old;
    pilot->leg_first = 0;
    pilot->index = 0;
    pilot->has_begun_leg = false;
}

/* The spin ends at the route's yaw, whatever the robot's is now. */
static void begin_spin(route_pilot *pilot, const situation *now) {
    const relief_path_pose *poses = pilot->route.poses.data;
    double turn = remainder(poses[pilot->leg_first].yaw - now->predicted.at.yaw, 2 * PI);
    for (size_t i = pilot->leg_first; i < pilot->leg_last; i++)
        turn += remainder(poses[i + 1].yaw - poses[i].yaw, 2 * PI);
    pilot->spin = relief_spin(now, turn);
}

static relief_status begin_leg(route_pilot *pilot, const situation *now, relief_error *error) {
    relief_path_pose *poses = pilot->route.poses.data;
    relief_path_pose *first = &poses[pilot->leg_first];
    pilot->leg_last = pilot->leg_first;
    while (pilot->leg_last + 1 < route_length(&pilot->route) && spins(&poses[pilot->leg_last]) == spins(first))
        pilot->leg_last++;
    pilot->has_begun_leg = true;
    if (spins(first)) {
        begin_spin(pilot, now);
        return RELIEF_OK;
    }
    /* The last pose may begin a spin, which the controller would refuse. */
    relief_path_pose *last = &poses[pilot->leg_last];
    double curvature = last->curvature;
    last->curvature = 0;
    relief_status status = relief_controller_set_path(pilot->controller, first, (size_t)(last - first) + 1, error);
    last->curvature = curvature;
    return status;
}

static void end_leg(route_pilot *pilot) {
    pilot->leg_first = pilot->leg_last;
    pilot->index = pilot->leg_last;
    pilot->has_begun_leg = false;
    if (pilot->leg_last + 1 == route_length(&pilot->route)) pilot_drop_route(pilot);
}

relief_status relief_pilot_step(route_pilot *pilot, const situation *now, relief_navigation *out, relief_error *error) {
    if (!pilot->has_begun_leg) TRY(begin_leg(pilot, now, error));
    const relief_path_pose *poses = pilot->route.poses.data;
    if (spins(&poses[pilot->leg_first])) {
        out->control.mode = RELIEF_CONTROL_DRIVING;
        if (relief_manoeuvre_step(&pilot->spin, now, out) == MANOEUVRE_DONE) end_leg(pilot);
        return RELIEF_OK;
    }
    const relief_control_config *control = &now->model->config.control;
    TRY(relief_control(pilot->controller, &now->predicted, &out->control, error));
    out->speed = clamp_double(out->control.speed, -control->speed.reverse, control->speed.max);
    out->steering = out->control.steering;
    out->yaw_rate = out->speed * tan(out->steering) / control->robot.wheelbase;
    pilot->index = pilot->leg_first + out->control.path_index;
    if (out->control.mode == RELIEF_CONTROL_ARRIVED) end_leg(pilot);
    if (out->control.mode == RELIEF_CONTROL_MISSED) pilot_drop_route(pilot);
    return RELIEF_OK;
}
