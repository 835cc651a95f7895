/* relief fleet: runs a fleet's scenario into a folder. */
#include <relief/fleet_io.h>
#include <stdio.h>

#include "commands.h"

static relief_status print_outcome(const arguments *args, const relief_scenario_outcome *outcome, relief_error *error) {
    if (outcome->touched)
        fprintf(stderr, "relief: robots that made contact: %zu; robots.csv says which\n", outcome->touched);
    if (args->json)
        return print_json(json_pack("{sI sI sI sI sf sf sf}", "robots", (json_int_t)outcome->robots, "arrived",
                                    (json_int_t)outcome->arrived, "touched", (json_int_t)outcome->touched, "steps",
                                    (json_int_t)outcome->steps, "seconds", outcome->seconds, "metres", outcome->metres,
                                    "waited", outcome->waited),
                          error);
    printf("%zu of %zu robots arrived in %.1f s. Together they drove %.1f m and waited %.1f s.\n"
           "The picture is %s/fleet.png, and %s/index.html plays the run back.\n",
           outcome->arrived, outcome->robots, outcome->seconds, outcome->metres, outcome->waited, args->output,
           args->output);
    return RELIEF_OK;
}

static relief_status run(const arguments *args, relief_error *error) {
    if (!args->output) return REFUSE(error, "relief fleet needs a folder to write: -o DIR");
    relief_scenario *scenario;
    TRY(relief_scenario_load(args->input, args->settings, args->setting_count, &scenario, error));
    relief_scenario_outcome outcome;
    relief_status status = relief_scenario_run(scenario, args->output, &outcome, error);
    relief_scenario_free(scenario);
    if (outcome.is_written) TRY(print_outcome(args, &outcome, error));
    return status;
}

const subcommand fleet_command = {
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
