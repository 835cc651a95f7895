#include "sim/mission.h"

#include <stdlib.h>

#include "base/error.h"

#define FRAME_PERIOD 0.1   /* seconds */
#define ODOMETRY_SLACK 0.2 /* metres that its jumps may add to the goal's tolerance */
#define HEADING_TOLERANCE (15 * DEGREE)
#define SPARE_SECONDS 60 /* beyond twice the time of the straight way at top speed */

const char *sim_outcome_name(sim_outcome outcome) {
    return (const char *[]){"under way", "arrived", "misplaced", "contact", "rollover", "out of time"}[outcome];
}

relief_status sim_mission_create(sim_course_kind kind, uint64_t seed, const relief_control_config *config,
                                 sim_mission **mission, relief_error *error) {
    sim_mission *m = calloc(1, sizeof *m);
    if (!m) return OUT_OF_MEMORY(error);
    sim_make_course(kind, seed, config->robot.footprint, &m->course);
    m->verdict.least_gap = m->verdict.least_walker_gap = INFINITY;
    relief_status status = sim_start_pilot(&m->pilot, &m->course.drive.rig, config, m->course.goal, error);
    if (status == RELIEF_OK && !(m->frame_memory = malloc(sim_frame_bytes(&m->course.drive))))
        status = OUT_OF_MEMORY(error);
    if (status != RELIEF_OK) return sim_mission_destroy(m), status;
    m->rover = sim_place_rover(&m->course.drive.world, config, (relief_placement){0});
    m->most_cycles = (int)((SPARE_SECONDS + 2 * m->course.goal.x / config->speed.max) / config->sampling.period);
    *mission = m;
    return RELIEF_OK;
}

void sim_mission_destroy(sim_mission *mission) {
    if (!mission) return;
    sim_free_pilot(&mission->pilot);
    free(mission->frame_memory), free(mission);
}

static relief_status sense(sim_mission *m, relief_error *error) {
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
        TRY(sim_pilot_map(&m->pilot, &frame, error));
    }
    return sim_pilot_think(&m->pilot, &m->odometry, error);
}

static void measure(sim_mission *m) {
    sim_verdict *v = &m->verdict;
    const sim_world *world = &m->course.drive.world;
    relief_placement at = m->rover.state.at, goal = m->course.goal;
    for (int i = 0; i < world->box_count; i++) {
        double *least = m->course.features[i] == SIM_WALKER ? &v->least_walker_gap : &v->least_gap;
        if (m->course.features[i] != SIM_STONE)
            *least = fmin(*least, sim_gap(m->pilot.config.robot.footprint, at, &world->boxes[i], 0));
    }
    v->most_roll = fmax(v->most_roll, fabs(m->rover.roll));
    v->most_load_transfer = fmax(v->most_load_transfer, m->rover.load_transfer);
    v->most_aside = fmax(v->most_aside, fabs(at.y * goal.x - at.x * goal.y) / hypot(goal.x, goal.y));
    v->goal_error = hypot(at.x - goal.x, at.y - goal.y);
    v->unsafe_cycles += m->pilot.command.mode == RELIEF_CONTROL_UNSAFE;
}

static sim_outcome judge(const sim_mission *m) {
    const sim_verdict *v = &m->verdict;
    const relief_control_config *config = &m->pilot.config;
    const relief_vehicle_state *truth = &m->rover.state;
    if (v->least_gap == 0 || v->least_walker_gap == 0) return SIM_CONTACT;
    if (v->most_load_transfer >= 1) return SIM_ROLLOVER;
    if (m->pilot.command.mode == RELIEF_CONTROL_ARRIVED) {
        bool is_there = v->goal_error <= config->goal_tolerance + ODOMETRY_SLACK && fabs(truth->speed) < 0.05 &&
                        fabs(remainder(truth->at.yaw - m->course.goal.yaw, 2 * PI)) <= HEADING_TOLERANCE;
        return is_there ? SIM_ARRIVED : SIM_MISPLACED;
    }
    return m->cycles == m->most_cycles ? SIM_OUT_OF_TIME : SIM_UNDER_WAY;
}

relief_status sim_mission_step(sim_mission *mission, relief_error *error) {
    sim_mission *m = mission;
    sim_pilot *pilot = &m->pilot;
    TRY(sense(m, error));
    TRY(relief_control(pilot->controller, &m->odometry, &pilot->command, error));
    sim_move_rover(&m->rover, &m->course.drive.world, &pilot->config, &pilot->command, pilot->config.sampling.period);
    sim_advance_course(&m->course, m->rover.state.at.x, pilot->config.sampling.period);
    m->cycles++;
    measure(m);
    m->verdict.outcome = judge(m);
    return RELIEF_OK;
}
