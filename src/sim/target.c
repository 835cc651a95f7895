#include "sim/target.h"

#include "base/random.h"

#define OUTLIER_NOISE 20 /* times the usual noise, which is far outside any tracker's gate */

/* The indices of the random numbers that each reading's key gives. */
enum { DRAW_NOISE, DRAW_OUTLIER, DRAW_MANOEUVRE, DRAW_TURN_RATE, DRAW_INTERVAL };

typedef struct motion {
    double time;
    double x;
    double y;
    double heading;
    double turn_rate;
    double manoeuvre_end; /* the time at which this leg or turn ends */
} motion;

sim_target sim_demo_target(void) {
    return (sim_target){.seed = 1,
                        .speed = 8,
                        .turn_rate = 0.5,
                        .leg_seconds = 12,
                        .interval = 0.1,
                        .interval_jitter = 0.3,
                        .sigma_range = 2,
                        .sigma_bearing = 0.02,
                        .outlier_share = 0.01};
}

static relief_reading measure(const sim_target *target, const motion *m, uint64_t key) {
    double radius = target->sensor_speed * target->leg_seconds;
    double sensor_yaw = radius > 0 ? m->time / target->leg_seconds : 0;
    double sensor_x = radius * sin(sensor_yaw);
    double sensor_y = -radius * cos(sensor_yaw);
    double dx = m->x - sensor_x;
    double dy = m->y - sensor_y;
    gaussian_pair noise = random_gaussians(key, DRAW_NOISE);
    double noise_scale = random_uniform(key, DRAW_OUTLIER) < target->outlier_share ? OUTLIER_NOISE : 1;
    double range = fabs(hypot(dx, dy) + noise_scale * target->sigma_range * noise.first);
    double bearing = remainder(atan2(dy, dx) - sensor_yaw + noise_scale * target->sigma_bearing * noise.second, 2 * PI);
    return (relief_reading){m->time, range, bearing, sensor_x, sensor_y, sensor_yaw};
}

static void begin_straight_leg(const sim_target *target, motion *m, uint64_t key) {
    m->turn_rate = 0;
    m->manoeuvre_end = m->time + target->leg_seconds * random_within(key, DRAW_MANOEUVRE, 0.6f, 1.4f);
}

/* The target turns back towards the origin, and aims to its right, so that it stays near the sensor. */
static void begin_turn(const sim_target *target, motion *m, uint64_t key) {
    double new_heading = atan2(-m->y, -m->x) - random_within(key, DRAW_MANOEUVRE, 0.2f, 1);
    double turn = remainder(new_heading - m->heading, 2 * PI);
    m->turn_rate = copysign(target->turn_rate * random_within(key, DRAW_TURN_RATE, 0.5f, 1.5f), turn);
    m->manoeuvre_end = m->time + turn / m->turn_rate;
}

static void advance(const sim_target *target, motion *m, uint64_t key) {
    if (m->time >= m->manoeuvre_end) {
        if (m->turn_rate != 0)
            begin_straight_leg(target, m, key);
        else
            begin_turn(target, m, key);
    }
    double dt = target->interval * (1 + target->interval_jitter * random_within(key, DRAW_INTERVAL, -1, 1));
    double mean_heading = m->heading + m->turn_rate * dt / 2;
    m->x += target->speed * dt * cos(mean_heading);
    m->y += target->speed * dt * sin(mean_heading);
    m->heading += m->turn_rate * dt;
    m->time += dt;
}

void sim_measure_target(const sim_target *target, size_t count, relief_reading *readings, double (*truth)[2]) {
    motion m = {.x = target->speed * target->leg_seconds, .heading = PI / 2, .manoeuvre_end = target->leg_seconds};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = random_key(target->seed, i);
        truth[i][0] = m.x;
        truth[i][1] = m.y;
        readings[i] = measure(target, &m, key);
        advance(target, &m, key);
    }
}
