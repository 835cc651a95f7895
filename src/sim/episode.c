#include "sim/episode.h"

#include <stdlib.h>

#include "base/error.h"

#define FRAME_PERIOD 0.1   /* seconds */
#define ODOMETRY_SLACK 0.2 /* metres that its jumps may add to the goal's tolerance */
#define HEADING_TOLERANCE (15 * DEGREE)
#define SPARE_SECONDS 60 /* beyond twice the time of the straight way at top speed */

const char *sim_outcome_name(sim_outcome outcome) {
    return (const char *[]){"under way", "arrived", "misplaced", "contact", "rollover", "out of time"}[outcome];
}

relief_status sim_episode_create(sim_course_kind kind, uint64_t seed, const relief_control_config *config,
                                 sim_episode **episode, relief_error *error) {
    sim_episode *m = calloc(1, sizeof *m);
    if (!m) return OUT_OF_MEMORY(error);
    sim_make_course(kind, seed, config->robot.footprint, &m->course);
    m->result.min_gap = m->result.min_walker_gap = INFINITY;
    relief_status status = sim_start_navigator(&m->navigator, &m->course.drive.rig, config, m->course.goal, error);
    if (status == RELIEF_OK && !(m->frame_memory = malloc(sim_frame_bytes(&m->course.drive))))
        status = OUT_OF_MEMORY(error);
    if (status != RELIEF_OK) return sim_episode_destroy(m), status;
    m->rover = sim_place_rover(&m->course.drive.world, config, (relief_placement){0});
    m->max_cycles = (int)((SPARE_SECONDS + 2 * m->course.goal.x / config->speed.max) / config->sampling.period);
    *episode = m;
    return RELIEF_OK;
}

void sim_episode_destroy(sim_episode *episode) {
    if (!episode) return;
    sim_free_navigator(&episode->navigator);
    free(episode->frame_memory), free(episode);
}

static relief_status sense(sim_episode *m, relief_error *error) {
    sim_drive *drive = &m->course.drive;
    m->true_pose = sim_rover_pose(&m->rover), drive->steered = &m->true_pose;
    double now = m->true_pose.time;
    relief_pose believed = sim_odometry(drive, now);
    m->odometry = m->rover.state, m->odometry.at.x = believed.position[0], m->odometry.at.y = believed.position[1];
    m->has_new_map = now > m->next_frames - 1e-6;
    if (!m->has_new_map) return RELIEF_OK;

    m->next_frames += FRAME_PERIOD;
    for (int sensor = 0; sensor < drive->rig.sensor_count; sensor++) {
        relief_frame frame;
        sim_render_frame(drive, sensor, now, m->frame_memory, &frame);
        TRY(sim_navigator_add_frame(&m->navigator, &frame, error));
    }
    return sim_navigator_update(&m->navigator, &m->odometry, error);
}

static void measure(sim_episode *m) {
    sim_result *v = &m->result;
    const sim_world *world = &m->course.drive.world;
    relief_placement at = m->rover.state.at, goal = m->course.goal;
    for (int i = 0; i < world->box_count; i++) {
        double *least = m->course.features[i] == SIM_WALKER ? &v->min_walker_gap : &v->min_gap;
        if (m->course.features[i] != SIM_STONE)
            *least = fmin(*least, sim_gap(m->navigator.config.robot.footprint, at, &world->boxes[i], 0));
    }
    v->max_roll = fmax(v->max_roll, fabs(m->rover.roll));
    v->max_load_transfer = fmax(v->max_load_transfer, m->rover.load_transfer);
    v->max_lateral_offset = fmax(v->max_lateral_offset, fabs(at.y * goal.x - at.x * goal.y) / hypot(goal.x, goal.y));
    v->goal_error = hypot(at.x - goal.x, at.y - goal.y);
    v->unsafe_cycles += m->navigator.command.mode == RELIEF_CONTROL_UNSAFE;
}

static sim_outcome judge(const sim_episode *m) {
    const sim_result *v = &m->result;
    const relief_control_config *config = &m->navigator.config;
    const relief_vehicle_state *truth = &m->rover.state;
    if (v->min_gap == 0 || v->min_walker_gap == 0) return SIM_CONTACT;
    if (v->max_load_transfer >= 1) return SIM_ROLLOVER;
    if (m->navigator.command.mode == RELIEF_CONTROL_ARRIVED) {
        bool is_there = v->goal_error <= config->goal_tolerance + ODOMETRY_SLACK && fabs(truth->speed) < 0.05 &&
                        fabs(remainder(truth->at.yaw - m->course.goal.yaw, 2 * PI)) <= HEADING_TOLERANCE;
        return is_there ? SIM_ARRIVED : SIM_MISPLACED;
    }
    return m->cycles == m->max_cycles ? SIM_OUT_OF_TIME : SIM_RUNNING;
}

relief_status sim_episode_step(sim_episode *episode, relief_error *error) {
    sim_episode *m = episode;
    sim_navigator *navigator = &m->navigator;
    TRY(sense(m, error));
    TRY(relief_control(navigator->controller, &m->odometry, &navigator->command, error));
    sim_move_rover(&m->rover, &m->course.drive.world, &navigator->config, &navigator->command,
                   navigator->config.sampling.period);
    sim_advance_course(&m->course, m->rover.state.at.x, navigator->config.sampling.period);
    m->cycles++;
    measure(m);
    m->result.outcome = judge(m);
    return RELIEF_OK;
}
