#include "navigate/mission.h"

#include <stdio.h>

#include "base/placement.h"

/* Seconds. */
#define REVIEW_PERIOD 0.19 /* Between two plans. */
#define RETRY_PERIOD 0.5   /* After a plan that failed, while the old route still leads on. */
#define STALL_TIME 1.2     /* Without headway, beyond the lag and the time to turn the wheels. */
#define PAUSE_TIME 1.5     /* Before backing out. The map needs about a second to lose something that has left. */

#define HEADWAY 0.1          /* Metres that a corner of the footprint must move, or less for a robot too slow for it. */
#define NEARER 0.25          /* Metres by which the robot must beat its least distance to the goal. */
#define DETOUR_FACTOR 3      /* On the time that a route should take. */
#define NEW_PLACE_RADII 2    /* Blind radii from the last setback, beyond which another is a new matter. */
#define MAX_OFFSET_WIDTHS 1  /* Of the robot. Further from its route, it plans a new one. */
#define MOVER_WAIT_BERTHS 4  /* A mover that comes this near explains why the robot stands. */
#define MOVING_SPEED 0.15    /* Metres a second. A faster robot cannot take up a route that starts from rest. */
#define BLOCKED_WHEELS 0.2   /* A share of the top speed. A stalled robot that is asked for more is held. */
#define DEAD_END_RADIUS 0.15 /* Metres. */

static void report(goal_mission *mission, relief_navigator_state state, const char *reason) {
    mission->state = state;
    snprintf(mission->reason, sizeof mission->reason, "%.*s", REASON_BYTES - 1, reason);
}

static void enter(goal_mission *mission, mission_phase phase, double time) {
    mission->phase = phase;
    mission->phase_began = time;
    mission->moved_at = time;
}

/* An answer that is on its way is then ignored. */
static void forget_route(goal_mission *mission) {
    pilot_drop_route(&mission->pilot);
    mission->serial++;
    mission->wants_route = false;
    mission->awaits_route = false;
}

void relief_mission_start(goal_mission *mission, const relief_placement *goals, size_t count) {
    forget_route(mission);
    memcpy(mission->goals, goals, count * sizeof *goals);
    mission->goal_count = count;
    mission->goal_index = 0;
    mission->phase = MISSION_STARTING;
    report(mission, RELIEF_NAVIGATOR_PLANNING, "it has a new goal");
}

void relief_mission_end(goal_mission *mission, relief_navigator_state state, const char *reason) {
    forget_route(mission);
    mission->phase = MISSION_OVER;
    report(mission, state, reason);
}

static void give_up(goal_mission *mission, const char *when, const char *why) {
    char reason[REASON_BYTES];
    snprintf(reason, sizeof reason, "it gave up %.60s: %.180s", when, why);
    relief_mission_end(mission, RELIEF_NAVIGATOR_FAILED, reason);
}

static void begin_goal(goal_mission *mission, const navigator_model *model, double time) {
    enter(mission, MISSION_FOLLOWING, time);
    mission->next_review = time;
    mission->least_distance = INFINITY;
    mission->nearest_at = time;
    mission->gives_up_at = time + model->config.navigation.patience;
    mission->setbacks = 0;
    mission->recoveries = 0;
    mission->dead_end_count = 0;
}

/* A robot must not set off by surprise long after it was sent, so its patience runs out here too. */
static void check_patience(goal_mission *mission, double time) {
    if (mission->phase == MISSION_OVER || time <= mission->gives_up_at) return;
    char when[64];
    snprintf(when, sizeof when, "after %.0f s without getting nearer", time - mission->nearest_at);
    bool is_driving = mission->state == RELIEF_NAVIGATOR_DRIVING || mission->state == RELIEF_NAVIGATOR_PLANNING;
    give_up(mission, when, is_driving ? "no way that it tried led to the goal" : mission->reason);
}

void relief_mission_halt(goal_mission *mission, const navigator_model *model, double time, const char *reason) {
    if (mission->phase == MISSION_OVER) return;
    if (mission->phase == MISSION_STARTING) begin_goal(mission, model, time);
    /* The robot may have been moved meanwhile. */
    forget_route(mission);
    enter(mission, MISSION_FOLLOWING, time);
    report(mission, RELIEF_NAVIGATOR_HALTED, reason);
    check_patience(mission, time);
}

/* ---- Setbacks ---- */

/* The gentlest thing that might help. */
typedef enum remedy { REMEDY_REPLAN, REMEDY_BACK_OUT, REMEDY_WAIT } remedy;

/* A new route alone is tried only once at a place. Each other setback starts a recovery. */
static void suffer_setback(goal_mission *mission, const situation *now, remedy first, const char *trouble) {
    snprintf(mission->trouble, sizeof mission->trouble, "%.*s", REASON_BYTES - 1, trouble);
    forget_route(mission);
    double apart = distance_between(now->motion->at, mission->stuck_at);
    if (mission->setbacks == 0 || (mission->has_had_route && apart > NEW_PLACE_RADII * now->model->blind_radius)) {
        mission->stuck_at = now->motion->at;
        mission->setbacks = 0;
        mission->recoveries = 0;
    }
    mission->setbacks++;
    mission->has_had_route = false;
    mission->may_back_out = first != REMEDY_WAIT;
    report(mission, RELIEF_NAVIGATOR_WAITING, mission->trouble);
    if (first == REMEDY_REPLAN && mission->setbacks == 1) return;
    if (mission->recoveries == now->model->config.navigation.recoveries) {
        char when[64];
        snprintf(when, sizeof when, "after %d %s to get clear", mission->recoveries,
                 mission->recoveries == 1 ? "try" : "tries");
        give_up(mission, when, mission->trouble);
        return;
    }
    mission->recoveries++;
    enter(mission, MISSION_PAUSING, now->time);
}

static void add_dead_end(goal_mission *mission, relief_placement at, double radius, bool closes_all) {
    mission->dead_ends[mission->dead_end_count % MAX_DEAD_ENDS] = (dead_end){{at.x, at.y, radius}, closes_all};
    mission->dead_end_count++;
}

/* The planner must learn of what it did not foresee, or it would give the same route again. */
static void handle_stall(goal_mission *mission, const situation *now) {
    const navigator_model *model = now->model;
    const relief_control_config *control = &model->config.control;
    const relief_path_pose *poses = mission->pilot.route.poses.data;
    int direction = poses[mission->pilot.index].direction;
    relief_placement centre = placement_ahead(now->motion->at, control->robot.footprint_offset);
    add_dead_end(mission, centre, model->blind_radius, false);

    twist asked = now->motion->expected;
    bool is_held = fabs(asked.speed) > BLOCKED_WHEELS * fmin(control->speed.max, 1) ||
                   fabs(asked.yaw_rate) > BLOCKED_WHEELS * model->config.rotation_speed;
    uint8_t ahead = relief_cost_straight_on(now, direction * model->body_radius);
    const char *trouble = "it finds no safe way to follow its path";
    if (is_held)
        trouble = "the robot does not move as it is told";
    else if (ahead == RELIEF_COST_LETHAL)
        trouble = "an obstacle or too steep a slope is in its way";
    else if (ahead == RELIEF_COST_UNKNOWN)
        trouble = "ground that its sensors have not seen is in its way; at the start, clear_start may be too small";
    if (is_held && asked.speed != 0) {
        double reach = control->robot.footprint[0] / 2 + 2 * DEAD_END_RADIUS;
        add_dead_end(mission, placement_ahead(centre, direction * reach), DEAD_END_RADIUS, true);
    }
    suffer_setback(mission, now, is_held ? REMEDY_BACK_OUT : REMEDY_REPLAN, trouble);
}

static double stall_time(const situation *now) {
    const relief_control_config *control = &now->model->config.control;
    double lock = atan2(control->robot.wheelbase, control->robot.turning_radius);
    double set_off = sqrt(2 * HEADWAY / control->speed.acceleration);
    return STALL_TIME + now->motion->lag + fmax(2 * lock / control->robot.steering_rate, set_off);
}

static bool has_stalled(const goal_mission *mission, const situation *now) {
    return now->time - mission->moved_at > stall_time(now);
}

static void pause_then_back_out(goal_mission *mission, const situation *now) {
    report(mission, RELIEF_NAVIGATOR_WAITING, mission->trouble);
    if (now->time - mission->phase_began < PAUSE_TIME || !relief_motion_is_at_rest(now->motion, now->time)) return;
    bool has_room = mission->may_back_out && relief_choose_way_out(now, mission->recoveries - 1, &mission->way_out);
    enter(mission, has_room ? MISSION_BACKING : MISSION_FOLLOWING, now->time);
}

static void back_out(goal_mission *mission, const situation *now, relief_navigation *out) {
    mission->state = RELIEF_NAVIGATOR_RECOVERING;
    snprintf(mission->reason, sizeof mission->reason, "it backs out to look from elsewhere, because %.200s",
             mission->trouble);
    if (has_stalled(mission, now) || relief_manoeuvre_step(&mission->way_out, now, out) == MANOEUVRE_DONE)
        enter(mission, MISSION_FOLLOWING, now->time);
}

/* ---- Following ---- */

static bool is_at_goal(const goal_mission *mission, const situation *now) {
    const relief_navigator_config *config = &now->model->config;
    relief_placement goal = mission->goals[mission->goal_index];
    double yaw_error = isnan(goal.yaw) ? 0 : fabs(remainder(now->motion->at.yaw - goal.yaw, 2 * PI));
    return distance_between(now->motion->at, goal) <= config->control.goal_tolerance &&
           yaw_error <= config->navigation.yaw_tolerance_deg * DEGREE;
}

static void arrive(goal_mission *mission) {
    if (mission->goal_index + 1 == mission->goal_count) {
        relief_mission_end(mission, RELIEF_NAVIGATOR_ARRIVED, "it is at the goal");
        return;
    }
    forget_route(mission);
    mission->goal_index++;
    mission->phase = MISSION_STARTING;
}

static void stand_without_route(goal_mission *mission, const situation *now) {
    mission->moved_at = now->time;
    report(mission, RELIEF_NAVIGATOR_PLANNING, "it looks for a path");
    if (!relief_motion_is_at_rest(now->motion, now->time)) {
        if (!mission->wants_route && !mission->awaits_route) report(mission, RELIEF_NAVIGATOR_DRIVING, "it stops");
    } else if (is_at_goal(mission, now)) {
        arrive(mission);
    } else if (relief_is_hemmed_in_by_unknown(now)) {
        forget_route(mission);
        report(mission, RELIEF_NAVIGATOR_WAITING,
               "its sensors cannot see the ground next to it. If that is clear, set clear_start to the metres around "
               "the robot that you vouch for");
    } else if (!mission->awaits_route) {
        mission->wants_route = true;
    }
}

static relief_status follow_route(goal_mission *mission, const situation *now, relief_navigation *out,
                                  relief_error *error) {
    const relief_control_config *control = &now->model->config.control;
    bool has_mover_near = relief_local_map_has_mover_near(now->map, now->model, now->predicted.at, now->time,
                                                          MOVER_WAIT_BERTHS * control->berth);
    bool is_slow = fabs(now->motion->expected.speed) < MOVING_SPEED;
    if (has_mover_near && is_slow) mission->moved_at = now->time;
    if (has_stalled(mission, now)) {
        if (is_at_goal(mission, now))
            forget_route(mission);
        else
            handle_stall(mission, now);
        return RELIEF_OK;
    }
    TRY(relief_pilot_step(&mission->pilot, now, out, error));
    if (has_mover_near && out->speed == 0 && out->yaw_rate == 0 && relief_motion_is_at_rest(now->motion, now->time))
        report(mission, RELIEF_NAVIGATOR_WAITING, "something moves across its way");
    else
        report(mission, RELIEF_NAVIGATOR_DRIVING, "it follows its path");
    if (!pilot_has_route(&mission->pilot)) forget_route(mission);
    bool is_off_route = out->control.offset > MAX_OFFSET_WIDTHS * control->robot.footprint[1] && !has_mover_near;
    if (is_off_route && !mission->awaits_route) mission->wants_route = true;
    return RELIEF_OK;
}

static void note_progress(goal_mission *mission, const situation *now) {
    const navigator_model *model = now->model;
    relief_placement at = now->motion->at;
    double turn = fabs(remainder(at.yaw - mission->moved_to.yaw, 2 * PI));
    double slowest = fmin(model->config.control.speed.reverse, model->config.rotation_speed * model->body_radius);
    if (distance_between(at, mission->moved_to) + turn * model->body_radius > fmin(HEADWAY, slowest * STALL_TIME / 4)) {
        mission->moved_to = at;
        mission->moved_at = now->time;
    }
    double distance = distance_between(at, mission->goals[mission->goal_index]);
    if (distance > mission->least_distance - NEARER) return;
    mission->least_distance = distance;
    mission->nearest_at = now->time;
    mission->gives_up_at = now->time + model->config.navigation.patience;
}

/* A long way round may lead away from the goal for as long as it takes. */
static void allow_for_detour(goal_mission *mission, const navigator_model *model) {
    const relief_path_pose *poses = mission->pilot.route.poses.data;
    double seconds = poses[route_length(&mission->pilot.route) - 1].time - poses[mission->pilot.index].time;
    double deadline = mission->nearest_at + model->config.navigation.patience + DETOUR_FACTOR * seconds;
    mission->gives_up_at = fmax(mission->gives_up_at, deadline);
}

relief_status relief_mission_step(goal_mission *mission, const situation *now, relief_navigation *out,
                                  relief_error *error) {
    if (mission->phase == MISSION_STARTING) begin_goal(mission, now->model, now->time);
    if (mission->phase == MISSION_OVER) return RELIEF_OK;
    note_progress(mission, now);
    if (pilot_has_route(&mission->pilot)) allow_for_detour(mission, now->model);
    check_patience(mission, now->time);
    if (mission->phase == MISSION_PAUSING)
        pause_then_back_out(mission, now);
    else if (mission->phase == MISSION_BACKING)
        back_out(mission, now, out);
    else if (pilot_has_route(&mission->pilot))
        return follow_route(mission, now, out, error);
    else if (mission->phase == MISSION_FOLLOWING)
        stand_without_route(mission, now);
    return RELIEF_OK;
}

/* ---- Routes ---- */

bool relief_mission_requests_route(goal_mission *mission, const situation *now, route_request *request) {
    if (mission->phase != MISSION_FOLLOWING || now->time < mission->next_review) return false;
    const route_pilot *pilot = &mission->pilot;
    if (pilot_has_route(pilot) && !mission->wants_route)
        mission->wants_route =
            relief_route_is_outdated(now->model, now->map, &pilot->route, pilot->index, now->motion->at);
    if (!mission->wants_route) return false;

    mission->wants_route = false;
    mission->awaits_route = true;
    mission->next_review = now->time + REVIEW_PERIOD;
    *request = (route_request){.serial = mission->serial,
                               .start = now->predicted,
                               .goal = mission->goals[mission->goal_index],
                               .start_roll = relief_local_map_roll(now->map, now->model, now->predicted.at),
                               .is_cramped = relief_route_is_cramped(now->model, now->map, now->predicted.at),
                               .dead_end_count = mission->dead_end_count < MAX_DEAD_ENDS ? (int)mission->dead_end_count
                                                                                         : MAX_DEAD_ENDS};
    memcpy(request->dead_ends, mission->dead_ends, sizeof request->dead_ends);
    return true;
}

/* Without a new route the old one stays. The controller follows it only as far as is safe. */
static void handle_no_route(goal_mission *mission, const situation *now, const planned_route *route) {
    mission->next_review = now->time + RETRY_PERIOD;
    if (pilot_has_route(&mission->pilot)) return;
    suffer_setback(mission, now, route->is_goal_blocked ? REMEDY_WAIT : REMEDY_BACK_OUT, route->problem.message);
}

/* Such a route would be left behind in braking, so it must be planned again from rest. */
static bool begins_with_a_stop(const planned_route *route, double speed) {
    const relief_path_pose *first = route->poses.data;
    return fabs(speed) > MOVING_SPEED && (isinf(first->curvature) || first->direction * speed < 0);
}

relief_status relief_mission_answer(goal_mission *mission, const situation *now, planned_route *route,
                                    relief_error *error) {
    if (route->serial != mission->serial) return RELIEF_OK;
    if (route->status != RELIEF_OK) return FAIL(error, route->status, "%s", route->problem.message);
    mission->awaits_route = false;
    if (route_length(route) == 0) {
        handle_no_route(mission, now, route);
    } else if (begins_with_a_stop(route, now->predicted.speed)) {
        forget_route(mission);
    } else {
        relief_pilot_take_route(&mission->pilot, route);
        mission->plans++;
        mission->has_had_route = true;
    }
    return RELIEF_OK;
}
