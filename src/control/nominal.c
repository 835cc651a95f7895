/* Makes the nominal control sequences: three by pure pursuit, the last solution, and a stop. */
#include "control/nominal.h"

#include "control/kernels/reference.h"
#include "control/kernels/vehicle.h"

enum { PURSUIT_COUNT = NOMINAL_PASS_RIGHT + 1 };

#define MIN_LOOKAHEAD 0.7f         /* Wheelbases. With less, pure pursuit oscillates even at low speed. */
#define MIN_DISTANCE_SQUARED 1e-6f /* Avoids a division by 0 when the robot stands on its lookahead point. */

/* Each cycle draws another overtaking manoeuvre from these ranges, so that one fits within a few cycles. */
#define MIN_PASS_OFFSET 1 /* Half widths of the robot, to the side of the path. */
#define MAX_PASS_OFFSET 6
#define MAX_PASS_DELAY 0.4f    /* Horizons. Half of all manoeuvres start at once. */
#define MIN_PASS_DURATION 0.4f /* Horizons. */

typedef struct pursuit_state {
    bicycle_state state;
    float progress;
} pursuit_state;

/* One step of pure pursuit along a line that lies `offset` metres to the left of the path. */
PORTABLE control_input pure_pursuit_step(const mppi_problem *p, pursuit_state *pursuit, float offset) {
    const vehicle_model *model = &p->model;
    const reference_path *path = &p->reference;
    bicycle_state state = pursuit->state;
    attitude tilt = attitude_at(&p->terrain, state);
    path_projection nearest = project_on_path(path, state.x, state.y, pursuit->progress);

    /* The lookahead includes the distance driven while steering to the limit. That keeps the robot from weaving. */
    float steering_distance = model->max_steering / model->max_steering_change * model->period * fabsf(state.speed);
    float target_progress = nearest.progress + MIN_LOOKAHEAD / model->inverse_wheelbase + steering_distance +
                            fabsf(nearest.offset - offset);
    int i = reference_index(path, target_progress);
    float beyond_point = target_progress - (float)i * path->spacing;
    float dx = path->x[i] + beyond_point * path->tangent_x[i] - offset * path->tangent_y[i] - state.x;
    float dy = path->y[i] + beyond_point * path->tangent_y[i] + offset * path->tangent_x[i] - state.y;
    float curvature = 2 * (dy * tilt.cos_yaw - dx * tilt.sin_yaw) / (dx * dx + dy * dy + MIN_DISTANCE_SQUARED);

    float path_speed = project_on_path(path, state.x, state.y, nearest.progress + path->spacing).speed;
    control_input input = {
        min_float(path_speed, speed_for_roughness(model, tilt.roughness)),
        clamp_float(curvature / model->inverse_wheelbase, -model->max_steering, model->max_steering)};
    pursuit->state = step_bicycle(model, state, tilt, path->direction * input.speed, input.steering);
    pursuit->progress = nearest.progress + fabsf(pursuit->state.speed) * model->period;
    return input;
}

void relief_nominal_update(mppi_problem *p, const control_sequence *previous, int age) {
    uint64_t key = random_key(p->noise_key, 0);
    float pass_offset = p->model.half_width * random_within(key, 0, MIN_PASS_OFFSET, MAX_PASS_OFFSET);
    int pass_start = (int)((float)p->steps * max_float(random_within(key, 1, -MAX_PASS_DELAY, MAX_PASS_DELAY), 0));
    int pass_end = pass_start + (int)((float)p->steps * random_within(key, 2, MIN_PASS_DURATION, 1));

    pursuit_state pursuits[PURSUIT_COUNT] = {{p->start, 0}, {p->start, 0}, {p->start, 0}};
    for (int step = 0; step < p->steps; step++) {
        float offset = step >= pass_start && step < pass_end ? pass_offset : 0;
        const float offsets[PURSUIT_COUNT] = {[NOMINAL_PASS_LEFT] = offset, [NOMINAL_PASS_RIGHT] = -offset};
        for (int kind = 0; kind < PURSUIT_COUNT; kind++)
            p->nominal[kind][step] = pure_pursuit_step(p, &pursuits[kind], offsets[kind]);
        control_input warm_start = p->nominal[NOMINAL_PURSUIT][step];
        if (previous) warm_start = previous->steps[min_int(step + age, p->steps - 1)];
        p->nominal[NOMINAL_WARM_START][step] = warm_start;
        p->nominal[NOMINAL_BRAKE][step] = (control_input){0, warm_start.steering};
    }
}
