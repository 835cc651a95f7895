#include "jobs/fleet/fleet_world.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/setting.h"

/* What the tracker allows for a robot not moving as it was told: m/s at the start, and m^2/s^3 from then on. */
#define SLIP_SPEED 0.01
#define SLIP_NOISE 1e-5

/* The standard deviation in the direction in which it is greatest. */
static double widest_sigma(const relief_estimate *e) {
    double var_x = e->covariance[0][0], var_y = e->covariance[1][1];
    return sqrt((var_x + var_y) / 2 + hypot((var_x - var_y) / 2, e->covariance[0][1]));
}

/* A robot knows how it has driven. So it is tracked in a frame that moves with it, where a sharp turn leaves no lag. */
static relief_status read_robot(fleet_world *w, size_t i, relief_error *error) {
    const relief_scenario_config *c = &w->scenario->config;
    relief_fleet_body real = relief_fleet_look(w->truth, i);
    const double *start = w->scenario->scene.robots[i].start, *sensor = c->noise.sensor;
    double driven[2] = {real.position[0] - start[0], real.position[1] - start[1]};
    double x = real.position[0] - sensor[0], y = real.position[1] - sensor[1];

    gaussian_pair noise = random_gaussians(random_key((uint64_t)c->noise.seed, i), (uint32_t)w->steps);
    double range = hypot(x, y) + c->noise.sigma_range * noise.first;
    relief_reading reading = {.time = time_in(w),
                              .range = fabs(range),
                              .bearing = atan2(y, x) + c->noise.sigma_bearing * noise.second + (range < 0 ? PI : 0),
                              .sensor_x = sensor[0] - driven[0],
                              .sensor_y = sensor[1] - driven[1]};
    relief_estimate e;
    TRY(relief_tracker_add(w->trackers[i], &reading, &e, error));
    return relief_fleet_locate(w->fleet, i, (double[]){e.x + driven[0], e.y + driven[1]},
                               c->noise.margin * widest_sigma(&e), error);
}

static relief_status begin_tracking(fleet_world *w, relief_error *error) {
    const relief_scenario *s = w->scenario;
    relief_fleet_config unsteered = s->config.fleet;
    unsteered.method = RELIEF_FLEET_FIELDS; /* which holds no routes */
    TRY(relief_fleet_create(&unsteered, &s->scene, &w->truth, error));
    if (!(w->trackers = calloc(s->scene.robot_count, sizeof(relief_tracker *)))) return OUT_OF_MEMORY(error);

    relief_track_config config = relief_track_default_config();
    config.model = RELIEF_TRACK_EKF;
    config.sigma_range = s->config.noise.sigma_range, config.sigma_bearing = s->config.noise.sigma_bearing;
    config.sigma_speed = SLIP_SPEED, config.process_noise = SLIP_NOISE;
    for (size_t i = 0; i < s->scene.robot_count; i++) {
        TRY(relief_tracker_create(&config, &w->trackers[i], error));
        TRY(read_robot(w, i, error));
    }
    return RELIEF_OK;
}

relief_status relief_fleet_world_begin(fleet_world *w, const relief_scenario *s, relief_error *error) {
    *w = (fleet_world){.scenario = s};
    relief_scenario_config defaults = relief_scenario_default_config();
    TRY(relief_check_limits(relief_scenario_settings(), &s->config, &defaults, error));
    bool is_noisy = !isnan(s->config.noise.sigma_range);
    if (is_noisy == (bool)isnan(s->config.noise.sigma_bearing))
        return REFUSE(error, "noise needs both noise.sigma_range and noise.sigma_bearing");
    TRY(relief_fleet_create(&s->config.fleet, &s->scene, &w->fleet, error));
    if (is_noisy) return begin_tracking(w, error);
    w->truth = w->fleet;
    return RELIEF_OK;
}

relief_status relief_fleet_world_step(fleet_world *w, relief_error *error) {
    TRY(relief_fleet_step(w->fleet, error));
    w->steps++;
    for (size_t i = 0; w->trackers && i < w->scenario->scene.robot_count; i++) {
        relief_fleet_body told = relief_fleet_look(w->fleet, i), real = relief_fleet_look(w->truth, i);
        for (int k = 0; k < 2; k++)
            real.position[k] += told.velocity[k] * w->scenario->config.fleet.dt;
        TRY(relief_fleet_locate(w->truth, i, real.position, 0, error));
        TRY(read_robot(w, i, error));
    }
    return RELIEF_OK;
}

void relief_fleet_world_free(fleet_world *w) {
    for (size_t i = 0; w->trackers && i < w->scenario->scene.robot_count; i++)
        relief_tracker_destroy(w->trackers[i]);
    free(w->trackers);
    if (w->truth != w->fleet) relief_fleet_destroy(w->truth);
    relief_fleet_destroy(w->fleet);
}
