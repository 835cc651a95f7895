#include "drive_recorder.h"

#include <stdlib.h>

#include "base/error.h"

enum { ROVER, WALKER };
enum { SPEED, STEERING, ROLL, PITCH, TRANSFER };
enum { SHOWN_POSES = 256 };

relief_status begin_recording(drive_recorder *r, const sim_episode *m, relief_error *error) {
    static const char *const lines[][3] = {{"Speed", "m/s", "speed"},
                                           {"Steering", "degrees", "steering"},
                                           {"Tilt", "degrees", "roll"},
                                           {"Tilt", "degrees", "pitch"},
                                           {"Load transfer", "share of lifting a side", "load transfer"}};
    const double *footprint = m->navigator.config.robot.footprint;
    if (!(r->samples = calloc((size_t)m->max_cycles, sizeof *r->samples))) return OUT_OF_MEMORY(error);
    TRY(relief_playback_create("Drive", r->title, &r->playback, error));
    relief_playback_actor(r->playback, "rover", (relief_outline){footprint[0], footprint[1], 0}, &m->course.goal);
    if (m->course.walker.box) relief_playback_actor(r->playback, "walker", (relief_outline){.radius = 0.25}, NULL);
    for (int i = 0; i < LENGTH(lines); i++)
        relief_playback_line(r->playback, lines[i][0], lines[i][1], lines[i][2]);
    return RELIEF_OK;
}

static void show_plan(drive_recorder *r, const sim_navigator *navigator, double time) {
    relief_placement shown[SHOWN_POSES];
    for (size_t i = 0; i < SHOWN_POSES; i++) {
        const relief_path_pose *pose = &navigator->path[i * (navigator->path_count - 1) / (SHOWN_POSES - 1)];
        shown[i] = (relief_placement){pose->x, pose->y, pose->yaw};
    }
    relief_playback_path(r->playback, ROVER, time, RELIEF_PATH_PLANNED, shown, SHOWN_POSES);
    r->plans_shown = navigator->plans;
}

void record_cycle(drive_recorder *r, const sim_episode *m) {
    const sim_rover *rover = &m->rover;
    const relief_command *command = &m->navigator.command;
    const sim_box *box = m->course.walker.box;
    relief_placement walker = box ? sim_box_centre(box, 0) : (relief_placement){NAN, NAN, 0};
    r->samples[r->count++] = (relief_drive_sample){rover->state,         rover->roll,   rover->pitch,
                                                   rover->load_transfer, command->mode, {walker.x, walker.y}};
    double time = rover->state.time;
    if (m->has_new_map) {
        relief_grid cost = relief_map_layer(m->navigator.map, RELIEF_LAYER_COST);
        relief_playback_map(r->playback, time, &cost);
    }
    if (m->navigator.plans > r->plans_shown) show_plan(r, &m->navigator, time);
    relief_playback_path(r->playback, ROVER, time, RELIEF_PATH_PREDICTED, command->prediction,
                         command->prediction_count);
    relief_activity activity = m->result.outcome == SIM_ARRIVED  ? RELIEF_ACTIVITY_ARRIVED
                               : fabs(rover->state.speed) < 0.05 ? RELIEF_ACTIVITY_WAITING
                                                                 : RELIEF_ACTIVITY_MOVING;
    relief_playback_move(r->playback, ROVER, time, rover->state.at, activity);
    if (box) relief_playback_move(r->playback, WALKER, time, walker, RELIEF_ACTIVITY_MOVING);
    const double values[] = {[SPEED] = rover->state.speed,
                             [STEERING] = rover->state.steering / DEGREE,
                             [ROLL] = rover->roll / DEGREE,
                             [PITCH] = rover->pitch / DEGREE,
                             [TRANSFER] = rover->load_transfer};
    for (int line = 0; line < LENGTH(values); line++)
        relief_playback_sample(r->playback, line, time, values[line]);
}

relief_status write_recording(drive_recorder *r, sim_episode *m, const char *summary, const char *folder,
                              relief_error *error) {
    const sim_result *v = &m->result;
    double gap = fmin(v->min_gap, v->min_walker_gap);
    relief_playback_fact(r->playback, "Outcome", "%s", sim_outcome_name(v->outcome));
    relief_playback_fact(r->playback, "Driven", "%.1f m in %.1f s", m->rover.travelled, m->rover.state.time);
    if (isfinite(gap)) relief_playback_fact(r->playback, "Closest call", "%.2f m", gap);
    relief_playback_fact(r->playback, "Most roll", "%.1f degrees", v->max_roll / DEGREE);
    relief_playback_fact(r->playback, "Plans", "%d", m->navigator.plans);
    TRY(sim_navigator_read_survey(&m->navigator, error));
    const double *footprint = m->navigator.config.robot.footprint;
    relief_drive_log log = {
        r->title, r->samples, r->count, {footprint[0], footprint[1]}, m->course.goal, m->navigator.terrain.cost,
        summary,  r->playback};
    return relief_drive_log_write(&log, folder, error);
}

void end_recording(drive_recorder *r) { relief_playback_destroy(r->playback), free(r->samples); }
