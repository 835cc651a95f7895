/* relief drive */
#include <stdlib.h>

#include "cli.h"
#include "drive_recorder.h"

enum { MOST_RUNS = 10000, MOST_SEED = 1 << 23 };

typedef struct job {
    const arguments *given;
    relief_control_config config;
    sim_course_kind course;
    int first_seed, runs;
    int outcomes[SIM_OUT_OF_TIME + 1];
    json_t *results;
} job;

static const char *const course_names[] = {"hazards", "asphalt"};

static relief_status whole_flag(const arguments *given, const char *name, int low, int high, int *value,
                                relief_error *error) {
    double number = *value;
    TRY(flag_numbers(given, name, 1, &number, error));
    if (number < low || number > high || number != floor(number))
        return REFUSE(error, "--%s is %s, but must be a whole number from %d to %d", name, flag_text(given, name), low,
                      high);
    *value = (int)number;
    return RELIEF_OK;
}

static relief_status read_job(const arguments *given, job *j, relief_error *error) {
    *j = (job){.given = given, .config = relief_control_default_config(), .first_seed = 1, .runs = 1};
    TRY(whole_flag(given, "seed", 0, MOST_SEED, &j->first_seed, error));
    TRY(whole_flag(given, "runs", 1, MOST_RUNS, &j->runs, error));
    if (given->output && j->runs > 1)
        return REFUSE(error, "-o writes one drive: leave out --runs, and choose it by --seed");
    const char *course = flag_text(given, "course");
    if (course && strcmp(course, course_names[SIM_ASPHALT]) == 0)
        j->course = SIM_ASPHALT;
    else if (course && strcmp(course, course_names[SIM_HAZARDS]) != 0)
        return REFUSE(error, "--course is \"%s\", but must be hazards or asphalt", course);
    return apply_settings(given, relief_control_settings(), &j->config, error);
}

/* JSON has no infinity. */
static json_t *rounded(double value) { return isfinite(value) ? json_real(round(value * 1e4) / 1e4) : json_null(); }

static json_t *describe(const job *j, int seed, const sim_episode *m) {
    const sim_result *v = &m->result;
    return json_pack("{ss si ss so so so so so so so so so si si}", "course", course_names[j->course], "seed", seed,
                     "outcome", sim_outcome_name(v->outcome), "seconds", rounded(m->rover.state.time), "metres",
                     rounded(m->rover.travelled), "straight_metres", rounded(hypot(m->course.goal.x, m->course.goal.y)),
                     "most_aside", rounded(v->max_lateral_offset), "goal_error", rounded(v->goal_error), "least_gap",
                     rounded(v->min_gap), "least_walker_gap", rounded(v->min_walker_gap), "most_roll_deg",
                     rounded(v->max_roll / DEGREE), "most_load_transfer", rounded(v->max_load_transfer), "plans",
                     m->navigator.plans, "unsafe_cycles", v->unsafe_cycles);
}

static void print_outcome(int seed, const sim_episode *m) {
    const sim_result *v = &m->result;
    printf("Seed %d: %s after %.1f s and %.1f m; plans %d, most roll %.1f degrees", seed, sim_outcome_name(v->outcome),
           m->rover.state.time, m->rover.travelled, m->navigator.plans, v->max_roll / DEGREE);
    if (m->course.walker.box)
        printf(", nearest hazard %.2f m, walker %.2f m\n", v->min_gap, v->min_walker_gap);
    else
        printf(", at most %.3f m off straight\n", v->max_lateral_offset);
    fflush(stdout);
}

static relief_status drive_to_the_end(job *j, int seed, sim_episode *m, drive_recorder *recorder, relief_error *error) {
    const char *folder = j->given->output;
    if (folder) TRY(begin_recording(recorder, m, error));
    while (m->result.outcome == SIM_RUNNING) {
        TRY(sim_episode_step(m, error));
        if (folder) record_cycle(recorder, m);
    }
    j->outcomes[m->result.outcome]++;
    json_t *result = describe(j, seed, m);
    if (json_array_append_new(j->results, result) != 0) return OUT_OF_MEMORY(error);
    if (!j->given->json) print_outcome(seed, m);
    if (!folder) return RELIEF_OK;
    char *summary = json_dumps(result, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    relief_status status = summary ? write_recording(recorder, m, summary, folder, error) : OUT_OF_MEMORY(error);
    free(summary);
    return status;
}

static relief_status drive_all(job *j, relief_error *error) {
    for (int seed = j->first_seed; seed < j->first_seed + j->runs; seed++) {
        sim_episode *episode;
        TRY(sim_episode_create(j->course, (uint64_t)seed, &j->config, &episode, error));
        drive_recorder recorder = {0};
        snprintf(recorder.title, sizeof recorder.title, "The %s course, seed %d", course_names[j->course], seed);
        relief_status status = drive_to_the_end(j, seed, episode, &recorder, error);
        end_recording(&recorder), sim_episode_destroy(episode);
        TRY(status);
    }
    int arrived = j->outcomes[SIM_ARRIVED], contacts = j->outcomes[SIM_CONTACT], rollovers = j->outcomes[SIM_ROLLOVER];
    if (j->given->json)
        TRY(print_json(json_pack("{si si si sO}", "arrived", arrived, "contacts", contacts, "rollovers", rollovers,
                                 "runs", j->results),
                       error));
    else if (j->given->output)
        printf("Watch it in %s/index.html\n", j->given->output);
    else if (j->runs > 1)
        printf("Arrived %d of %d; contacts %d, rollovers %d\n", arrived, j->runs, contacts, rollovers);
    if (arrived == j->runs) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "%d of %d drives did not reach the goal", j->runs - arrived, j->runs);
}

static relief_status run(const arguments *given, relief_error *error) {
    job j;
    TRY(read_job(given, &j, error));
    if (!(j.results = json_array())) return OUT_OF_MEMORY(error);
    relief_status status = drive_all(&j, error);
    json_decref(j.results);
    return status;
}

const command drive_command = {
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
