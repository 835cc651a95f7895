/* Turns each control cycle of a simulated drive into a sample of its log and a moment of its playback. */
#include "drive_recorder.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/placement.h"

/* The playback numbers its actors and its charts' lines in the order in which they are added. */
enum { ROVER, WALKER };
enum { SPEED, STEERING, ROLL, PITCH, TRANSFER };

enum { SHOWN_POSES = 256 }; /* of each planned path; enough to look smooth */
#define SHOWN_MARGIN 16.0   /* metres */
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
    const double *footprint = episode->vehicle.robot.footprint;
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

static relief_status show_plan(drive_recorder *recorder, const sim_episode *episode, double time, relief_error *error) {
    recorder->plans_shown = episode->navigation.plans;
    size_t count = relief_navigator_path(episode->navigator, NULL, 0);
    if (count == 0) return RELIEF_OK;
    relief_path_pose *path = malloc(count * sizeof *path);
    if (!path) return OUT_OF_MEMORY(error);
    relief_navigator_path(episode->navigator, path, count);
    relief_placement shown[SHOWN_POSES];
    for (size_t i = 0; i < SHOWN_POSES; i++) {
        const relief_path_pose *pose = &path[i * (count - 1) / (SHOWN_POSES - 1)];
        shown[i] = (relief_placement){pose->x, pose->y, pose->yaw};
    }
    relief_playback_path(recorder->playback, ROVER, time, RELIEF_PATH_PLANNED, shown, SHOWN_POSES);
    free(path);
    return RELIEF_OK;
}

/* The controller is idle by the time that the navigator finds the rover at rest at the goal. */
static relief_control_mode mode_of(const relief_navigation *navigation) {
    if (navigation->state == RELIEF_NAVIGATOR_ARRIVED) return RELIEF_CONTROL_ARRIVED;
    return navigation->state == RELIEF_NAVIGATOR_RECOVERING ? RELIEF_CONTROL_DRIVING : navigation->control.mode;
}

static relief_activity activity_of(const sim_episode *episode) {
    if (episode->result.outcome == SIM_ARRIVED) return RELIEF_ACTIVITY_ARRIVED;
    return fabs(episode->rover.state.speed) < STANDING_SPEED ? RELIEF_ACTIVITY_WAITING : RELIEF_ACTIVITY_MOVING;
}

relief_status record_cycle(drive_recorder *recorder, const sim_episode *episode, relief_error *error) {
    const sim_rover *rover = &episode->rover;
    const relief_command *command = &episode->navigation.control;
    const sim_box *box = episode->course.walker.box;
    relief_placement walker = box ? sim_box_centre(box, 0) : (relief_placement){NAN, NAN, 0};
    recorder->samples[recorder->count++] = (relief_drive_sample){
        rover->state,        rover->roll, rover->pitch, rover->load_transfer, mode_of(&episode->navigation),
        {walker.x, walker.y}};
    double time = rover->state.time;
    if (episode->has_new_map) {
        relief_grid cost = relief_map_layer(episode->map, RELIEF_LAYER_COST);
        relief_playback_map(recorder->playback, time, &cost);
    }
    if (episode->navigation.plans > recorder->plans_shown) TRY(show_plan(recorder, episode, time, error));
    relief_playback_path(recorder->playback, ROVER, time, RELIEF_PATH_PREDICTED, command->prediction,
                         command->prediction_count);

    relief_playback_move(recorder->playback, ROVER, time,
                         placement_ahead(rover->state.at, episode->vehicle.robot.footprint_offset),
                         activity_of(episode));
    if (box) relief_playback_move(recorder->playback, WALKER, time, walker, RELIEF_ACTIVITY_MOVING);
    const double values[] = {[SPEED] = rover->state.speed,
                             [STEERING] = rover->state.steering / DEGREE,
                             [ROLL] = rover->roll / DEGREE,
                             [PITCH] = rover->pitch / DEGREE,
                             [TRANSFER] = rover->load_transfer};
    for (int line = 0; line < LENGTH(values); line++)
        relief_playback_sample(recorder->playback, line, time, values[line]);
    return RELIEF_OK;
}

/* The map of the course, and of a margin around it. */
static relief_status read_survey(drive_recorder *recorder, const sim_episode *episode, relief_grid *cost,
                                 relief_error *error) {
    relief_placement goal = episode->course.goal;
    double cell = relief_survey_resolution(episode->survey);
    relief_region region = {
        llround((fmin(goal.x, 0) - SHOWN_MARGIN) / cell), llround((fmin(goal.y, 0) - SHOWN_MARGIN) / cell),
        llround((fabs(goal.x) + 2 * SHOWN_MARGIN) / cell), llround((fabs(goal.y) + 2 * SHOWN_MARGIN) / cell)};
    recorder->cost = malloc((size_t)(region.width * region.height));
    if (!recorder->cost) return OUT_OF_MEMORY(error);
    *cost = (relief_grid){recorder->cost,
                          (int)region.width,
                          (int)region.height,
                          cell,
                          {(double)region.column * cell, (double)region.row * cell}};
    TRY(relief_survey_capture(episode->survey, error));
    return relief_survey_read(episode->survey, RELIEF_LAYER_COST, region, recorder->cost, error);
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
    relief_playback_fact(recorder->playback, "Plans", "%d", (int)episode->navigation.plans);
    relief_grid cost;
    TRY(read_survey(recorder, episode, &cost, error));
    const double *footprint = episode->vehicle.robot.footprint;
    relief_drive_log log = {.title = recorder->title,
                            .samples = recorder->samples,
                            .count = recorder->count,
                            .footprint = {footprint[0], footprint[1]},
                            .goal = episode->course.goal,
                            .cost = cost,
                            .summary = summary,
                            .playback = recorder->playback,
                            .footprint_offset = episode->vehicle.robot.footprint_offset};
    return relief_drive_log_write(&log, folder, error);
}

void end_recording(drive_recorder *recorder) {
    relief_playback_destroy(recorder->playback);
    free(recorder->samples);
    free(recorder->cost);
}
