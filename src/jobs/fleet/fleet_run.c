/* Runs a scenario, and writes its folder. */
#include "base/portable.h"
#include "files/output.h"
#include "jobs/fleet/fleet_log.h"
#include "jobs/picture_file.h"

enum { MAX_LISTED_ROBOTS = 8 }; /* in a message, to keep it to one line */
#define STEP_TOLERANCE 1e-6     /* steps, so that rounding does not lose the step at the time limit itself */

typedef struct fleet_run {
    fleet_world *world;
    fleet_log *log;
    relief_scenario_outcome *outcome;
} fleet_run;

/* The trajectories may not fit in memory, so the scenario runs while this file is written. */
static relief_status simulate_and_write_trajectories(FILE *file, const void *context, relief_error *error) {
    const fleet_run *run = context;
    fleet_world *world = run->world;
    const relief_scenario_config *config = &world->scenario->config;
    uint64_t last_step = (uint64_t)(config->time_limit / config->fleet.dt + STEP_TOLERANCE);
    TRY(relief_fleet_log_step(run->log, world, file, error));
    while (relief_fleet_under_way(world->fleet) && world->steps < last_step && !ferror(file)) {
        TRY(relief_fleet_world_step(world, error));
        TRY(relief_fleet_log_step(run->log, world, file, error));
    }
    *run->outcome = relief_fleet_log_outcome(run->log, world);
    return RELIEF_OK;
}

static relief_status write_robots(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const fleet_run *run = context;
    relief_write_robot_csv(file, run->log->totals, run->outcome->robots);
    return RELIEF_OK;
}

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const fleet_run *run = context;
    const relief_scenario *scenario = run->log->scenario;
    char title[160];
    snprintf(title, sizeof title, "%.48s: %zu of %zu arrived in %.1f s", scenario->title, run->outcome->arrived,
             run->outcome->robots, run->outcome->seconds);
    plot picture;
    TRY(relief_fleet_picture(&scenario->scene, &run->log->trails, title, &picture, error));
    return relief_finish_plot(&picture, file, error);
}

static relief_status write_page(FILE *file, const void *context, relief_error *error) {
    const fleet_run *run = context;
    return relief_fleet_log_write_page(run->log, run->outcome, file, error);
}

static relief_status report_late_robots(const fleet_run *run, relief_error *error) {
    const relief_scenario_outcome *outcome = run->outcome;
    size_t late = outcome->robots - outcome->arrived;
    relief_error_set(error, "the time ran out at %g s, with %zu of %zu still under way: robot%s", outcome->seconds,
                     late, outcome->robots, late > 1 ? "s" : "");
    int listed = 0;
    for (size_t i = 0; i < outcome->robots && listed < MAX_LISTED_ROBOTS; i++) {
        if (!isnan(run->log->totals[i].arrived_at)) continue;
        relief_error_append(error, "%s %zu", listed ? "," : "", i);
        listed++;
    }
    if (late > MAX_LISTED_ROBOTS) relief_error_append(error, ", ...");
    return RELIEF_NO_RESULT;
}

static relief_status run_into_folder(const fleet_run *run, const relief_scenario *scenario, const char *folder,
                                     relief_error *error) {
    TRY_AT(relief_fleet_world_begin(run->world, scenario, error), error, "%s", scenario->title);
    TRY(relief_fleet_log_begin(run->log, scenario, error));
    const output_file files[] = {
        {"trajectories.csv", simulate_and_write_trajectories, run},
        {"robots.csv", write_robots, run},
        {"fleet.png", write_picture, run},
        {"index.html", write_page, run},
    };
    TRY(relief_write_folder(folder, files, LENGTH(files), error));
    run->outcome->is_written = true;
    return run->outcome->arrived == run->outcome->robots ? RELIEF_OK : report_late_robots(run, error);
}

relief_status relief_scenario_run(const relief_scenario *scenario, const char *folder, relief_scenario_outcome *outcome,
                                  relief_error *error) {
    *outcome = (relief_scenario_outcome){0};
    relief_scenario titled = *scenario;
    if (!titled.title) titled.title = "the scenario";
    fleet_world world = {0};
    fleet_log log = {0};
    relief_status status = run_into_folder(&(fleet_run){&world, &log, outcome}, &titled, folder, error);
    relief_fleet_log_free(&log);
    relief_fleet_world_free(&world);
    return status;
}
