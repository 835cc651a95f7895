#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "base/spelling.h"
#include "cli.h"

static const command *const commands[] = {&map_command,   &inspect_command, &node_command,  &plan_command,
                                          &drive_command, &track_command,   &fleet_command, &demo_command,
                                          &bench_command, &settings_command};

static pthread_t main_thread;
static _Thread_local bool is_main_thread;

static void print_overview(FILE *to) {
    fputs("Relief makes terrain maps from depth images, lidar and odometry, and plans, drives and tracks on them.\n\n"
          "usage: relief COMMAND [--help]\n\n",
          to);
    for (int i = 0; i < LENGTH(commands); i++)
        fprintf(to, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nStart with `relief demo`. `relief help COMMAND` gives a command's flags and an example.\n"
          "The exit status is 0 for success, 1 if the job could not be done, and 2 for bad arguments or input.\n",
          to);
}

static relief_status find_command(const char *name, const command **found, relief_error *error) {
    spelling search = {.typed = name};
    for (int i = 0; i < LENGTH(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) return *found = commands[i], RELIEF_OK;
        relief_spelling_consider(&search, commands[i]->name);
    }
    if (is_near_miss(&search))
        return REFUSE(error, "there is no command \"%.200s\"; the nearest is \"%s\"", name, search.nearest);
    return REFUSE(error, "there is no command \"%.200s\"; see relief --help", name);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static relief_status run(int count, char **words, relief_error *error) {
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0)
        return puts("relief " RELIEF_VERSION), RELIEF_OK;
    bool helps = asks_for_help(words[0]), wanted;
    if (helps && (count == 1 || asks_for_help(words[1]))) return print_overview(stdout), RELIEF_OK;
    const command *c;
    TRY(find_command(words[helps], &c, error));
    if (helps) return print_help(c), RELIEF_OK;
    arguments given;
    TRY(read_arguments(c, count, words, &given, &wanted, error));
    if (!wanted) return RELIEF_OK;
    TRY(prepare_outputs(&given, error));
    return c->run(&given, error);
}

/* The main thread holds signals back while it puts files in place, so no other thread may act on one. */
static void end_on_main_thread(int number) {
    if (is_main_thread) signal(number, SIG_DFL);
    pthread_kill(main_thread, number);
}

/* Jansson drops a key or a letter that it has no memory for, and goes on. Unfinished output needs no tidying up. */
static void *allocate_or_end(size_t size) {
    void *memory = malloc(size);
    if (!memory) fputs("relief: out of memory\n", stderr), _Exit(1);
    return memory;
}

static void prepare_process(void) {
    main_thread = pthread_self(), is_main_thread = true;
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0}; *number; number++)
        if (signal(*number, end_on_main_thread) == SIG_IGN) signal(*number, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
    json_set_alloc_funcs(allocate_or_end, free);
}

int main(int count, char **words) {
    if (count < 2) return print_overview(stderr), 2;
    prepare_process();
    relief_error error;
    relief_status status = run(count - 1, words + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == RELIEF_OK)
        status = FAIL(&error, RELIEF_WRITE_FAILED, "cannot write the output: %m");
    if (status == RELIEF_OK) return 0;
    fprintf(stderr, "relief: %s\n", error.message);
    return status == RELIEF_BAD_INPUT ? 2 : 1;
}
