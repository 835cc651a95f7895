/* relief drive: drives a simulated rover over one or more courses, and reports how each drive went. */
#include <stdlib.h>

#include "commands.h"
#include "drive_recorder.h"

enum { MAX_RUNS = 10000, MAX_SEED = 1 << 23 }; /* their sum stays far within an int */

typedef struct drive_job {
    const arguments *args;
    relief_navigator_config config;
    relief_map_config mapper; /* only the limits of its robot are used */
    sim_course_kind course;
    int first_seed, runs;
    int outcomes[SIM_OUT_OF_TIME + 1]; /* how many drives ended in each way */
    json_t *results;                   /* a list, with an entry for each drive */
} drive_job;

static const char *const course_names[] = {"hazards", "asphalt"};

static relief_status flag_integer(const arguments *args, const char *name, int low, int high, int *value,
                                  relief_error *error) {
    double number = *value;
    TRY(flag_numbers(args, name, 1, &number, error));
    if (number < low || number > high || number != floor(number))
        return REFUSE(error, "--%s is %s, but must be a whole number from %d to %d", name, flag_text(args, name), low,
                      high);
    *value = (int)number;
    return RELIEF_OK;
}

static relief_status read_job(const arguments *args, drive_job *job, relief_error *error) {
    *job = (drive_job){.args = args, .config = relief_navigator_default_config(), .first_seed = 1, .runs = 1};
    TRY(flag_integer(args, "seed", 0, MAX_SEED, &job->first_seed, error));
    TRY(flag_integer(args, "runs", 1, MAX_RUNS, &job->runs, error));
    if (args->output && job->runs > 1)
        return REFUSE(error, "-o writes one drive: leave out --runs, and choose it by --seed");
    const char *course = flag_text(args, "course");
    if (course && strcmp(course, course_names[SIM_ASPHALT]) == 0)
        job->course = SIM_ASPHALT;
    else if (course && strcmp(course, course_names[SIM_HAZARDS]) != 0)
        return REFUSE(error, "--course is \"%s\", but must be hazards or asphalt", course);

    relief_robot_description robot = {0};
    TRY(apply_robot_settings(args, relief_navigator_settings(), &job->config, &robot, error));
    job->mapper = relief_map_default_config();
    return relief_robot_apply(&robot, relief_map_settings(), &job->mapper, error);
}

/* Keeps four decimals. JSON has no infinity, so that becomes null. */
static json_t *rounded(double value) { return isfinite(value) ? json_real(round(value * 1e4) / 1e4) : json_null(); }

static json_t *describe_drive(const drive_job *job, int seed, const sim_episode *episode) {
    const sim_result *result = &episode->result;
    json_t *summary = json_object();
    json_object_set_new(summary, "course", json_string(course_names[job->course]));
    json_object_set_new(summary, "seed", json_integer(seed));
    json_object_set_new(summary, "outcome", json_string(sim_outcome_name(result->outcome)));
    json_object_set_new(summary, "reason", json_string(episode->navigation.reason));
    json_object_set_new(summary, "seconds", rounded(episode->rover.state.time));
    json_object_set_new(summary, "metres", rounded(episode->rover.travelled));
    json_object_set_new(summary, "straight_metres", rounded(hypot(episode->course.goal.x, episode->course.goal.y)));
    json_object_set_new(summary, "most_aside", rounded(result->max_lateral_offset));
    json_object_set_new(summary, "goal_error", rounded(result->goal_error));
    json_object_set_new(summary, "least_gap", rounded(result->min_gap));
    json_object_set_new(summary, "least_walker_gap", rounded(result->min_walker_gap));
    json_object_set_new(summary, "most_roll_deg", rounded(result->max_roll / DEGREE));
    json_object_set_new(summary, "most_load_transfer", rounded(result->max_load_transfer));
    json_object_set_new(summary, "plans", json_integer((json_int_t)episode->navigation.plans));
    json_object_set_new(summary, "unsafe_cycles", json_integer(result->unsafe_cycles));
    return summary;
}

static void print_outcome(int seed, const sim_episode *episode) {
    const sim_result *result = &episode->result;
    printf("Seed %d: %s after %.1f s and %.1f m; plans %d, most roll %.1f degrees", seed,
           sim_outcome_name(result->outcome), episode->rover.state.time, episode->rover.travelled,
           (int)episode->navigation.plans, result->max_roll / DEGREE);
    if (episode->course.walker.box)
        printf(", nearest hazard %.2f m, walker %.2f m\n", result->min_gap, result->min_walker_gap);
    else
        printf(", at most %.3f m off straight\n", result->max_lateral_offset);
    if (result->outcome == SIM_GAVE_UP) printf("  The navigator says: %s\n", episode->navigation.reason);
    fflush(stdout);
}

static relief_status drive_to_the_end(drive_job *job, int seed, sim_episode *episode, drive_recorder *recorder,
                                      relief_error *error) {
    const char *folder = job->args->output;
    if (folder) TRY(begin_recording(recorder, episode, error));
    while (episode->result.outcome == SIM_RUNNING) {
        TRY(sim_episode_step(episode, error));
        if (folder) TRY(record_cycle(recorder, episode, error));
    }
    job->outcomes[episode->result.outcome]++;
    json_t *result = describe_drive(job, seed, episode);
    if (json_array_append_new(job->results, result) != 0) return OUT_OF_MEMORY(error);
    if (!job->args->json) print_outcome(seed, episode);
    if (!folder) return RELIEF_OK;
    char *summary = json_dumps(result, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    relief_status status = summary ? write_recording(recorder, episode, summary, folder, error) : OUT_OF_MEMORY(error);
    free(summary);
    return status;
}

static relief_status drive_all(drive_job *job, relief_error *error) {
    for (int seed = job->first_seed; seed < job->first_seed + job->runs; seed++) {
        sim_episode *episode;
        TRY(sim_episode_create(job->course, (uint64_t)seed, &job->config, &job->mapper.robot, &episode, error));
        drive_recorder recorder = {0};
        snprintf(recorder.title, sizeof recorder.title, "The %s course, seed %d", course_names[job->course], seed);
        relief_status status = drive_to_the_end(job, seed, episode, &recorder, error);
        end_recording(&recorder);
        sim_episode_destroy(episode);
        TRY(status);
    }
    int arrived = job->outcomes[SIM_ARRIVED];
    int contacts = job->outcomes[SIM_CONTACT];
    int rollovers = job->outcomes[SIM_ROLLOVER];
    if (job->args->json)
        TRY(print_json(json_pack("{si si si sO}", "arrived", arrived, "contacts", contacts, "rollovers", rollovers,
                                 "runs", job->results),
                       error));
    else if (job->args->output)
        printf("Watch it in %s/index.html\n", job->args->output);
    else if (job->runs > 1)
        printf("Arrived %d of %d; contacts %d, rollovers %d\n", arrived, job->runs, contacts, rollovers);
    if (arrived == job->runs) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "%d of %d drives did not reach the goal", job->runs - arrived, job->runs);
}

static relief_status run(const arguments *args, relief_error *error) {
    drive_job job;
    TRY(read_job(args, &job, error));
    job.results = json_array();
    if (!job.results) return OUT_OF_MEMORY(error);
    relief_status status = drive_all(&job, error);
    json_decref(job.results);
    return status;
}

const subcommand drive_command = {
    .name = "drive",
    .summary = "Map, plan and drive over a simulated course, with no data needed",
    .usage = "[-o DIR] [flags]",
    .example = "relief drive --seed 7 -o relief-drive",
    .flags = (const flag[]){FOLDER_FLAG,
                            {"seed", "N", "which course to make; the default is 1", NULL},
                            {"runs", "N", "drive this many seeds in a row", NULL},
                            {"course", "hazards|asphalt", "the default is hazards", NULL},
                            CONFIG_FLAG,
                            SET_FLAG,
                            THREADS_FLAG,
                            BACKEND_FLAG,
                            JSON_FLAG,
                            {0}},
    .input = NO_INPUT,
    .run = run,
};
