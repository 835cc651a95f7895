/* Runs a scenario into a folder. */
#include <math.h>

#include "files/folder.h"
#include "jobs/fleet/fleet_log.h"
#include "jobs/picture_file.h"

enum { MOST_NAMED = 8 };

static relief_status step_to_the_end(fleet_world *w, fleet_log *log, FILE *trajectories, relief_error *error) {
    const relief_scenario_config *c = &w->scenario->config;
    uint64_t last_step = (uint64_t)(c->time_limit / c->fleet.dt + 1e-6);
    TRY(relief_fleet_log_step(log, w, trajectories, error));
    while (relief_fleet_under_way(w->fleet) && w->steps < last_step && !ferror(trajectories)) {
        TRY(relief_fleet_world_step(w, error));
        TRY(relief_fleet_log_step(log, w, trajectories, error));
    }
    return RELIEF_OK;
}

static relief_status write_picture(const fleet_log *log, const relief_scenario_outcome *outcome, FILE *file,
                                   relief_error *error) {
    char title[160];
    snprintf(title, sizeof title, "%.48s: %zu of %zu arrived in %.1f s", log->scenario->title, outcome->arrived,
             outcome->robots, outcome->seconds);
    plot p;
    TRY(relief_fleet_picture(&log->scenario->scene, &log->trails, title, &p, error));
    return relief_finish_plot(&p, file, error);
}

static relief_status write_files(fleet_world *w, fleet_log *log, output_folder *out, relief_scenario_outcome *outcome,
                                 relief_error *error) {
    TRY(relief_folder_start_file(out, "trajectories.csv", error));
    TRY(relief_folder_end_file(out, step_to_the_end(w, log, out->file, error), error));
    *outcome = relief_fleet_log_sum_up(log, w);
    TRY(relief_folder_start_file(out, "robots.csv", error));
    relief_fleet_log_write_robots(log, out->file);
    TRY(relief_folder_end_file(out, RELIEF_OK, error));
    TRY(relief_folder_start_file(out, "fleet.png", error));
    TRY(relief_folder_end_file(out, write_picture(log, outcome, out->file, error), error));
    TRY(relief_folder_start_file(out, "index.html", error));
    TRY(relief_folder_end_file(out, relief_fleet_log_write_page(log, outcome, out->file, error), error));
    return relief_folder_commit(out, error);
}

static relief_status name_the_late(const fleet_log *log, const relief_scenario_outcome *outcome, relief_error *error) {
    size_t late = outcome->robots - outcome->arrived;
    relief_error_set(error, "the time ran out at %g s, with %zu of %zu still under way: robot%s", outcome->seconds,
                     late, outcome->robots, late > 1 ? "s" : "");
    for (size_t i = 0, named = 0; named < late && named < MOST_NAMED; i++)
        if (isnan(log->tallies[i].arrived_at)) relief_error_append(error, "%s %zu", named++ ? "," : "", i);
    if (late > MOST_NAMED) relief_error_append(error, ", ...");
    return RELIEF_NO_RESULT;
}

static relief_status run(fleet_world *w, fleet_log *log, const relief_scenario *scenario, const char *folder,
                         relief_scenario_outcome *outcome, relief_error *error) {
    TRY_AT(relief_fleet_world_begin(w, scenario, error), error, "%s", scenario->title);
    TRY(relief_fleet_log_begin(log, scenario, error));
    output_folder out;
    TRY(relief_folder_begin(&out, folder, error));
    relief_status status = write_files(w, log, &out, outcome, error);
    relief_folder_end(&out);
    TRY(status);
    outcome->is_written = true;
    return outcome->arrived == outcome->robots ? RELIEF_OK : name_the_late(log, outcome, error);
}

relief_status relief_scenario_run(const relief_scenario *scenario, const char *folder, relief_scenario_outcome *outcome,
                                  relief_error *error) {
    *outcome = (relief_scenario_outcome){0};
    relief_scenario titled = *scenario;
    if (!titled.title) titled.title = "the scenario";
    fleet_world w = {0};
    fleet_log log = {0};
    relief_status status = run(&w, &log, &titled, folder, outcome, error);
    relief_fleet_log_free(&log);
    relief_fleet_world_free(&w);
    return status;
}
