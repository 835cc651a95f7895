/* relief node */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli.h"

#define REPEAT_SECONDS 5 /* between two lines about one problem, whose figures may keep changing */

static volatile sig_atomic_t is_stopping;

static void stop(int signal) { (void)signal, is_stopping = 1; }

typedef struct told {
    relief_error notes, problem;
    time_t at;
} told;

static void tell_changes(relief_node_info info, told *last) {
    if (strcmp(info.notes, last->notes.message) != 0)
        print_notes(info.notes), relief_error_set(&last->notes, "%s", info.notes);
    size_t words = strcspn(info.problem, "0123456789");
    bool is_same_kind = *info.problem && strncmp(info.problem, last->problem.message, words) == 0;
    if (strcmp(info.problem, last->problem.message) == 0 || (is_same_kind && time(NULL) - last->at < REPEAT_SECONDS))
        return;
    fprintf(stderr, "relief: %s%s\n", *info.problem ? "no map: " : "mapping", info.problem);
    relief_error_set(&last->problem, "%s", info.problem), last->at = time(NULL);
}

/* The state is saved even if the folder fails, and the other way round. */
static relief_status save(const arguments *given, relief_node_info info, const char *folder, relief_error *error) {
    fprintf(stderr, "relief: frames dropped for being old: %zu; without a pose: %zu; damaged messages: %zu\n",
            info.dropped, info.without_pose, info.damaged);
    if (!info.mapping)
        return FAIL(error, RELIEF_NO_RESULT, "nothing was mapped%s%s", *info.problem ? ": " : "", info.problem);
    char state[PATH_MAX + 16];
    snprintf(state, sizeof state, "%s/state.relief", folder);
    relief_error cause;
    relief_mapping_set_title(info.mapping, "A live ROS 2 map");
    relief_status saved =
        relief_mapping_save(info.mapping, flag_text(given, "save") ? flag_text(given, "save") : state, &cause);
    TRY(write_mapping(given, info.mapping, folder, error));
    return saved == RELIEF_OK ? RELIEF_OK : FAIL(error, saved, "%s", cause.message);
}

static relief_status run(const arguments *given, relief_error *error) {
    char dated[64];
    strftime(dated, sizeof dated, "relief-%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    const char *folder = given->output ? given->output : dated;
    relief_recording_options options;
    relief_node *node;
    TRY(recording_options(given, &options, error));
    TRY(check_folder(folder, error));
    signal(SIGINT, stop), signal(SIGTERM, stop), signal(SIGHUP, stop), signal(SIGPIPE, SIG_IGN);
    TRY(relief_node_create(&options, flag_text(given, "resume"), &node, error));

    relief_status status = RELIEF_OK;
    for (told last = {0}; !is_stopping && (status = relief_node_spin(node, error)) == RELIEF_OK;)
        tell_changes(relief_node_describe(node), &last);
    relief_status saved = save(given, relief_node_describe(node), folder, status == RELIEF_OK ? error : NULL);
    relief_node_destroy(node);
    return status == RELIEF_OK ? saved : status;
}

const command node_command = {
    .name = "node",
    .summary = "Map live ROS 2 topics, and publish the map; Ctrl-C saves it",
    .usage = "[-o DIR] [flags]",
    .example = "relief node -o out --set robot.max_step=0.15",
    .flags =
        (const flag[]){{"output", "DIR", "the folder to write at the end; the default is relief-DATE-TIME", NULL},
                       STILL_FLAG,
                       CONFIG_FLAG,
                       SET_FLAG,
                       THREADS_FLAG,
                       BACKEND_FLAG,
                       {"save", "FILE", "where to save the mapper at the end; the default is DIR/state.relief", NULL},
                       RESUME_FLAG,
                       JSON_FLAG,
                       {0}},
    .run = run,
};
