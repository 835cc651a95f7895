/* The sequences of inputs that the families of rollouts add their noise to. */
#include "control/controller.h"
#include "control/kernels/route.h"
#include "control/kernels/vehicle.h"

enum { PURSUERS = PASSING_RIGHT + 1 };

typedef struct pursuer {
    motion m;
    float progress;
} pursuer;

/* One step of pure pursuit, of a line `aside` metres to the left of the route. */
PORTABLE drive_input pursue(const problem *p, pursuer *who, float aside) {
    const vehicle_model *model = &p->model;
    const route_table *route = &p->route;
    motion m = who->m;
    stance on = stance_at(&p->ground, m);
    route_fix fix = fix_on(route, m.x, m.y, who->progress);

    /* Looking as far ahead as it travels while steering to full lock keeps it from weaving. */
    float to_lock = model->lock / model->steering_step * model->period * fabsf(m.speed);
    float ahead = fix.progress + 0.7f / model->per_wheelbase + to_lock + fabsf(fix.offset - aside);
    int i = route_index(route, ahead);
    float beyond = ahead - (float)i * route->spacing;
    float dx = route->x[i] + beyond * route->along_x[i] - aside * route->along_y[i] - m.x;
    float dy = route->y[i] + beyond * route->along_y[i] + aside * route->along_x[i] - m.y;
    float curvature = 2 * (dy * on.ahead_x - dx * on.ahead_y) / (dx * dx + dy * dy + 1e-6f);

    float speed = fix_on(route, m.x, m.y, fix.progress + route->spacing).speed;
    drive_input input = {min_float(speed, speed_on_grade(model, on.grade)),
                         clamp_float(curvature / model->per_wheelbase, -model->lock, model->lock)};
    who->m = advanced(model, m, on, route->direction * input.speed, input.steering);
    who->progress = fix.progress + fabsf(who->m.speed) * model->period;
    return input;
}

void relief_lay_bases(problem *p, const input_sequence *last, int shift) {
    /* Each cycle tries another way of passing: how wide, and from which step to which. */
    uint64_t key = random_key(p->key, 0);
    float aside = p->model.half_width * random_within(key, 0, 1, 6);
    int pull_out = (int)((float)p->steps * max_float(random_within(key, 1, -0.4f, 0.4f), 0));
    int pull_in = pull_out + (int)((float)p->steps * random_within(key, 2, 0.4f, 1));

    pursuer pursuers[PURSUERS] = {{p->start, 0}, {p->start, 0}, {p->start, 0}};
    for (int step = 0; step < p->steps; step++) {
        float out = step >= pull_out && step < pull_in ? aside : 0;
        const float asides[PURSUERS] = {[PASSING_LEFT] = out, [PASSING_RIGHT] = -out};
        for (int f = 0; f < PURSUERS; f++)
            p->bases[f][step] = pursue(p, &pursuers[f], asides[f]);
        drive_input carried = last ? last->at[min_int(step + shift, p->steps - 1)] : p->bases[PURSUING][step];
        p->bases[CARRYING_ON][step] = carried;
        p->bases[BRAKING][step] = (drive_input){0, carried.steering};
    }
}
