/* The rollout, for every back end. LANES rollouts of one group go side by side: a group's worth in a CPU's vectors,
 * and one in a GPU's thread. The file that includes this sets LANES. */
#ifndef RELIEF_CONTROL_ROLLOUT_H
#define RELIEF_CONTROL_ROLLOUT_H

#include "control/kernels/route.h"
#include "control/kernels/vehicle.h"

#define EACH_LANE(i) VECTORISED for (int i = 0; i < LANES; i++)

/* Hazards are looked for at every step. The route and the movers change slowly, and are judged once a leg. */
enum { LEG_STEPS = 4 };

/* In units of the pace's weight. */
#define CRASH_COST 20.0f
#define BLIND_COST 1.0f /* of top speed on unknown ground, so that it comes to the edge of what it knows slowly */
#define SPEEDING_COST 3.0f
#define MOVER_COST 8.0f

#define FINISH_CARE 3.0f /* how much dearer straying becomes by the end of a stretch */
#define MOVER_LEAD 1.5f  /* seconds */
#define SLOW 0.4f        /* metres a second, under which errors of pace no longer grow as shares */

typedef struct lanes {
    float x[LANES], y[LANES], turns[LANES], speed[LANES], steering[LANES];
    float speed_noise[2][LANES], steering_noise[2][LANES]; /* at the knots before and after */
    float ahead_x[LANES], ahead_y[LANES];                  /* at the end of the leg */
    float travelled[LANES], progress[LANES], cost[LANES];
    float grace[LANES];   /* how far it may travel to leave a tight spot that it began in */
    float crashed[LANES]; /* 0 or 1 */
} lanes;

PORTABLE motion motion_in(const lanes *l, int i) {
    motion m = {l->x[i], l->y[i], l->turns[i], l->speed[i], l->steering[i]};
    return m;
}

PORTABLE void store_motion(lanes *l, int i, motion m) {
    l->x[i] = m.x, l->y[i] = m.y, l->turns[i] = m.turns, l->speed[i] = m.speed, l->steering[i] = m.steering;
}

PORTABLE void draw_knot(const problem *p, lanes *l, int i, int rollout, int knot) {
    drive_input noise = noise_at(p, rollout, knot);
    l->speed_noise[0][i] = l->speed_noise[1][i], l->speed_noise[1][i] = noise.speed;
    l->steering_noise[0][i] = l->steering_noise[1][i], l->steering_noise[1][i] = noise.steering;
}

PORTABLE float between_knots(float before, float after, float share) { return before + share * (after - before); }

PORTABLE drive_input within_limits(const problem *p, float speed, float steering) {
    drive_input input = {clamp_float(speed, 0, p->route.speed_limit),
                         clamp_float(steering, -p->model.lock, p->model.lock)};
    return input;
}

/* A hazard that is too near to stop for makes a rollout unsafe. Further on, a crash is dear for all the time that is
 * left, and unknown ground, which may yet be seen, only asks for care when it is close. */
PORTABLE float hazard_cost(const problem *p, lanes *l, int i, motion m, stance on) {
    int cell = cell_under(&p->ground, m.x, m.y);
    uint32_t heading = heading_bit(m.turns);
    bool blocked = (p->ground.blocked[cell] & heading) != 0, near = (p->ground.near[cell] & heading) != 0;
    float tipping = tipping_of(&p->model, m, on);
    l->grace[i] = blend(blocked, l->grace[i], -1);
    bool hits = blocked & (l->travelled[i] > l->grace[i]), tips = tipping > 1;
    l->crashed[i] = blend((hits & near) | tips, 1, l->crashed[i]);

    float blindness = BLIND_COST * p->weights.pace * max_float(1 - l->travelled[i] * (1 / p->sight), 0);
    float care = blend(blocked, blindness, 0) + blend(near, p->weights.near, 0);
    float cost = l->crashed[i] * (CRASH_COST * p->weights.pace) + p->weights.tilt * squared(squared(tipping)) +
                 (care + p->weights.terrain * on.grade) * squared(m.speed * (1 / p->model.top_speed));
    /* In a tight spot any turn may swing an end into something. */
    cost += blend(blocked & !hits, p->weights.pace * (1 / p->model.lock) * fabsf(m.steering), 0);
    return blend((hits | tips) & (l->travelled[i] < p->stopping_distance), INFINITY, cost);
}

PORTABLE void take_step(const problem *p, lanes *l, int i, drive_input base, float share) {
    const vehicle_model *model = &p->model;
    motion m = motion_in(l, i);
    stance on = stance_at(&p->ground, m);
    drive_input input =
        within_limits(p, base.speed + between_knots(l->speed_noise[0][i], l->speed_noise[1][i], share),
                      base.steering + between_knots(l->steering_noise[0][i], l->steering_noise[1][i], share));
    motion next = advanced(model, m, on, p->route.direction * input.speed, input.steering);
    float effort = squared((next.steering - m.steering) * (1 / model->steering_step)) +
                   squared((next.speed - m.speed) * (1 / model->speed_loss));
    l->cost[i] += hazard_cost(p, l, i, m, on) + p->weights.effort * effort;
    l->travelled[i] += fabsf(next.speed) * model->period;
    l->progress[i] += p->route.direction * next.speed * model->period;
    store_motion(l, i, next);
}

/* 1 at the robot's width. It is steep close to the route and gentle far off, so a detour can be worth its price. */
PORTABLE float straying(const vehicle_model *model, float metres) {
    float widths = fabsf(metres) * (0.5f / model->half_width);
    return 1.125f * widths * widths / (0.02f + widths * (0.48f + widths)) + 0.25f * widths;
}

PORTABLE void judge_route(const problem *p, lanes *l, int i) {
    motion m = motion_in(l, i);
    stance on = stance_at(&p->ground, m);
    route_fix fix = fix_on(&p->route, m.x, m.y, l->progress[i]);
    float aligned = p->route.direction * (on.ahead_x * fix.along_x + on.ahead_y * fix.along_y);
    float wanted = min_float(fix.speed, speed_on_grade(&p->model, on.grade)), speed = p->route.direction * m.speed;
    float pace = max_float(wanted - speed * aligned, 0) + SPEEDING_COST * max_float(speed - wanted, 0);
    float astray = straying(&p->model, fix.offset) + straying(&p->model, max_float(fix.progress - p->route.length, 0)) +
                   2 * (1 - aligned);
    float finishing = clamp_float(1 - (p->route.length - fix.progress) * (1 / p->route.finish), 0, 1);
    float askew = fabsf(on.ahead_x * fix.along_y - on.ahead_y * fix.along_x);
    astray += FINISH_CARE * finishing * (astray + 2 * finishing * askew);
    l->cost[i] += LEG_STEPS * (p->weights.pace * pace / max_float(wanted, SLOW) + p->offset_weight * astray);
    l->progress[i] = fix.progress, l->ahead_x[i] = on.ahead_x, l->ahead_y[i] = on.ahead_y;
}

PORTABLE float gap_to(const vehicle_model *model, float ahead, float left, float radius) {
    return sqrtf(squared(max_float(fabsf(ahead) - model->half_length, 0)) +
                 squared(max_float(fabsf(left) - model->half_width, 0))) -
           radius;
}

/* The berth is kept from the stretch that a mover is about to cover, so the robot would sooner pass behind it. */
PORTABLE void judge_mover(const problem *p, lanes *l, int i, moving_disc mover, float time) {
    float c = l->ahead_x[i], s = l->ahead_y[i];
    float dx = mover.x + mover.vx * time - l->x[i], dy = mover.y + mover.vy * time - l->y[i];
    float ahead = dx * c + dy * s, left = dy * c - dx * s;
    float per_speed2 = 1 / (squared(mover.vx) + squared(mover.vy) + 1e-6f);
    float closest = clamp_float(-(dx * mover.vx + dy * mover.vy) * per_speed2, 0, MOVER_LEAD);
    float gap = gap_to(&p->model, ahead, left, mover.radius);
    float soon = gap_to(&p->model, ahead + closest * (mover.vx * c + mover.vy * s),
                        left + closest * (mover.vy * c - mover.vx * s), mover.radius);
    float crowding = squared(max_float(1 - min_float(gap, soon) * (1 / p->mover_berth), 0));
    float cost = LEG_STEPS * p->weights.pace * (MOVER_COST * crowding + blend(gap < 0, CRASH_COST, 0));
    l->cost[i] += blend((gap < 0) & (time < p->stopping_time + LEG_STEPS * p->model.period), INFINITY, cost);
}

/* Writes the costs of the rollouts from `first` on, which are infinite for unsafe ones. Rollout 0 has no noise. */
PORTABLE void roll_out(const problem *p, const drive_input *base, int first, float *costs) {
    lanes l;
    EACH_LANE(i) {
        store_motion(&l, i, p->start);
        l.travelled[i] = l.progress[i] = l.cost[i] = l.crashed[i] = l.speed_noise[1][i] = l.steering_noise[1][i] = 0;
        l.grace[i] = 2 * p->model.half_length + 2 * p->model.half_width;
        draw_knot(p, &l, i, first + i, 0);
    }
    for (int step = 0, knot = 0; step < p->steps; step++) {
        if (step == knot * p->knot_steps) {
            knot++;
            EACH_LANE(i) draw_knot(p, &l, i, first + i, knot);
        }
        drive_input input = base[step];
        float share = (float)(step - (knot - 1) * p->knot_steps) / (float)p->knot_steps;
        EACH_LANE(i) take_step(p, &l, i, input, share);
        if ((step + 1) % LEG_STEPS) continue;
        EACH_LANE(i) judge_route(p, &l, i);
        for (int k = 0; k < p->mover_count; k++) {
            moving_disc mover = p->movers[k];
            EACH_LANE(i) judge_mover(p, &l, i, mover, (float)(step + 1) * p->model.period);
        }
    }
    EACH_LANE(i) costs[i] = l.cost[i] * p->model.period;
}

#endif
