/* Records each step of a fleet's run. */
#include "jobs/fleet/fleet_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLAYBACK_ROBOTS = 10000 }; /* more would make the page too slow for a browser */

/* Metres of overlap that count as contact, so that robots which start exactly side by side have not touched. */
#define CONTACT_DEPTH 1e-6

static void add_scene_to_playback(relief_playback *playback, const relief_fleet_scene *scene) {
    if (scene->map) relief_playback_map(playback, 0, scene->map);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const relief_fleet_disc *obstacle = &scene->obstacles[i];
        relief_playback_obstacle(playback, (relief_placement){obstacle->x, obstacle->y, 0},
                                 (relief_outline){.radius = obstacle->radius});
    }
    for (size_t i = 0; i < scene->robot_count && i < MAX_PLAYBACK_ROBOTS; i++) {
        const relief_fleet_robot *robot = &scene->robots[i];
        char name[32];
        snprintf(name, sizeof name, "robot %zu", i);
        relief_placement goal = {robot->goal[0], robot->goal[1], 0};
        relief_playback_actor(playback, name, (relief_outline){.radius = robot->radius}, &goal);
    }
}

relief_status relief_fleet_log_begin(fleet_log *log, const relief_scenario *scenario, relief_error *error) {
    size_t count = scenario->scene.robot_count;
    *log = (fleet_log){.scenario = scenario, .trails.robots = count};
    log->totals = calloc(count, sizeof *log->totals);
    log->last_positions = calloc(count, sizeof *log->last_positions);
    log->gaps = calloc(count, sizeof *log->gaps);
    if (!log->totals || !log->last_positions || !log->gaps) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        log->totals[i] = (robot_totals){.arrived_at = NAN, .touched_at = NAN};
        memcpy(log->last_positions[i], scenario->scene.robots[i].start, sizeof *log->last_positions);
    }
    TRY(relief_playback_create("Fleet", scenario->title, &log->playback, error));
    add_scene_to_playback(log->playback, &scenario->scene);
    return RELIEF_OK;
}

void relief_fleet_log_free(fleet_log *log) {
    free(log->totals);
    free(log->last_positions);
    free(log->gaps);
    relief_buffer_free(&log->trails.points);
    relief_playback_destroy(log->playback);
}

static void update_totals(fleet_log *log, size_t robot, const double position[2], relief_fleet_state state,
                          double time) {
    robot_totals *totals = &log->totals[robot];
    double dx = position[0] - log->last_positions[robot][0];
    double dy = position[1] - log->last_positions[robot][1];
    totals->metres += sqrt(dx * dx + dy * dy);
    memcpy(log->last_positions[robot], position, sizeof *log->last_positions);
    if (state == RELIEF_FLEET_WAITING) totals->waited += log->scenario->config.fleet.dt;
    if (state != RELIEF_FLEET_ARRIVED)
        totals->arrived_at = NAN;
    else if (isnan(totals->arrived_at))
        totals->arrived_at = time;
    if (log->gaps[robot] < -CONTACT_DEPTH && isnan(totals->touched_at)) totals->touched_at = time;
}

relief_status relief_fleet_log_step(fleet_log *log, const fleet_world *world, FILE *trajectories, relief_error *error) {
    static const relief_activity activities[] = {[RELIEF_FLEET_MOVING] = RELIEF_ACTIVITY_MOVING,
                                                 [RELIEF_FLEET_WAITING] = RELIEF_ACTIVITY_WAITING,
                                                 [RELIEF_FLEET_ARRIVED] = RELIEF_ACTIVITY_ARRIVED};
    double time = world_time(world);
    trail_point *trail;
    TRY(relief_fleet_trails_row(&log->trails, world->steps, &trail, error));
    relief_fleet_gaps(world->truth, log->gaps);
    if (world->steps == 0) relief_write_fleet_header(trajectories);
    for (size_t i = 0; i < log->scenario->scene.robot_count; i++) {
        relief_fleet_body actual = relief_fleet_look(world->truth, i);
        relief_fleet_state state = relief_fleet_look(world->fleet, i).state;
        relief_placement at = {actual.position[0], actual.position[1], 0};
        relief_write_fleet_row(trajectories, time, i, actual.position, state);
        update_totals(log, i, actual.position, state, time);
        trail[i] = (trail_point){{at.x, at.y}, trail[i].waited || state == RELIEF_FLEET_WAITING};
        if (i < MAX_PLAYBACK_ROBOTS) relief_playback_move(log->playback, (int)i, time, at, activities[state]);
    }
    return RELIEF_OK;
}

relief_scenario_outcome relief_fleet_log_outcome(const fleet_log *log, const fleet_world *world) {
    relief_scenario_outcome outcome = {
        .steps = world->steps, .seconds = world_time(world), .robots = log->scenario->scene.robot_count};
    for (size_t i = 0; i < outcome.robots; i++) {
        const robot_totals *totals = &log->totals[i];
        outcome.arrived += !isnan(totals->arrived_at);
        outcome.touched += !isnan(totals->touched_at);
        outcome.metres += totals->metres;
        outcome.waited += totals->waited;
    }
    return outcome;
}

relief_status relief_fleet_log_write_page(fleet_log *log, const relief_scenario_outcome *outcome, FILE *file,
                                          relief_error *error) {
    relief_playback *page = log->playback;
    relief_playback_fact(page, "Arrived", "%zu of %zu", outcome->arrived, outcome->robots);
    relief_playback_fact(page, "Time", "%.1f s", outcome->seconds);
    relief_playback_fact(page, "Made contact", "%zu", outcome->touched);
    relief_playback_fact(page, "Distance", "%.0f m", outcome->metres);
    relief_playback_fact(page, "Method", "%s", relief_fleet_settings()->choices[log->scenario->config.fleet.method]);
    if (outcome->robots > MAX_PLAYBACK_ROBOTS) relief_playback_fact(page, "Shown", "the first %d", MAX_PLAYBACK_ROBOTS);
    return relief_playback_write(page, file, error);
}
