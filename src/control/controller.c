/* The controller's public calls, and the order of a cycle. */
#include "control/controller.h"

#include <stdlib.h>

#include "control/kernels/vehicle.h"

#define MOST_SPEED 100     /* metres a second; more is a fault of the caller's */
#define WEAKEST_BRAKE 0.1f /* metres a second squared */
#define PATIENCE 3         /* how many times dearer straying is near a mover */

relief_status relief_controller_create(const relief_control_config *config, relief_controller **controller,
                                       relief_error *error) {
    simd_choice simd;
    TRY(relief_control_check_config(config, error));
    TRY(relief_simd_choose(config->compute.simd, &simd, error));
    relief_controller *c = calloc(1, sizeof *c);
    if (!c) return OUT_OF_MEMORY(error);
    c->config = *config, c->stages = control_stages_for(simd), c->called_at = NAN;
    relief_control_pose_problem(config, &c->problem);
    relief_status status = config->compute.backend == RELIEF_BACKEND_CUDA
                               ? relief_rollouts_on_cuda(c->problem.rollouts, &c->backend, error)
                               : relief_rollouts_on_cpu(config, c->problem.rollouts, &c->backend, error);
    if (status == RELIEF_OK)
        *controller = c;
    else
        free(c);
    return status;
}

void relief_controller_destroy(relief_controller *controller) {
    if (!controller) return;
    controller->backend->destroy(controller->backend);
    relief_buffer_free(&controller->follower.poses);
    free(controller);
}

const char *relief_controller_hardware(const relief_controller *controller) { return controller->backend->hardware; }

static void mark_near(relief_controller *c) {
    c->stages->mark_near(&c->window, c->movers, c->problem.mover_count);
    c->ground_is_new = true;
}

relief_status relief_controller_set_terrain(relief_controller *controller, const relief_terrain *terrain,
                                            relief_placement at, relief_error *error) {
    terrain_window *w = &controller->window;
    TRY(relief_take_terrain(w, &controller->config, terrain, at, controller->stages->fill_window, error));
    controller->problem.ground =
        (ground_table){w->blocked, w->near, w->surface, w->grid.width, (float)(1 / w->grid.resolution)};
    mark_near(controller);
    return RELIEF_OK;
}

relief_status relief_controller_set_path(relief_controller *controller, const relief_path_pose *poses, size_t count,
                                         relief_error *error) {
    return relief_follow_path(&controller->follower, poses, count, error);
}

relief_status relief_controller_set_movers(relief_controller *controller, const relief_mover *movers, size_t count,
                                           relief_error *error) {
    controller->movers_refused = true;
    if (count > RELIEF_MAX_MOVERS)
        return REFUSE(error, "there are %zu movers, but at most %d: give the nearest", count, RELIEF_MAX_MOVERS);
    for (size_t i = 0; i < count; i++) {
        const relief_mover *m = &movers[i];
        if (!isfinite(m->time + m->x + m->y + m->radius) || !(m->radius >= 0 && hypot(m->vx, m->vy) <= MOST_SPEED))
            return REFUSE(error, "mover %zu needs a finite time, place and radius, and a speed of at most %d m/s", i,
                          MOST_SPEED);
        controller->movers[i] = *m;
    }
    bool had_any = controller->problem.mover_count > 0;
    controller->problem.mover_count = (int)count, controller->movers_refused = false;
    if (controller->window.grid.values && (had_any || count > 0)) mark_near(controller);
    return RELIEF_OK;
}

static relief_status check_state(const relief_vehicle_state *state, relief_error *error) {
    if (!isfinite(state->time + state->at.x + state->at.y + state->at.yaw))
        return REFUSE(error, "the robot's time or placement is not finite");
    if (!(fabs(state->speed) <= MOST_SPEED))
        return REFUSE(error, "the robot's speed is %g m/s, but may be at most %d", state->speed, MOST_SPEED);
    if (!(fabs(state->steering) <= 1))
        return REFUSE(error, "the robot's steering is %g, but must be in radians, from -1 to 1", state->steering);
    return RELIEF_OK;
}

static void place_robot(relief_controller *c, const relief_vehicle_state *state) {
    problem *p = &c->problem;
    const double *origin = c->window.grid.origin;
    p->start = (motion){nearby(state->at.x - origin[0]), nearby(state->at.y - origin[1]), turns_of(state->at.yaw),
                        (float)state->speed, (float)state->steering};
    stance on = stance_at(&p->ground, p->start);
    /* A robot that finds itself past the side slope's limit may go wherever it leans no further. */
    p->model.side_limit =
        max_float(sine_of_turns((float)c->config.robot.max_side_slope_deg / 360), fabsf(on.lean) + 1e-5f);

    float speed = fabsf(p->start.speed) + p->model.speed_gain, reaction = (float)c->config.robot.reaction;
    float grip = (float)c->config.robot.traction + GRAVITY * on.climb * p->route.direction;
    float braking = speed / max_float(min_float(grip, (float)c->config.speed.deceleration), WEAKEST_BRAKE);
    p->stopping_time = reaction + braking, p->stopping_distance = speed * (reaction + braking / 2) + STOP_SHORT;
}

/* The way round someone who walks keeps moving off, so with one about it is better to wait than to stray. */
static void place_movers(relief_controller *c, double time) {
    problem *p = &c->problem;
    const double *origin = c->window.grid.origin;
    float reach = p->route.speed_limit * (float)p->steps * p->model.period;
    p->offset_weight = p->weights.offset;
    for (int i = 0; i < p->mover_count; i++) {
        const relief_mover *m = &c->movers[i];
        moving_disc disc = {nearby(m->x + m->vx * (time - m->time) - origin[0]),
                            nearby(m->y + m->vy * (time - m->time) - origin[1]), (float)m->vx, (float)m->vy,
                            nearby(m->radius)};
        if (squared(disc.x - p->start.x) + squared(disc.y - p->start.y) < squared(reach))
            p->offset_weight = PATIENCE * p->weights.offset;
        p->movers[i] = disc;
    }
}

/* A path may leave a cusp at full lock, and an error made there could never be mended. So it steers before it sets off.
 */
static bool steers_first(relief_controller *c, relief_command *command) {
    const problem *p = &c->problem;
    float wanted = p->bases[PURSUING][0].steering, swing = wanted - p->start.steering;
    bool has_time = (float)c->follower.cycles++ * p->model.steering_step < 3 * p->model.lock;
    if (!has_time || fabsf(p->start.speed) >= AT_REST || fabsf(swing) < 0.2f * p->model.lock ||
        is_tight(&p->ground, p->start))
        return false;
    command->mode = RELIEF_CONTROL_DRIVING, command->steering = c->steering = wanted;
    return true;
}

/* The last choice is moved on by whole steps, and its time keeps the remainder. */
static void lay_bases(relief_controller *c, double time, bool carries_on) {
    double steps = floor((time - c->choice_time) / c->config.sampling.period + 0.5);
    carries_on &= steps >= 0 && steps < c->problem.steps;
    relief_lay_bases(&c->problem, carries_on ? &c->choice : NULL, carries_on ? (int)steps : 0);
    c->choice_time = carries_on ? c->choice_time + steps * c->config.sampling.period : time;
}

static relief_status drive(relief_controller *c, const relief_vehicle_state *state, bool had_choice,
                           relief_command *command, relief_error *error) {
    problem *p = &c->problem;
    bool carries_on = had_choice && p->route.direction == (float)c->follower.direction;
    relief_follow_route(&c->follower, &c->config, &state->at, c->window.grid.origin, &p->route);
    place_robot(c, state);
    place_movers(c, state->time);
    p->key = random_key((uint64_t)c->config.sampling.seed, c->cycles++);
    lay_bases(c, state->time, carries_on);
    if (steers_first(c, command)) return RELIEF_OK;

    const float *costs;
    TRY(c->backend->run(c->backend, p, c->ground_is_new, &costs, error));
    c->ground_is_new = false;
    c->has_choice = relief_choose_inputs(c, costs, command);
    command->mode = c->has_choice ? RELIEF_CONTROL_DRIVING : RELIEF_CONTROL_UNSAFE;
    if (!c->has_choice && fabs(state->speed) < AT_REST) command->steering = 0; /* ready to try straight on */
    c->steering = command->steering;
    return RELIEF_OK;
}

relief_status relief_control(relief_controller *controller, const relief_vehicle_state *state, relief_command *command,
                             relief_error *error) {
    relief_controller *c = controller;
    bool had_choice = c->has_choice;
    c->has_choice = false;
    /* After a pause, someone else may have steered. */
    bool has_paused = !(fabs(state->time - c->called_at) <= c->config.robot.reaction + 2 * c->config.sampling.period);
    if (has_paused && fabs(state->steering) <= 1) c->steering = state->steering;
    c->called_at = state->time;
    *command = (relief_command){.mode = RELIEF_CONTROL_IDLE, .steering = c->steering};
    TRY(check_state(state, error));
    if (c->follower.count == 0 || !c->window.grid.values || c->movers_refused) return RELIEF_OK;

    follow_phase phase = relief_follow(&c->follower, state, c->config.goal_tolerance, &command->offset);
    command->path_index = c->follower.cursor;
    if (phase == FOLLOWING) return drive(c, state, had_choice, command, error);
    if (phase == STOPPING)
        command->mode = RELIEF_CONTROL_DRIVING;
    else
        command->mode = command->offset <= c->config.goal_tolerance ? RELIEF_CONTROL_ARRIVED : RELIEF_CONTROL_MISSED;
    return RELIEF_OK;
}
