/* The relief command. It finds the subcommand, runs it, and turns its status into an exit code. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "base/spelling.h"
#include "commands.h"
#include "output_checks.h"

enum { EXIT_JOB_FAILED = 1, EXIT_BAD_INPUT = 2 };

static const subcommand *const commands[] = {&map_command,   &inspect_command, &node_command,  &plan_command,
                                             &drive_command, &track_command,   &fleet_command, &demo_command,
                                             &bench_command, &settings_command};

static pthread_t main_thread;
static _Thread_local bool is_main_thread;

static void print_overview(FILE *file) {
    fputs("Relief makes terrain maps from depth images, lidar and odometry, and plans, drives and tracks on them.\n\n"
          "usage: relief COMMAND [--help]\n\n",
          file);
    for (int i = 0; i < LENGTH(commands); i++)
        fprintf(file, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nStart with `relief demo`. `relief help COMMAND` gives a command's flags and an example.\n"
          "The exit status is 0 for success, 1 if the job could not be done, and 2 for bad arguments or input.\n",
          file);
}

static relief_status find_command(const char *name, const subcommand **command, relief_error *error) {
    spelling search = {.typed = name};
    for (int i = 0; i < LENGTH(commands); i++) {
        *command = commands[i];
        if (strcmp(name, commands[i]->name) == 0) return RELIEF_OK;
        relief_spelling_consider(&search, commands[i]->name);
    }
    if (is_near_miss(&search))
        return REFUSE(error, "there is no command \"%.200s\"; the nearest is \"%s\"", name, search.nearest);
    return REFUSE(error, "there is no command \"%.200s\"; see relief --help", name);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* `topic` is NULL for the overview. */
static relief_status show_help(const char *topic, relief_error *error) {
    if (!topic || asks_for_help(topic)) {
        print_overview(stdout);
        return RELIEF_OK;
    }
    const subcommand *command;
    TRY(find_command(topic, &command, error));
    print_help(command);
    return RELIEF_OK;
}

/* `words` starts after the program's name, and ends with NULL. */
static relief_status run(int count, char **words, relief_error *error) {
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0) {
        puts("relief " RELIEF_VERSION);
        return RELIEF_OK;
    }
    if (asks_for_help(words[0])) return show_help(words[1], error);
    const subcommand *command;
    TRY(find_command(words[0], &command, error));
    arguments args;
    TRY(read_arguments(command, count, words, &args, error));
    if (args.wants_help) return show_help(command->name, error);
    TRY(prepare_outputs(&args, error));
    return command->run(&args, error);
}

/* The main thread blocks signals while it commits files. So other threads pass a signal on to it, and do not end the
 * process themselves. */
static void forward_to_main_thread(int number) {
    if (is_main_thread) signal(number, SIG_DFL);
    pthread_kill(main_thread, number);
}

/* When an allocation fails, Jansson may drop a key or a letter and go on. Exiting is safer, and unfinished output needs
 * no cleaning up. */
static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (memory) return memory;
    fputs("relief: out of memory\n", stderr);
    _Exit(EXIT_JOB_FAILED);
}

static void prepare_process(void) {
    static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    main_thread = pthread_self();
    is_main_thread = true;
    for (int i = 0; i < LENGTH(stop_signals); i++) {
        /* A signal that was ignored, as under nohup, stays ignored. */
        if (signal(stop_signals[i], forward_to_main_thread) == SIG_IGN) signal(stop_signals[i], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
    json_set_alloc_funcs(allocate_or_exit, free);
}

int main(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    prepare_process();
    relief_error error;
    relief_status status = run(count - 1, words + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == RELIEF_OK)
        status = FAIL(&error, RELIEF_WRITE_FAILED, "cannot write the output: %m");
    if (status == RELIEF_OK) return EXIT_SUCCESS;
    fprintf(stderr, "relief: %s\n", error.message);
    return status == RELIEF_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_JOB_FAILED;
}
