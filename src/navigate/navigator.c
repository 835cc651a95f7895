/* The navigator's public calls, and what each thread does under its lock. */
#include <stdlib.h>

#include "navigate/mission.h"
#include "navigate/plan_worker.h"
#include "navigate/watchdog.h"

#define MAX_COORDINATE 1e9 /* Metres. No frame on Earth reaches this far. */

struct relief_navigator {
    navigator_model model;
    plan_worker worker;

    /* Only the mapper's thread uses these. */
    relief_map *map;
    relief_survey *survey;
    mover_finder movers;
    disc vouched;
    bool has_had_frame;
    local_map *spare;

    pthread_mutex_t lock; /* For all that follows. */
    local_map *local;     /* The mapper's thread, which alone changes it, may read it without the lock. */
    bool is_map_new;      /* The controller has not had it yet. */
    double frame_time;
    input_watchdog watchdog;
    robot_motion motion;
    goal_mission mission;
    relief_navigation last;

    local_map maps[2];
};

const char *relief_navigator_state_name(relief_navigator_state state) {
    static const char *const names[] = {"idle",       "planning", "driving", "waiting",
                                        "recovering", "halted",   "arrived", "failed"};
    return (unsigned)state < LENGTH(names) ? names[state] : "unknown";
}

static relief_status create_parts(relief_navigator *navigator, relief_error *error) {
    size_t side = (size_t)relief_map_describe(navigator->map).cells;
    TRY(relief_plan_worker_start(&navigator->worker, &navigator->model, error));
    TRY(relief_controller_create(&navigator->model.config.control, &navigator->mission.pilot.controller, error));
    for (int i = 0; i < LENGTH(navigator->maps); i++)
        TRY(relief_local_map_create(&navigator->maps[i], side * side, error));
    return relief_movers_create(&navigator->movers, side * side, error);
}

relief_status relief_navigator_create(const relief_navigator_config *config, relief_map *map, relief_survey *survey,
                                      relief_navigator **navigator, relief_error *error) {
    *navigator = NULL;
    TRY(relief_navigator_check_config(config, error));
    if (!map) return REFUSE(error, "a navigator needs a mapper");
    relief_navigator *created = calloc(1, sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    pthread_mutex_init(&created->lock, NULL);
    created->model = relief_navigator_model(config);
    created->map = map;
    created->survey = survey;
    created->local = &created->maps[0];
    created->spare = &created->maps[1];
    created->frame_time = NAN;
    relief_watchdog_reset(&created->watchdog);
    relief_motion_reset(&created->motion, &created->model);
    relief_mission_end(&created->mission, RELIEF_NAVIGATOR_IDLE, "it has no goal");
    relief_status status = create_parts(created, error);
    if (status == RELIEF_OK)
        *navigator = created;
    else
        relief_navigator_destroy(created);
    return status;
}

void relief_navigator_destroy(relief_navigator *navigator) {
    if (!navigator) return;
    relief_plan_worker_stop(&navigator->worker);
    relief_controller_destroy(navigator->mission.pilot.controller);
    relief_buffer_free(&navigator->mission.pilot.route.poses);
    relief_movers_free(&navigator->movers);
    for (int i = 0; i < LENGTH(navigator->maps); i++)
        relief_local_map_free(&navigator->maps[i]);
    pthread_mutex_destroy(&navigator->lock);
    free(navigator);
}

/* ---- Input ---- */

static relief_status flatten_pose(const relief_pose *pose, relief_placement *at, relief_error *error) {
    const double *q = pose->orientation;
    double norm = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    if (!isfinite(pose->time) || !(fabs(pose->position[0]) + fabs(pose->position[1]) < MAX_COORDINATE))
        return REFUSE(error, "the pose needs a finite time, and a position within %g m", MAX_COORDINATE);
    if (!(fabs(norm - 1) < 0.1)) return REFUSE(error, "the pose's orientation is not a unit quaternion");
    double yaw = atan2(2 * (q[3] * q[2] + q[0] * q[1]), q[3] * q[3] + q[0] * q[0] - q[1] * q[1] - q[2] * q[2]);
    *at = (relief_placement){pose->position[0], pose->position[1], yaw};
    return RELIEF_OK;
}

static situation situation_now(const relief_navigator *navigator) {
    double time = navigator->watchdog.time;
    return (situation){&navigator->model, navigator->local, &navigator->motion, time,
                       relief_motion_predict(&navigator->motion, time)};
}

/* Makes the spare map the current one. Returns whether the worker's request should be answered on it. */
static bool publish_map(relief_navigator *navigator, const relief_frame *frame, const relief_frame_report *report) {
    local_map *published = navigator->spare;
    navigator->spare = navigator->local;
    navigator->local = published;
    navigator->is_map_new = true;
    navigator->frame_time = frame->pose.time;
    relief_watchdog_note_frame(&navigator->watchdog, frame->sensor, frame->pose.time, report->used > 0);
    goal_mission *mission = &navigator->mission;
    if (report->window_dropped && mission->phase != MISSION_OVER)
        relief_mission_end(mission, RELIEF_NAVIGATOR_FAILED,
                           "the odometry jumped, so it no longer knows where the goal is");
    if (mission->phase != MISSION_FOLLOWING || relief_plan_worker_stage(&navigator->worker) != PLAN_IDLE) return false;
    situation now = situation_now(navigator);
    return relief_mission_requests_route(mission, &now, &navigator->worker.request);
}

relief_status relief_navigator_add_frame(relief_navigator *navigator, const relief_frame *frame, relief_error *error) {
    if (frame->sensor < 0 || frame->sensor >= RELIEF_MAX_SENSORS)
        return REFUSE(error, "there is no sensor %d", frame->sensor);
    relief_placement at;
    relief_pose base = relief_frame_base_pose(frame);
    TRY(flatten_pose(&base, &at, error));
    relief_frame_report report;
    TRY(relief_map_report(navigator->map, &report, error));
    /* After a jump, the place that the operator vouched for is somewhere else. */
    if (!navigator->has_had_frame)
        navigator->vouched = (disc){at.x, at.y, navigator->model.config.clear_start};
    else if (report.window_dropped)
        navigator->vouched.radius = 0;
    navigator->has_had_frame = true;
    TRY(relief_local_map_copy(navigator->spare, navigator->map, &navigator->movers, navigator->vouched,
                              frame->pose.time, at, error));

    pthread_mutex_lock(&navigator->lock);
    bool wants_route = publish_map(navigator, frame, &report);
    pthread_mutex_unlock(&navigator->lock);
    if (wants_route) relief_plan_worker_submit(&navigator->worker, navigator->local, navigator->survey);
    return RELIEF_OK;
}

relief_status relief_navigator_add_odometry(relief_navigator *navigator, const relief_pose *pose, relief_error *error) {
    relief_placement at;
    TRY(flatten_pose(pose, &at, error));
    pthread_mutex_lock(&navigator->lock);
    /* One stamp far in the future must not shut out every pose that follows. */
    if (navigator->motion.time > navigator->watchdog.time + navigator->model.config.navigation.odometry_timeout)
        navigator->motion.time = NAN;
    relief_motion_add_pose(&navigator->motion, pose->time, at);
    pthread_mutex_unlock(&navigator->lock);
    return RELIEF_OK;
}

static relief_status check_goals(const relief_placement *goals, size_t count, relief_error *error) {
    if (count < 1 || count > RELIEF_MAX_GOALS)
        return REFUSE(error, "there are %zu goals, but must be from 1 to %d", count, RELIEF_MAX_GOALS);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(goals[i].x) + fabs(goals[i].y) < MAX_COORDINATE) || isinf(goals[i].yaw))
            return REFUSE(error, "goal %zu needs a place within %g m, and a yaw that is finite or NaN", i,
                          MAX_COORDINATE);
    return RELIEF_OK;
}

relief_status relief_navigator_set_goals(relief_navigator *navigator, const relief_placement *goals, size_t count,
                                         relief_error *error) {
    relief_error problem;
    relief_status status = check_goals(goals, count, &problem);
    pthread_mutex_lock(&navigator->lock);
    if (status == RELIEF_OK)
        relief_mission_start(&navigator->mission, goals, count);
    else
        relief_mission_end(&navigator->mission, RELIEF_NAVIGATOR_FAILED, problem.message);
    pthread_mutex_unlock(&navigator->lock);
    return status == RELIEF_OK ? RELIEF_OK : FAIL(error, status, "%s", problem.message);
}

void relief_navigator_cancel(relief_navigator *navigator) {
    pthread_mutex_lock(&navigator->lock);
    if (navigator->mission.phase != MISSION_OVER)
        relief_mission_end(&navigator->mission, RELIEF_NAVIGATOR_IDLE, "the goal was cancelled");
    pthread_mutex_unlock(&navigator->lock);
}

/* ---- Commands ---- */

/* Stamps on the old clock mean nothing on the new one, and a simulator that starts again has moved the robot. */
static void restart_clock(relief_navigator *navigator) {
    relief_watchdog_reset(&navigator->watchdog);
    relief_motion_reset(&navigator->motion, &navigator->model);
    if (navigator->mission.phase != MISSION_OVER)
        relief_mission_end(&navigator->mission, RELIEF_NAVIGATOR_FAILED, "the clock went back");
}

static relief_status drive(relief_navigator *navigator, relief_navigation *out, relief_error *error) {
    goal_mission *mission = &navigator->mission;
    situation now = situation_now(navigator);
    if (relief_plan_worker_stage(&navigator->worker) == PLAN_DONE) {
        relief_status status = relief_mission_answer(mission, &now, &navigator->worker.route, error);
        relief_plan_worker_release(&navigator->worker);
        TRY(status);
    }
    if (navigator->is_map_new && pilot_has_route(&mission->pilot)) {
        const local_map *local = navigator->local;
        TRY(relief_controller_set_terrain(mission->pilot.controller, &local->terrain, navigator->motion.at, error));
        TRY(relief_controller_set_movers(mission->pilot.controller, local->movers, local->mover_count, error));
        navigator->is_map_new = false;
    }
    return relief_mission_step(mission, &now, out, error);
}

/* `out` starts as a stop. */
static relief_status decide(relief_navigator *navigator, double time, relief_navigation *out, relief_error *problem) {
    if (!isfinite(time)) return REFUSE(problem, "the time is not finite");
    input_watchdog *watchdog = &navigator->watchdog;
    goal_mission *mission = &navigator->mission;
    if (time < watchdog->time - navigator->model.config.navigation.odometry_timeout) restart_clock(navigator);
    relief_watchdog_note_command(watchdog, time);
    if (relief_watchdog_check(watchdog, &navigator->model, navigator->motion.time, problem) != RELIEF_OK) {
        relief_mission_halt(mission, &navigator->model, watchdog->time, problem->message);
    } else if (!watchdog->repeats) {
        TRY(drive(navigator, out, problem));
    } else if (mission->state == navigator->last.state) {
        *out = navigator->last;
    }
    if (watchdog->repeats) return RELIEF_OK;
    relief_motion_add_command(&navigator->motion, time, (twist){out->speed, out->yaw_rate}, out->steering);
    if (out->speed != 0) out->yaw_rate /= navigator->motion.turn_gain;
    return RELIEF_OK;
}

static void describe(const relief_navigator *navigator, relief_navigation *out) {
    const goal_mission *mission = &navigator->mission;
    const route_pilot *pilot = &mission->pilot;
    const relief_path_pose *poses = pilot->route.poses.data;
    out->state = mission->state;
    memcpy(out->reason, mission->reason, sizeof out->reason);
    out->goal_index = mission->goal_index;
    out->goal_count = mission->goal_count;
    out->remaining = 0;
    if (pilot_has_route(pilot))
        out->remaining = poses[route_length(&pilot->route) - 1].distance - poses[pilot->index].distance;
    out->lag = navigator->motion.lag;
    out->frame_time = navigator->frame_time;
    out->plans = mission->plans;
    out->mover_count = navigator->local->mover_count;
    memcpy(out->movers, navigator->local->movers, sizeof out->movers);
}

relief_status relief_navigate(relief_navigator *navigator, double time, relief_navigation *navigation,
                              relief_error *error) {
    pthread_mutex_lock(&navigator->lock);
    const relief_navigation stop = {.steering = navigator->motion.steering, .control.mode = RELIEF_CONTROL_IDLE};
    *navigation = stop;
    relief_error problem;
    relief_status status = decide(navigator, time, navigation, &problem);
    if (status != RELIEF_OK) {
        *navigation = stop;
        relief_mission_end(&navigator->mission, RELIEF_NAVIGATOR_FAILED, problem.message);
    }
    describe(navigator, navigation);
    navigator->last = *navigation;
    pthread_mutex_unlock(&navigator->lock);
    return status == RELIEF_OK ? RELIEF_OK : FAIL(error, status, "%s", problem.message);
}

size_t relief_navigator_path(relief_navigator *navigator, relief_path_pose *poses, size_t room) {
    pthread_mutex_lock(&navigator->lock);
    const planned_route *route = &navigator->mission.pilot.route;
    size_t count = route_length(route);
    if (count && room) memcpy(poses, route->poses.data, (count < room ? count : room) * sizeof *poses);
    pthread_mutex_unlock(&navigator->lock);
    return count;
}
