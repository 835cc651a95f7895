/* Moves a scenario's robots, and simulates the noisy sensor that locates them. */
#include "jobs/fleet/fleet_world.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/setting.h"

/* The tracker allows for a robot that does not move quite as it was told. */
#define SLIP_SPEED 0.01 /* m/s, at the start */
#define SLIP_NOISE 1e-5 /* m^2/s^3, from then on */

/* Gives the standard deviation of the position, in the direction in which it is greatest. */
static double max_sigma(const relief_estimate *estimate) {
    double var_x = estimate->covariance[0][0];
    double var_y = estimate->covariance[1][1];
    return sqrt((var_x + var_y) / 2 + hypot((var_x - var_y) / 2, estimate->covariance[0][1]));
}

/* Takes a noisy reading of one robot, and tells the fleet the new estimate. A robot knows how it has driven, so it is
 * tracked in a frame that moves with it. There, a sharp turn causes no lag. */
static relief_status measure_robot(fleet_world *world, size_t robot, relief_error *error) {
    const relief_scenario_config *config = &world->scenario->config;
    relief_fleet_body body = relief_fleet_look(world->truth, robot);
    const double *start = world->scenario->scene.robots[robot].start;
    const double *sensor = config->noise.sensor;
    double driven[2] = {body.position[0] - start[0], body.position[1] - start[1]};
    double x = body.position[0] - sensor[0];
    double y = body.position[1] - sensor[1];

    gaussian_pair noise = random_gaussians(random_key((uint64_t)config->noise.seed, robot), (uint32_t)world->steps);
    double range = hypot(x, y) + config->noise.sigma_range * noise.first;
    double bearing = atan2(y, x) + config->noise.sigma_bearing * noise.second;
    /* Noise can make a short range negative, which is the same point as a positive range in the opposite direction. */
    relief_reading reading = {.time = world_time(world),
                              .range = fabs(range),
                              .bearing = bearing + (range < 0 ? PI : 0),
                              .sensor_x = sensor[0] - driven[0],
                              .sensor_y = sensor[1] - driven[1]};
    relief_estimate estimate;
    TRY(relief_tracker_add(world->trackers[robot], &reading, &estimate, error));
    double position[2] = {estimate.x + driven[0], estimate.y + driven[1]};
    return relief_fleet_locate(world->fleet, robot, position, config->noise.margin * max_sigma(&estimate), error);
}

static relief_status begin_tracking(fleet_world *world, relief_error *error) {
    const relief_scenario *scenario = world->scenario;
    relief_fleet_config truth_config = scenario->config.fleet;
    truth_config.method = RELIEF_FLEET_FIELDS; /* this fleet never steers, and this method stores no routes */
    TRY(relief_fleet_create(&truth_config, &scenario->scene, &world->truth, error));
    world->trackers = calloc(scenario->scene.robot_count, sizeof(relief_tracker *));
    if (!world->trackers) return OUT_OF_MEMORY(error);

    relief_track_config config = relief_track_default_config();
    config.model = RELIEF_TRACK_EKF;
    config.sigma_range = scenario->config.noise.sigma_range;
    config.sigma_bearing = scenario->config.noise.sigma_bearing;
    config.sigma_speed = SLIP_SPEED;
    config.process_noise = SLIP_NOISE;
    for (size_t i = 0; i < scenario->scene.robot_count; i++) {
        TRY(relief_tracker_create(&config, &world->trackers[i], error));
        TRY(measure_robot(world, i, error));
    }
    return RELIEF_OK;
}

relief_status relief_fleet_world_begin(fleet_world *world, const relief_scenario *scenario, relief_error *error) {
    *world = (fleet_world){.scenario = scenario};
    const relief_scenario_config *config = &scenario->config;
    relief_scenario_config defaults = relief_scenario_default_config();
    TRY(relief_check_limits(relief_scenario_settings(), config, &defaults, error));
    bool has_range_noise = !isnan(config->noise.sigma_range);
    bool has_bearing_noise = !isnan(config->noise.sigma_bearing);
    if (has_range_noise != has_bearing_noise)
        return REFUSE(error, "noise needs both noise.sigma_range and noise.sigma_bearing");
    TRY(relief_fleet_create(&config->fleet, &scenario->scene, &world->fleet, error));
    if (has_range_noise) return begin_tracking(world, error);
    world->truth = world->fleet;
    return RELIEF_OK;
}

relief_status relief_fleet_world_step(fleet_world *world, relief_error *error) {
    TRY(relief_fleet_step(world->fleet, error));
    world->steps++;
    if (!world->trackers) return RELIEF_OK;
    for (size_t i = 0; i < world->scenario->scene.robot_count; i++) {
        relief_fleet_body commanded = relief_fleet_look(world->fleet, i);
        relief_fleet_body actual = relief_fleet_look(world->truth, i);
        for (int axis = 0; axis < 2; axis++)
            actual.position[axis] += commanded.velocity[axis] * world->scenario->config.fleet.dt;
        TRY(relief_fleet_locate(world->truth, i, actual.position, 0, error));
        TRY(measure_robot(world, i, error));
    }
    return RELIEF_OK;
}

void relief_fleet_world_free(fleet_world *world) {
    for (size_t i = 0; world->trackers && i < world->scenario->scene.robot_count; i++)
        relief_tracker_destroy(world->trackers[i]);
    free(world->trackers);
    if (world->truth != world->fleet) relief_fleet_destroy(world->truth);
    relief_fleet_destroy(world->fleet);
}
