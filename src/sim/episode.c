#include "sim/episode.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/placement.h"

#define FRAME_PERIOD 0.1   /* seconds */
#define ODOMETRY_SLACK 0.2 /* metres that the odometry's jumps may add to the goal's tolerance */
#define HEADING_TOLERANCE (15 * DEGREE)
#define REST_SPEED 0.05     /* m/s; anything slower counts as rest */
#define SPARE_SECONDS 60    /* The time limit is this plus twice the time of the straight line at top speed. */
#define TIME_TOLERANCE 1e-6 /* seconds; it covers the rounding in a sum of control periods */

const char *sim_outcome_name(sim_outcome outcome) {
    return (const char *[]){
        "under way", "arrived", "misplaced", "contact", "rollover", "gave up", "out of time"}[outcome];
}

/* The course's rig is for a centred footprint. The body and the sensors move forward with the footprint, and the mapper
 * is told only of the part that lies evenly about the base. */
static void describe_rover(relief_rig *rig, const relief_control_config *config, const relief_robot *limits) {
    relief_robot *robot = &rig->config.robot;
    double offset = config->robot.footprint_offset;
    robot->footprint[0] = (float)fmax(robot->footprint[0] - 2 * fabs(offset), 0);
    robot->body->min[0] += (float)offset;
    robot->body->max[0] += (float)offset;
    for (int i = 0; i < rig->sensor_count; i++)
        rig->sensors[i].config.mount[0] += offset;
    if (!limits) return;
    robot->height = limits->height;
    robot->max_step = limits->max_step;
    robot->max_slope_deg = limits->max_slope_deg;
    robot->max_roughness = limits->max_roughness;
}

static relief_status start_software(sim_episode *episode, relief_navigator_config config, relief_error *error) {
    config.planning = RELIEF_PLANNING_IN_LINE;
    TRY(relief_map_create_for_rig(&episode->course.drive.rig, &episode->map, error));
    TRY(relief_survey_create(episode->map, &episode->survey, error));
    TRY(relief_navigator_create(&config, episode->map, episode->survey, &episode->navigator, error));
    return relief_navigator_set_goals(episode->navigator, &episode->course.goal, 1, error);
}

relief_status sim_episode_create(sim_course_kind kind, uint64_t seed, const relief_navigator_config *config,
                                 const relief_robot *limits, sim_episode **created, relief_error *error) {
    TRY(relief_navigator_check_config(config, error));
    sim_episode *episode = calloc(1, sizeof *episode);
    if (!episode) return OUT_OF_MEMORY(error);
    relief_control_config *vehicle = &episode->vehicle;
    *vehicle = config->control;
    episode->is_differential = config->drive == RELIEF_DRIVE_DIFFERENTIAL || vehicle->robot.turning_radius == 0;
    if (isnan(vehicle->robot.turning_radius))
        vehicle->robot.turning_radius = relief_control_default_config().robot.turning_radius;
    sim_make_course(kind, seed, vehicle->robot.footprint, &episode->course);
    describe_rover(&episode->course.drive.rig, vehicle, limits);
    episode->result.min_gap = INFINITY;
    episode->result.min_walker_gap = INFINITY;
    relief_status status = start_software(episode, *config, error);
    episode->frame_memory = malloc(sim_frame_bytes(&episode->course.drive));
    if (status == RELIEF_OK && !episode->frame_memory) status = OUT_OF_MEMORY(error);
    if (status != RELIEF_OK) {
        sim_episode_destroy(episode);
        return status;
    }
    episode->rover = sim_place_rover(&episode->course.drive.world, vehicle, (relief_placement){0});
    episode->max_cycles =
        (int)((SPARE_SECONDS + 2 * episode->course.goal.x / vehicle->speed.max) / vehicle->sampling.period);
    *created = episode;
    return RELIEF_OK;
}

void sim_episode_destroy(sim_episode *episode) {
    if (!episode) return;
    relief_navigator_destroy(episode->navigator);
    relief_survey_destroy(episode->survey);
    relief_map_destroy(episode->map);
    free(episode->frame_memory);
    free(episode);
}

static relief_status sense(sim_episode *episode, relief_error *error) {
    sim_drive *drive = &episode->course.drive;
    episode->true_pose = sim_rover_pose(&episode->rover);
    drive->steered = &episode->true_pose;
    double now = episode->true_pose.time;
    relief_pose measured = sim_odometry(drive, now);
    TRY(relief_navigator_add_odometry(episode->navigator, &measured, error));
    episode->has_new_map = now > episode->next_frame_time - TIME_TOLERANCE;
    if (!episode->has_new_map) return RELIEF_OK;

    episode->next_frame_time += FRAME_PERIOD;
    for (int sensor = 0; sensor < drive->rig.sensor_count; sensor++) {
        relief_frame frame;
        sim_render_frame(drive, sensor, now, episode->frame_memory, &frame);
        TRY(relief_map_add_frame(episode->map, &frame, error));
        TRY(relief_survey_drain(episode->survey, error));
        TRY(relief_navigator_add_frame(episode->navigator, &frame, error));
    }
    return RELIEF_OK;
}

static void update_result(sim_episode *episode) {
    sim_result *result = &episode->result;
    const sim_world *world = &episode->course.drive.world;
    relief_placement at = episode->rover.state.at;
    relief_placement goal = episode->course.goal;
    relief_placement centre = placement_ahead(at, episode->vehicle.robot.footprint_offset);
    for (int i = 0; i < world->box_count; i++) {
        double *min_gap = episode->course.features[i] == SIM_WALKER ? &result->min_walker_gap : &result->min_gap;
        if (episode->course.features[i] != SIM_STONE)
            *min_gap = fmin(*min_gap, sim_gap(episode->vehicle.robot.footprint, centre, &world->boxes[i], 0));
    }
    result->max_roll = fmax(result->max_roll, fabs(episode->rover.roll));
    result->max_load_transfer = fmax(result->max_load_transfer, episode->rover.load_transfer);
    result->max_lateral_offset =
        fmax(result->max_lateral_offset, fabs(at.y * goal.x - at.x * goal.y) / hypot(goal.x, goal.y));
    result->goal_error = hypot(at.x - goal.x, at.y - goal.y);
    result->unsafe_cycles += episode->navigation.control.mode == RELIEF_CONTROL_UNSAFE;
}

static sim_outcome outcome_of(const sim_episode *episode) {
    const sim_result *result = &episode->result;
    const relief_control_config *config = &episode->vehicle;
    const relief_vehicle_state *truth = &episode->rover.state;
    if (result->min_gap == 0 || result->min_walker_gap == 0) return SIM_CONTACT;
    if (result->max_load_transfer >= 1) return SIM_ROLLOVER;
    if (episode->navigation.state == RELIEF_NAVIGATOR_FAILED) return SIM_GAVE_UP;
    if (episode->navigation.state == RELIEF_NAVIGATOR_ARRIVED) {
        bool is_at_goal = result->goal_error <= config->goal_tolerance + ODOMETRY_SLACK &&
                          fabs(truth->speed) < REST_SPEED &&
                          fabs(remainder(truth->at.yaw - episode->course.goal.yaw, 2 * PI)) <= HEADING_TOLERANCE;
        return is_at_goal ? SIM_ARRIVED : SIM_MISPLACED;
    }
    return episode->cycles == episode->max_cycles ? SIM_OUT_OF_TIME : SIM_RUNNING;
}

relief_status sim_episode_step(sim_episode *episode, relief_error *error) {
    const relief_navigation *command = &episode->navigation;
    const sim_world *world = &episode->course.drive.world;
    double period = episode->vehicle.sampling.period;
    TRY(sense(episode, error));
    TRY(relief_navigate(episode->navigator, episode->rover.state.time, &episode->navigation, error));
    if (episode->is_differential)
        sim_move_differential_rover(&episode->rover, world, &episode->vehicle, command->speed, command->yaw_rate,
                                    period);
    else
        sim_move_rover(&episode->rover, world, &episode->vehicle,
                       &(relief_command){.speed = command->speed, .steering = command->steering}, period);
    sim_advance_course(&episode->course, episode->rover.state.at.x, period);
    episode->cycles++;
    update_result(episode);
    episode->result.outcome = outcome_of(episode);
    return RELIEF_OK;
}
