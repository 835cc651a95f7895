/* The controller's public calls, and the order of a control cycle. */
#include <stdlib.h>

#include "control/backend.h"
#include "control/cpu/stages.h"
#include "control/follower.h"
#include "control/kernels/vehicle.h"
#include "control/nominal.h"
#include "control/optimiser.h"
#include "control/settings.h"
#include "map/device.h"

#define MAX_SPEED 100         /* Metres a second. A higher speed is a fault in the caller. */
#define MAX_STEERING 1        /* Radians. A larger angle was probably given in degrees. */
#define MIN_DECELERATION 0.1f /* Metres a second squared. It keeps the stopping time finite on too steep a descent. */
#define ROLL_ALLOWANCE 1e-5f  /* Added to the sine of the present roll, so that rounding does not exceed it. */

/* The factor on the offset weight near a mover. The way round a walker keeps moving, so waiting is better. */
#define MOVER_OFFSET_FACTOR 3

/* Both are shares of the steering limit. The robot steers at rest only if its wheels are further off than the first.
 * It gives up after the time needed for the second, in case the steering has stuck. */
#define PRESTEER_MIN_ERROR 0.2f
#define PRESTEER_MAX_TRAVEL 3

#define PAUSE_PERIODS 2 /* Periods beyond the reaction time. After a longer gap, someone else may have steered. */

struct relief_controller {
    relief_control_config config;
    rollout_backend *backend;
    const control_stages *stages; /* The host fills the window from a terrain in its own memory. */
    mppi_problem problem;
    path_follower follower;
    relief_mover movers[RELIEF_MAX_MOVERS];
    bool movers_refused;
    bool terrain_changed;   /* The host has filled the tables since the back end last ran. */
    bool terrain_on_device; /* The last terrain was read there. */
    uint64_t cycles;

    mppi_optimiser optimiser;
    bool has_solution;    /* The last cycle found one, which is the next cycle's warm start. */
    double solution_time; /* Of the solution's first step. */
    double last_call_time;
    double last_steering; /* A stop keeps it. */

    terrain_window *window; /* The back end owns it. */
};

relief_status relief_controller_create(const relief_control_config *config, relief_controller **controller,
                                       relief_error *error) {
    simd_choice simd;
    TRY(relief_control_check_config(config, error));
    TRY(relief_simd_choose(config->compute.simd, &simd, error));
    relief_controller *created = calloc(1, sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    created->config = *config;
    created->stages = control_stages_for(simd);
    created->last_call_time = NAN;
    created->optimiser.config = &created->config;
    created->optimiser.problem = &created->problem;
    relief_control_init_problem(config, &created->problem);
    relief_status status = config->compute.backend == RELIEF_BACKEND_CUDA
                               ? relief_rollouts_on_cuda(created->problem.rollouts, &created->backend, error)
                               : relief_rollouts_on_cpu(config, created->problem.rollouts, &created->backend, error);
    if (status != RELIEF_OK) {
        free(created);
        return status;
    }
    created->window = created->backend->window;
    created->optimiser.cost = &created->window->grid;
    *controller = created;
    return RELIEF_OK;
}

void relief_controller_destroy(relief_controller *controller) {
    if (!controller) return;
    controller->backend->destroy(controller->backend);
    relief_buffer_free(&controller->follower.poses);
    free(controller);
}

const char *relief_controller_hardware(const relief_controller *controller) { return controller->backend->hardware; }

/* Without a terrain, it takes in only the movers. After a failure there is no terrain, so the robot stops. */
static relief_status fill_tables(relief_controller *controller, const relief_terrain *terrain, relief_error *error) {
    terrain_window *window = controller->window;
    table_job job = {.mover_count = controller->problem.mover_count};
    if (terrain) job.terrain = *terrain;
    memcpy(job.movers, controller->movers, sizeof job.movers);
    window->grid.values = NULL;
    controller->terrain_changed = !controller->terrain_on_device;
    if (controller->terrain_on_device)
        TRY(controller->backend->fill_on_device(controller->backend, &job, error));
    else
        controller->stages->fill_tables(window, &job);
    window->grid.values = window->cost;
    return RELIEF_OK;
}

static relief_status take_terrain(relief_controller *controller, const relief_terrain *terrain, bool on_device,
                                  relief_placement at, relief_error *error) {
    terrain_window *window = controller->window;
    TRY(relief_control_place_window(window, &controller->config, &terrain->cost, at, error));
    controller->terrain_on_device = on_device;
    terrain_tables *tables = &controller->problem.terrain;
    tables->blocked = window->blocked;
    tables->near = window->near;
    tables->surface = window->surface;
    tables->side = window->grid.width;
    tables->cells_per_metre = (float)(1 / window->grid.resolution);
    return fill_tables(controller, terrain, error);
}

relief_status relief_controller_set_terrain(relief_controller *controller, const relief_terrain *terrain,
                                            relief_placement at, relief_error *error) {
    return take_terrain(controller, terrain, false, at, error);
}

relief_status relief_controller_read_map(relief_controller *controller, relief_map *map, relief_placement at,
                                         relief_error *error) {
    bool on_device = controller->backend->fill_on_device && relief_map_is_on_device(map);
    relief_grid (*lend)(relief_map *, relief_layer) = on_device ? relief_map_device_layer : relief_map_layer;
    relief_terrain terrain;
    terrain.cost = lend(map, RELIEF_LAYER_COST);
    terrain.normal_x = lend(map, RELIEF_LAYER_NORMAL_X).values;
    terrain.normal_y = lend(map, RELIEF_LAYER_NORMAL_Y).values;
    controller->window->grid.values = NULL;
    TRY(relief_map_finish(map, error));
    return take_terrain(controller, &terrain, on_device, at, error);
}

relief_status relief_controller_set_path(relief_controller *controller, const relief_path_pose *poses, size_t count,
                                         relief_error *error) {
    return relief_follower_set_path(&controller->follower, poses, count, error);
}

relief_status relief_controller_set_movers(relief_controller *controller, const relief_mover *movers, size_t count,
                                           relief_error *error) {
    controller->movers_refused = true;
    if (count > RELIEF_MAX_MOVERS)
        return REFUSE(error, "there are %zu movers, but at most %d: give the nearest", count, RELIEF_MAX_MOVERS);
    for (size_t i = 0; i < count; i++) {
        const relief_mover *mover = &movers[i];
        if (!isfinite(mover->time + mover->x + mover->y + mover->radius) ||
            !(mover->radius >= 0 && hypot(mover->vx, mover->vy) <= MAX_SPEED))
            return REFUSE(error, "mover %zu needs a finite time, place and radius, and a speed of at most %d m/s", i,
                          MAX_SPEED);
        controller->movers[i] = *mover;
    }
    bool had_movers = controller->problem.mover_count > 0;
    controller->problem.mover_count = (int)count;
    controller->movers_refused = false;
    if (controller->window->grid.values && (had_movers || count > 0)) return fill_tables(controller, NULL, error);
    return RELIEF_OK;
}

static relief_status check_state(const relief_vehicle_state *state, relief_error *error) {
    if (!isfinite(state->time + state->at.x + state->at.y + state->at.yaw))
        return REFUSE(error, "the robot's time or placement is not finite");
    if (!(fabs(state->speed) <= MAX_SPEED))
        return REFUSE(error, "the robot's speed is %g m/s, but may be at most %d", state->speed, MAX_SPEED);
    if (!(fabs(state->steering) <= MAX_STEERING))
        return REFUSE(error, "the robot's steering is %g, but must be in radians, from %d to %d", state->steering,
                      -MAX_STEERING, MAX_STEERING);
    return RELIEF_OK;
}

/* Sets the problem's initial state, and the limits that depend on it. */
static void set_initial_state(relief_controller *controller, const relief_vehicle_state *state) {
    const relief_control_config *config = &controller->config;
    mppi_problem *p = &controller->problem;
    const double *origin = controller->window->grid.origin;
    p->start = (bicycle_state){bounded_distance(state->at.x - origin[0]), bounded_distance(state->at.y - origin[1]),
                               yaw_to_turns(state->at.yaw), (float)state->speed, (float)state->steering};
    attitude tilt = attitude_at(&p->terrain, p->start);
    /* A robot that is already past its limit of side slope may go wherever it rolls no further. */
    float limit_sine = sine_of_turns((float)config->robot.max_side_slope_deg / 360);
    p->model.max_roll_sine = max_float(limit_sine, fabsf(tilt.roll_sine) + ROLL_ALLOWANCE);

    float speed = fabsf(p->start.speed) + p->model.max_speed_gain;
    float reaction = (float)config->robot.reaction;
    float traction = (float)config->robot.traction + GRAVITY * tilt.pitch_sine * p->reference.direction;
    float braking_time = speed / max_float(min_float(traction, (float)config->speed.deceleration), MIN_DECELERATION);
    p->stopping_time = reaction + braking_time;
    p->stopping_distance = speed * (reaction + braking_time / 2) + STOP_CLEARANCE;
}

/* Extrapolates the movers to the present. */
static void predict_movers(relief_controller *controller, double time) {
    mppi_problem *p = &controller->problem;
    const double *origin = controller->window->grid.origin;
    float horizon_distance = p->reference.speed_limit * (float)p->steps * p->model.period;
    p->offset_weight = p->weights.offset;
    for (int i = 0; i < p->mover_count; i++) {
        const relief_mover *mover = &controller->movers[i];
        double age = time - mover->time;
        moving_disc disc = {bounded_distance(mover->x + mover->vx * age - origin[0]),
                            bounded_distance(mover->y + mover->vy * age - origin[1]), (float)mover->vx,
                            (float)mover->vy, bounded_distance(mover->radius)};
        if (squared(disc.x - p->start.x) + squared(disc.y - p->start.y) < squared(horizon_distance))
            p->offset_weight = MOVER_OFFSET_FACTOR * p->weights.offset;
        p->movers[i] = disc;
    }
}

/* A path may leave a cusp at full steering, and an error made there can never be corrected. So the robot turns its
 * wheels before it sets off. */
static bool needs_presteering(const relief_controller *controller) {
    const mppi_problem *p = &controller->problem;
    float error = p->nominal[NOMINAL_PURSUIT][0].steering - p->start.steering;
    float travel_so_far = (float)controller->follower.section_cycles * p->model.max_steering_change;
    if (travel_so_far >= PRESTEER_MAX_TRAVEL * p->model.max_steering) return false;
    if (fabsf(p->start.speed) >= REST_SPEED || fabsf(error) < PRESTEER_MIN_ERROR * p->model.max_steering) return false;
    return !is_in_tight_spot(&p->terrain, p->start);
}

/* The last solution is shifted by whole steps, and its time keeps the remainder. */
static void update_nominal_sequences(relief_controller *controller, double time, bool can_warm_start) {
    double period = controller->config.sampling.period;
    double age = floor((time - controller->solution_time) / period + 0.5);
    if (can_warm_start && age >= 0 && age < controller->problem.steps) {
        relief_nominal_update(&controller->problem, &controller->optimiser.solution, (int)age);
        controller->solution_time += age * period;
    } else {
        relief_nominal_update(&controller->problem, NULL, 0);
        controller->solution_time = time;
    }
}

static relief_status run_mppi(relief_controller *controller, const relief_vehicle_state *state, bool had_solution,
                              relief_command *command, relief_error *error) {
    mppi_problem *p = &controller->problem;
    path_follower *follower = &controller->follower;
    bool can_warm_start = had_solution && p->reference.direction == (float)follower->direction;
    relief_follower_sample(follower, &controller->config, &state->at, controller->window->grid.origin, &p->reference);
    set_initial_state(controller, state);
    predict_movers(controller, state->time);
    p->noise_key = random_key((uint64_t)controller->config.sampling.seed, controller->cycles);
    controller->cycles++;
    update_nominal_sequences(controller, state->time, can_warm_start);

    bool presteers = needs_presteering(controller);
    follower->section_cycles++;
    if (presteers) {
        command->mode = RELIEF_CONTROL_DRIVING;
        command->steering = p->nominal[NOMINAL_PURSUIT][0].steering;
    } else {
        const float *costs;
        TRY(controller->backend->run(controller->backend, p, controller->terrain_changed, &costs, error));
        controller->terrain_changed = false;
        controller->has_solution = relief_optimiser_solve(&controller->optimiser, costs, command);
        command->mode = controller->has_solution ? RELIEF_CONTROL_DRIVING : RELIEF_CONTROL_UNSAFE;
        /* A robot that is stuck centres its wheels, so that the next cycle can try driving straight on. */
        if (!controller->has_solution && fabs(state->speed) < REST_SPEED) command->steering = 0;
    }
    controller->last_steering = command->steering;
    return RELIEF_OK;
}

relief_status relief_control(relief_controller *controller, const relief_vehicle_state *state, relief_command *command,
                             relief_error *error) {
    const relief_control_config *config = &controller->config;
    bool had_solution = controller->has_solution;
    controller->has_solution = false;
    double max_gap = config->robot.reaction + PAUSE_PERIODS * config->sampling.period;
    bool has_paused = !(fabs(state->time - controller->last_call_time) <= max_gap);
    if (has_paused && fabs(state->steering) <= MAX_STEERING) controller->last_steering = state->steering;
    controller->last_call_time = state->time;
    *command = (relief_command){.mode = RELIEF_CONTROL_IDLE, .steering = controller->last_steering};
    TRY(check_state(state, error));
    if (controller->follower.count == 0 || !controller->window->grid.values || controller->movers_refused)
        return RELIEF_OK;

    follower_phase phase =
        relief_follower_update(&controller->follower, state, config->goal_tolerance, &command->offset);
    command->path_index = controller->follower.current;
    if (phase == FOLLOWER_DRIVING) return run_mppi(controller, state, had_solution, command, error);
    if (phase == FOLLOWER_STOPPING)
        command->mode = RELIEF_CONTROL_DRIVING;
    else
        command->mode = command->offset <= config->goal_tolerance ? RELIEF_CONTROL_ARRIVED : RELIEF_CONTROL_MISSED;
    return RELIEF_OK;
}
