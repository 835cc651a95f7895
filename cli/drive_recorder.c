/* Turns each control cycle of a simulated drive into a sample of its log and a moment of its playback. */
#include "drive_recorder.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/placement.h"

/* The playback numbers its actors and its charts' lines in the order in which they are added. */
enum { ROVER, WALKER };
enum { SPEED, STEERING, ROLL, PITCH, TRANSFER };

enum { SHOWN_POSES = 256 }; /* of each planned path; enough to look smooth */
#define WALKER_RADIUS 0.25  /* metres, as it is drawn */
#define STANDING_SPEED 0.05 /* m/s; a slower rover is shown as waiting */

relief_status begin_recording(drive_recorder *recorder, const sim_episode *episode, relief_error *error) {
    static const struct {
        const char *chart, *unit, *name;
    } lines[] = {{"Speed", "m/s", "speed"},
                 {"Steering", "degrees", "steering"},
                 {"Tilt", "degrees", "roll"},
                 {"Tilt", "degrees", "pitch"},
                 {"Load transfer", "share of lifting a side", "load transfer"}};
    const double *footprint = episode->navigator.config.robot.footprint;
    recorder->samples = calloc((size_t)episode->max_cycles, sizeof *recorder->samples);
    if (!recorder->samples) return OUT_OF_MEMORY(error);
    TRY(relief_playback_create("Drive", recorder->title, &recorder->playback, error));
    relief_playback_actor(recorder->playback, "rover", (relief_outline){footprint[0], footprint[1], 0},
                          &episode->course.goal);
    if (episode->course.walker.box)
        relief_playback_actor(recorder->playback, "walker", (relief_outline){.radius = WALKER_RADIUS}, NULL);
    for (int i = 0; i < LENGTH(lines); i++)
        relief_playback_line(recorder->playback, lines[i].chart, lines[i].unit, lines[i].name);
    return RELIEF_OK;
}

static void show_plan(drive_recorder *recorder, const sim_navigator *navigator, double time) {
    relief_placement shown[SHOWN_POSES];
    for (size_t i = 0; i < SHOWN_POSES; i++) {
        const relief_path_pose *pose = &navigator->path[i * (navigator->path_count - 1) / (SHOWN_POSES - 1)];
        shown[i] = (relief_placement){pose->x, pose->y, pose->yaw};
    }
    relief_playback_path(recorder->playback, ROVER, time, RELIEF_PATH_PLANNED, shown, SHOWN_POSES);
    recorder->plans_shown = navigator->plans;
}

static relief_activity activity_of(const sim_episode *episode) {
    if (episode->result.outcome == SIM_ARRIVED) return RELIEF_ACTIVITY_ARRIVED;
    return fabs(episode->rover.state.speed) < STANDING_SPEED ? RELIEF_ACTIVITY_WAITING : RELIEF_ACTIVITY_MOVING;
}

void record_cycle(drive_recorder *recorder, const sim_episode *episode) {
    const sim_rover *rover = &episode->rover;
    const relief_command *command = &episode->navigator.command;
    const sim_box *box = episode->course.walker.box;
    relief_placement walker = box ? sim_box_centre(box, 0) : (relief_placement){NAN, NAN, 0};
    recorder->samples[recorder->count++] = (relief_drive_sample){
        rover->state, rover->roll, rover->pitch, rover->load_transfer, command->mode, {walker.x, walker.y}};
    double time = rover->state.time;
    if (episode->has_new_map) {
        relief_grid cost = relief_map_layer(episode->navigator.map, RELIEF_LAYER_COST);
        relief_playback_map(recorder->playback, time, &cost);
    }
    if (episode->navigator.plans > recorder->plans_shown) show_plan(recorder, &episode->navigator, time);
    relief_playback_path(recorder->playback, ROVER, time, RELIEF_PATH_PREDICTED, command->prediction,
                         command->prediction_count);

    relief_playback_move(recorder->playback, ROVER, time,
                         placement_ahead(rover->state.at, episode->navigator.config.robot.footprint_offset),
                         activity_of(episode));
    if (box) relief_playback_move(recorder->playback, WALKER, time, walker, RELIEF_ACTIVITY_MOVING);
    const double values[] = {[SPEED] = rover->state.speed,
                             [STEERING] = rover->state.steering / DEGREE,
                             [ROLL] = rover->roll / DEGREE,
                             [PITCH] = rover->pitch / DEGREE,
                             [TRANSFER] = rover->load_transfer};
    for (int line = 0; line < LENGTH(values); line++)
        relief_playback_sample(recorder->playback, line, time, values[line]);
}

relief_status write_recording(drive_recorder *recorder, sim_episode *episode, const char *summary, const char *folder,
                              relief_error *error) {
    const sim_result *result = &episode->result;
    double gap = fmin(result->min_gap, result->min_walker_gap);
    relief_playback_fact(recorder->playback, "Outcome", "%s", sim_outcome_name(result->outcome));
    relief_playback_fact(recorder->playback, "Driven", "%.1f m in %.1f s", episode->rover.travelled,
                         episode->rover.state.time);
    if (isfinite(gap)) relief_playback_fact(recorder->playback, "Closest call", "%.2f m", gap);
    relief_playback_fact(recorder->playback, "Most roll", "%.1f degrees", result->max_roll / DEGREE);
    relief_playback_fact(recorder->playback, "Plans", "%d", episode->navigator.plans);
    TRY(sim_navigator_read_survey(&episode->navigator, error));
    const double *footprint = episode->navigator.config.robot.footprint;
    relief_drive_log log = {.title = recorder->title,
                            .samples = recorder->samples,
                            .count = recorder->count,
                            .footprint = {footprint[0], footprint[1]},
                            .goal = episode->course.goal,
                            .cost = episode->navigator.terrain.cost,
                            .summary = summary,
                            .playback = recorder->playback,
                            .footprint_offset = episode->navigator.config.robot.footprint_offset};
    return relief_drive_log_write(&log, folder, error);
}

void end_recording(drive_recorder *recorder) {
    relief_playback_destroy(recorder->playback);
    free(recorder->samples);
}
