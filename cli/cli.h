/* What the subcommands share. */
#ifndef RELIEF_CLI_H
#define RELIEF_CLI_H

#include <jansson.h>
#include <relief/relief.h>

#include "base/error.h"

enum { MOST_FLAGS = 32, MOST_SETTINGS = 256 };

typedef struct flag {
    const char *name;
    const char *value; /* as help shows it; NULL if it takes none */
    const char *help;
    const char *setting; /* if not NULL, the flag is short for --set with this key */
} flag;

/* These mean the same in every subcommand. */
// clang-format off
#define FOLDER_FLAG {"output", "DIR", "the folder to write; -o for short", NULL}
#define FILE_FLAG {"output", "FILE", "the file to write, or - for standard output; -o for short", NULL}
#define CONFIG_FLAG {"config", "FILE", "a YAML file of settings", NULL}
#define SET_FLAG {"set", "KEY=VALUE", "one setting, over those of any file; `relief settings` lists them", NULL}
#define THREADS_FLAG {"threads", "N", "CPU threads; the default is 1", "compute.threads"}
#define BACKEND_FLAG {"backend", "cpu|cuda", "where to compute; the default is cpu", "compute.backend"}
#define PICTURE_FLAG {"picture", "FILE.png", "draw the result", NULL}
#define HTML_FLAG {"html", "FILE.html", "write a page to explore the result in", NULL}
#define JSON_FLAG {"json", NULL, "print the outcome as JSON", NULL}
#define STILL_FLAG {"still", NULL, "the sensors stood still: map without poses", NULL}
#define SAVE_FLAG {"save", "FILE", "save the mapper and its survey at the end", NULL}
#define RESUME_FLAG {"resume", "FILE", "go on from a saved state", NULL}
#define UNTIL_FLAG {"until", "S", "stop S seconds after the first pose", NULL}
#define RECORDING_FLAGS UNTIL_FLAG, STILL_FLAG, CONFIG_FLAG, SET_FLAG, THREADS_FLAG, BACKEND_FLAG
// clang-format on

typedef struct arguments arguments;

typedef struct command {
    const char *name, *summary, *usage, *example;
    const flag *flags; /* ends with a NULL name */
    enum { NO_INPUT, NEEDS_INPUT, MAY_HAVE_INPUT } input;
    relief_status (*run)(const arguments *given, relief_error *error);
} command;

struct arguments {
    const command *command;
    const char *input, *output;
    bool json;
    const char *values[MOST_FLAGS]; /* in the order of the command's flags */
    const char *settings[MOST_SETTINGS];
    size_t setting_count;
    char made_values[MOST_FLAGS][256];
};

extern const command map_command, inspect_command, node_command, plan_command, drive_command, track_command,
    fleet_command, demo_command, bench_command, settings_command;

void print_help(const command *c);
relief_status refuse_no_input(const command *c, relief_error *error);

/* `*run` is false if help was asked for, and has been printed. */
relief_status read_arguments(const command *c, int count, char **words, arguments *given, bool *run,
                             relief_error *error);

/* Refuses, before any work is done, an output that cannot be written or would replace an input. If one is standard
 * output, what the command prints goes to standard error from here on. */
relief_status prepare_outputs(arguments *given, relief_error *error);
relief_status check_folder(const char *path, relief_error *error);

/* NULL if the flag was not given, and empty for one that takes no value. */
const char *flag_text(const arguments *given, const char *name);

/* Refuses if the flag was not given. */
relief_status need_flag(const arguments *given, const char *name, relief_error *error);

/* Reads `count` finite numbers with commas between them. Without the flag, `values` stay as they are. */
relief_status flag_numbers(const arguments *given, const char *name, int count, double *values, relief_error *error);

/* A page may be passed on, so it shows no more of a path than its last name. */
const char *title_of(const char *path);

/* Applies --config, and then --set and the flags that are short for it. */
relief_status apply_settings(const arguments *given, const relief_setting *table, void *config, relief_error *error);

/* Prints and frees `value`, which is NULL if building it failed. */
relief_status print_json(json_t *value, relief_error *error);

relief_status recording_options(const arguments *given, relief_recording_options *options, relief_error *error);

void print_notes(const char *lines);

/* Opens the input, and says which of its topics are left out. */
relief_status open_recording(const arguments *given, relief_recording **recording, relief_error *error);

typedef relief_status frame_source(void *source, const relief_frame **frame, relief_error *error);

/* Maps about `frames` frames, with progress on a terminal. `bag` may be NULL. */
relief_status add_frames(const arguments *given, relief_mapping *mapping, frame_source *next, void *source,
                         size_t frames, relief_map_bag *bag, relief_error *error);

/* Writes the folder, and says what came of the mapping. */
relief_status write_mapping(const arguments *given, relief_mapping *mapping, const char *folder, relief_error *error);

#endif
