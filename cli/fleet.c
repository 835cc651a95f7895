/* relief fleet */
#include <relief/fleet_io.h>
#include <stdio.h>

#include "cli.h"

static relief_status print_outcome(const arguments *given, const relief_scenario_outcome *o, relief_error *error) {
    if (o->touched) fprintf(stderr, "relief: robots that made contact: %zu; robots.csv says which\n", o->touched);
    if (given->json)
        return print_json(json_pack("{sI sI sI sI sf sf sf}", "robots", (json_int_t)o->robots, "arrived",
                                    (json_int_t)o->arrived, "touched", (json_int_t)o->touched, "steps",
                                    (json_int_t)o->steps, "seconds", o->seconds, "metres", o->metres, "waited",
                                    o->waited),
                          error);
    printf("%zu of %zu robots arrived in %.1f s. Together they drove %.1f m and waited %.1f s.\n"
           "The picture is %s/fleet.png, and %s/index.html plays the run back.\n",
           o->arrived, o->robots, o->seconds, o->metres, o->waited, given->output, given->output);
    return RELIEF_OK;
}

static relief_status run(const arguments *given, relief_error *error) {
    if (!given->output) return REFUSE(error, "relief fleet needs a folder to write: -o DIR");
    relief_scenario *scenario;
    TRY(relief_scenario_load(given->input, given->settings, given->setting_count, &scenario, error));
    relief_scenario_outcome outcome;
    relief_status status = relief_scenario_run(scenario, given->output, &outcome, error);
    relief_scenario_free(scenario);
    if (outcome.is_written) TRY(print_outcome(given, &outcome, error));
    return status;
}

const command fleet_command = {
    .name = "fleet",
    .summary = "Steer a fleet of robots to their goals without contact",
    .usage = "SCENARIO.yaml -o DIR [flags]",
    .example = "relief fleet examples/three_drones.yaml -o relief-fleet --method fields",
    .flags =
        (const flag[]){FOLDER_FLAG,
                       {"method", "routes|fields",
                        "routes, the default, never makes contact; fields is the classic rule", "method"},
                       {"time-limit", "S", "stop after S seconds; the default is the scenario's, or 600", "time_limit"},
                       SET_FLAG,
                       JSON_FLAG,
                       {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
