#include "jobs/fleet/fleet_log.h"

#include <stdlib.h>
#include <string.h>

#include "formats/common/digits.h"

enum { MOST_ON_THE_PAGE = 10000, TIME_DECIMALS = 6, DECIMALS = 4 };

/* Metres: robots that start exactly side by side have not touched. */
#define CONTACT 1e-6

static void begin_page(fleet_log *log) {
    const relief_fleet_scene *scene = &log->scenario->scene;
    if (scene->map) relief_playback_map(log->playback, 0, scene->map);
    for (size_t i = 0; i < scene->obstacle_count; i++)
        relief_playback_obstacle(log->playback, (relief_placement){scene->obstacles[i].x, scene->obstacles[i].y, 0},
                                 (relief_outline){.radius = scene->obstacles[i].radius});
    for (size_t i = 0; i < scene->robot_count && i < MOST_ON_THE_PAGE; i++) {
        const relief_fleet_robot *r = &scene->robots[i];
        char name[32];
        snprintf(name, sizeof name, "robot %zu", i);
        relief_playback_actor(log->playback, name, (relief_outline){.radius = r->radius},
                              &(relief_placement){r->goal[0], r->goal[1], 0});
    }
}

relief_status relief_fleet_log_begin(fleet_log *log, const relief_scenario *scenario, relief_error *error) {
    size_t count = scenario->scene.robot_count;
    *log = (fleet_log){.scenario = scenario, .trails.robots = count};
    log->tallies = calloc(count, sizeof *log->tallies);
    log->gaps = calloc(count, sizeof *log->gaps);
    if (!log->tallies || !log->gaps) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const double *start = scenario->scene.robots[i].start;
        log->tallies[i] = (robot_tally){.at = {start[0], start[1]}, .arrived_at = NAN, .touched_at = NAN};
    }
    TRY(relief_playback_create("Fleet", scenario->title, &log->playback, error));
    begin_page(log);
    return RELIEF_OK;
}

void relief_fleet_log_free(fleet_log *log) {
    free(log->tallies);
    free(log->gaps);
    relief_buffer_free(&log->trails.points);
    relief_playback_destroy(log->playback);
}

static void tally(robot_tally *t, const double at[2], relief_fleet_state state, double gap, double time, double dt) {
    double dx = at[0] - t->at[0], dy = at[1] - t->at[1];
    t->metres += sqrt(dx * dx + dy * dy);
    memcpy(t->at, at, sizeof t->at);
    if (state == RELIEF_FLEET_WAITING) t->waited += dt;
    if (state != RELIEF_FLEET_ARRIVED)
        t->arrived_at = NAN;
    else if (isnan(t->arrived_at))
        t->arrived_at = time;
    if (gap < -CONTACT && isnan(t->touched_at)) t->touched_at = time;
}

/* Without the zeros that end it, so that steps read 0.1, 0.2 and so on. */
static char *put_time(char *end, double time) {
    int decimals = TIME_DECIMALS;
    for (long long rest = llround(time * 1e6); decimals > 1 && rest % 10 == 0; rest /= 10)
        decimals--;
    return put_decimal(end, time, decimals, ',');
}

static void write_row(FILE *file, double time, size_t robot, const double at[2], relief_fleet_state state) {
    static const char *const names[] = {"moving\n", "waiting\n", "arrived\n"};
    char row[5 * LONGEST_NUMBER], *end = row + sizeof row, *start = end - strlen(names[state]);
    memcpy(start, names[state], (size_t)(end - start));
    start = put_decimal(put_decimal(start, at[1], DECIMALS, ','), at[0], DECIMALS, ',');
    start = put_time(put_decimal(start, (double)robot, 0, ','), time);
    fwrite_unlocked(start, 1, (size_t)(end - start), file);
}

relief_status relief_fleet_log_step(fleet_log *log, const fleet_world *w, FILE *trajectories, relief_error *error) {
    static const relief_activity activities[] = {RELIEF_ACTIVITY_MOVING, RELIEF_ACTIVITY_WAITING,
                                                 RELIEF_ACTIVITY_ARRIVED};
    trail_point *trail;
    TRY(relief_fleet_trails_row(&log->trails, w->steps, &trail, error));
    relief_fleet_gaps(w->truth, log->gaps);
    if (w->steps == 0) fputs("t,robot,x,y,state\n", trajectories);
    for (size_t i = 0; i < log->trails.robots; i++) {
        relief_fleet_body real = relief_fleet_look(w->truth, i);
        relief_fleet_state state = relief_fleet_look(w->fleet, i).state;
        const double *at = real.position;
        write_row(trajectories, time_in(w), i, at, state);
        tally(&log->tallies[i], at, state, log->gaps[i], time_in(w), log->scenario->config.fleet.dt);
        trail[i] = (trail_point){{at[0], at[1]}, trail[i].waited || state == RELIEF_FLEET_WAITING};
        if (i < MOST_ON_THE_PAGE)
            relief_playback_move(log->playback, (int)i, time_in(w), (relief_placement){at[0], at[1], 0},
                                 activities[state]);
    }
    return RELIEF_OK;
}

relief_scenario_outcome relief_fleet_log_sum_up(const fleet_log *log, const fleet_world *w) {
    relief_scenario_outcome sum = {.steps = w->steps, .seconds = time_in(w), .robots = log->trails.robots};
    for (const robot_tally *t = log->tallies; t < log->tallies + sum.robots; t++) {
        sum.arrived += !isnan(t->arrived_at);
        sum.touched += !isnan(t->touched_at);
        sum.metres += t->metres;
        sum.waited += t->waited;
    }
    return sum;
}

static char *put_time_if_any(char *end, double time) { return isnan(time) ? *--end = ',', end : put_time(end, time); }

void relief_fleet_log_write_robots(const fleet_log *log, FILE *file) {
    fputs("robot,arrived_at,touched_at,waited,metres\n", file);
    for (size_t i = 0; i < log->trails.robots; i++) {
        const robot_tally *t = &log->tallies[i];
        char row[5 * LONGEST_NUMBER], *end = row + sizeof row;
        char *start = put_time(put_decimal(end, t->metres, DECIMALS, '\n'), t->waited);
        start = put_decimal(put_time_if_any(put_time_if_any(start, t->touched_at), t->arrived_at), (double)i, 0, ',');
        fwrite(start, 1, (size_t)(end - start), file);
    }
}

relief_status relief_fleet_log_write_page(fleet_log *log, const relief_scenario_outcome *outcome, FILE *file,
                                          relief_error *error) {
    relief_playback *page = log->playback;
    relief_playback_fact(page, "Arrived", "%zu of %zu", outcome->arrived, outcome->robots);
    relief_playback_fact(page, "Time", "%.1f s", outcome->seconds);
    relief_playback_fact(page, "Made contact", "%zu", outcome->touched);
    relief_playback_fact(page, "Distance", "%.0f m", outcome->metres);
    relief_playback_fact(page, "Method", "%s", relief_fleet_settings()->choices[log->scenario->config.fleet.method]);
    if (outcome->robots > MOST_ON_THE_PAGE) relief_playback_fact(page, "Shown", "the first %d", MOST_ON_THE_PAGE);
    return relief_playback_write(page, file, error);
}
