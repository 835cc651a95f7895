/* relief node: runs the live node until a signal stops it, and then writes its map. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/portable.h"
#include "commands.h"
#include "mapping.h"
#include "output_checks.h"

#define REPEAT_SECONDS 5 /* between two lines about one problem, whose figures may keep changing */

static volatile sig_atomic_t is_stopping;

static void request_stop(int number) {
    (void)number;
    is_stopping = 1;
}

/* Many robots keep to their last command. So no signal that can be caught may end or suspend a node that drives before
 * it has published a stop. */
static void handle_signals(bool drives) {
    static const int usual[] = {SIGINT, SIGTERM, SIGHUP};
    static const int others[] = {SIGQUIT, SIGTSTP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGPWR};
    for (int i = 0; i < LENGTH(usual); i++)
        signal(usual[i], request_stop);
    for (int i = 0; drives && i < LENGTH(others); i++)
        signal(others[i], request_stop);
    if (drives) signal(SIGTTOU, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

typedef struct output_paths {
    const char *folder;
    const char *state;
} output_paths;

typedef struct printed_line {
    relief_error text;
    time_t time;
} printed_line;

/* What was printed last, so that it is not repeated. */
typedef struct printed_status {
    char *notes; /* owned; NULL at first */
    printed_line problem;
    relief_error save_problem;
    printed_line rig_problem;
    printed_line driving;
} printed_status;

/* Two lines are of the same kind if they agree up to their first number. A line that is news becomes the last. */
static bool is_news(const char *text, printed_line *last) {
    if (strcmp(text, last->text.message) == 0) return false;
    size_t prefix_length = strcspn(text, "0123456789");
    bool is_same_kind = text[prefix_length] && strncmp(text, last->text.message, prefix_length) == 0;
    if (is_same_kind && time(NULL) - last->time < REPEAT_SECONDS) return false;
    relief_error_set(&last->text, "%s", text);
    last->time = time(NULL);
    return true;
}

static void print_changes(relief_node_info info, printed_status *last) {
    if (!last->notes || strcmp(info.notes, last->notes) != 0) {
        print_notes(info.notes);
        free(last->notes);
        last->notes = strdup(info.notes);
    }
    if (is_news(info.rig_problem, &last->rig_problem))
        fprintf(stderr, "relief: %s%s\n", *info.rig_problem ? "wrong map: " : "the frames fit the rig again",
                info.rig_problem);
    if (strcmp(info.save_problem, last->save_problem.message) != 0) {
        fprintf(stderr, "relief: %s%s\n", *info.save_problem ? "not saved: " : "saving again", info.save_problem);
        relief_error_set(&last->save_problem, "%s", info.save_problem);
    }
    if (is_news(info.problem, &last->problem))
        fprintf(stderr, "relief: %s%s\n", *info.problem ? "no map: " : "mapping", info.problem);
    if (is_news(info.driving, &last->driving)) fprintf(stderr, "relief: %s\n", info.driving);
}

/* Live frames cannot be given again, so they are saved even after a failure. But only a good map from a run that did
 * not fail replaces the state. The autosave is ended first: that is quick, and a service manager may kill the node
 * while it writes a large map whole. */
static relief_status save_state(relief_node *node, const char *path, bool has_failed, relief_error *error) {
    relief_mapping *mapping = relief_node_describe(node).mapping;
    relief_status quality = relief_mapping_check(mapping, error);
    if (quality == RELIEF_NO_RESULT) return quality;
    if (has_failed || quality != RELIEF_OK) {
        save_after_failure(mapping, path);
        return quality;
    }
    relief_node_end_autosave(node, NULL);
    return relief_mapping_save(mapping, path, error);
}

/* The state is saved even if the folder fails, and the other way round. */
static relief_status save_results(const arguments *args, relief_node *node, const output_paths *paths, bool has_failed,
                                  relief_error *error) {
    relief_node_info info = relief_node_describe(node);
    fprintf(stderr, "relief: frames dropped for being old: %zu; without a pose: %zu; damaged messages: %zu\n",
            info.dropped, info.without_pose, info.damaged);
    if (!info.mapping)
        return FAIL(error, RELIEF_NO_RESULT, "nothing was mapped%s%s", *info.problem ? ": " : "", info.problem);
    relief_error cause;
    relief_mapping_set_title(info.mapping, "A live ROS 2 map");
    relief_status saved = save_state(node, paths->state, has_failed || *info.rig_problem, &cause);
    TRY(write_mapping(args, info.mapping, paths->folder, error));
    TRY(check_rig(args, info.mapping, error));
    return saved == RELIEF_OK ? RELIEF_OK : FAIL(error, saved, "%s", cause.message);
}

/* `*view` is NULL if none was asked for. */
static relief_status open_view(const arguments *args, relief_view **view, relief_error *error) {
    const char *address = flag_text(args, "view-address");
    *view = NULL;
    if (!address && !flag_text(args, "view")) return RELIEF_OK;
    TRY(relief_view_create(address, view, error));
    fprintf(stderr, "relief: the live view is at %s\n", relief_view_url(*view));
    return RELIEF_OK;
}

static relief_status spin_until_stopped(relief_node *node, relief_error *error) {
    printed_status last = {0};
    relief_status status = RELIEF_OK;
    while (!is_stopping && status == RELIEF_OK) {
        status = relief_node_spin(node, error);
        if (status == RELIEF_OK) print_changes(relief_node_describe(node), &last);
    }
    relief_node_stop_robot(node);
    free(last.notes);
    return status;
}

static relief_status run(const arguments *args, relief_error *error) {
    char dated_folder[64];
    strftime(dated_folder, sizeof dated_folder, "relief-%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    const char *folder = args->output ? args->output : dated_folder;
    char default_state[PATH_MAX + NAME_MAX];
    snprintf(default_state, sizeof default_state, "%s/state.relief", folder);
    output_paths paths = {folder, flag_text(args, "save") ? flag_text(args, "save") : default_state};
    relief_node_options options = {.saved_state = flag_text(args, "resume"),
                                   .drives = flag_text(args, "drive"),
                                   .ros_arguments = args->ros_words,
                                   .ros_argument_count = args->ros_word_count};
    relief_node *node;
    TRY(recording_options(args, &options.recording, error));
    TRY(check_writable_folder(folder, error));
    handle_signals(options.drives);
    TRY(relief_node_start(&options, &node, error));
    relief_view *view;
    relief_status opened = open_view(args, &view, error);
    if (opened != RELIEF_OK) {
        relief_node_destroy(node);
        return opened;
    }
    relief_node_show(node, view);
    if (!is_stream(paths.state)) relief_node_autosave(node, paths.state);

    /* The map is saved after a failure too, but the first failure is the one to report. */
    relief_status status = spin_until_stopped(node, error);
    relief_view_destroy(view);
    relief_status saved = save_results(args, node, &paths, status != RELIEF_OK, status == RELIEF_OK ? error : NULL);
    relief_node_destroy(node);
    return status == RELIEF_OK ? saved : status;
}

const subcommand node_command = {
    .name = "node",
    .summary = "Map live ROS 2 topics, publish the map, and drive to goals; Ctrl-C writes the map",
    .usage = "[-o DIR] [flags] [--ros-args ...]",
    .example = "relief node -o out --set robot.max_step=0.15",
    .flags = (const flag[]){{"output", "DIR", "the folder to write at the end; the default is relief-DATE-TIME", NULL},
                            {"drive", NULL, "take goals on goal_pose, and publish commands on cmd_vel", NULL},
                            {"view", NULL, "show the map live in a browser, at http://127.0.0.1:8740", NULL},
                            {"view-address", "HOST:PORT",
                             "show it there instead; 0.0.0.0 lets the whole network see it", NULL},
                            STILL_FLAG,
                            IGNORE_POSES_FLAG,
                            TRUST_FLAG,
                            CONFIG_FLAG,
                            SET_FLAG,
                            THREADS_FLAG,
                            BACKEND_FLAG,
                            {"save", "FILE", "the state to keep up to date; the default is DIR/state.relief", NULL},
                            RESUME_FLAG,
                            JSON_FLAG,
                            ROS_FLAG,
                            {0}},
    .run = run,
};
