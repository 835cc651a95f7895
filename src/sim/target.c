#include "sim/target.h"

#include "base/random.h"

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

static relief_reading sense(const sim_target *v, double time, const double place[2], uint64_t key) {
    double radius = v->sensor_speed * v->leg_seconds, yaw = radius > 0 ? time / v->leg_seconds : 0;
    double sensor_x = radius * sin(yaw), sensor_y = -radius * cos(yaw), x = place[0] - sensor_x,
           y = place[1] - sensor_y;
    gaussian_pair noise = random_gaussians(key, 0);
    double size = random_uniform(key, 1) < v->outlier_share ? 20 : 1;
    return (relief_reading){time,
                            fabs(hypot(x, y) + size * v->sigma_range * noise.first),
                            remainder(atan2(y, x) - yaw + size * v->sigma_bearing * noise.second, 2 * PI),
                            sensor_x,
                            sensor_y,
                            yaw};
}

void sim_measure_target(const sim_target *v, size_t count, relief_reading *readings, double (*truth)[2]) {
    double time = 0, x = v->speed * v->leg_seconds, y = 0, heading = PI / 2, rate = 0, until = v->leg_seconds;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = random_key(v->seed, i);
        truth[i][0] = x, truth[i][1] = y;
        readings[i] = sense(v, time, truth[i], key);
        if (time >= until && rate != 0)
            rate = 0, until = time + v->leg_seconds * random_within(key, 2, 0.6f, 1.4f);
        else if (time >= until) {
            /* Back towards the middle, to pass it on the left. */
            double turn = remainder(atan2(-y, -x) - random_within(key, 2, 0.2f, 1) - heading, 2 * PI);
            rate = copysign(v->turn_rate * random_within(key, 3, 0.5f, 1.5f), turn), until = time + turn / rate;
        }
        double dt = v->interval * (1 + v->interval_jitter * random_within(key, 4, -1, 1));
        x += v->speed * dt * cos(heading + rate * dt / 2), y += v->speed * dt * sin(heading + rate * dt / 2);
        heading += rate * dt, time += dt;
    }
}
