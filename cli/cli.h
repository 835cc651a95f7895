/* What the subcommands share. */
#ifndef RELIEF_CLI_H
#define RELIEF_CLI_H

#include <relief/relief.h>

#include "base/error.h"

enum { MOST_SETTINGS = 256 };

typedef struct arguments {
    const char *input, *output;
    bool json;
    relief_recording_options options;
    const char *settings[MOST_SETTINGS];
    char threads[64], backend[64]; /* those flags, as settings */
} arguments;

typedef struct command {
    const char *name, *summary, *usage, *example;
    const char *flags; /* the letters of those that it takes */
    bool takes_input;
    relief_status (*run)(const arguments *given, relief_error *error);
} command;

extern const command map_command, bench_command, demo_command, settings_command;

/* `*run` is false if help was asked for, and has been printed. */
relief_status read_arguments(const command *c, int count, char **words, arguments *given, bool *run,
                             relief_error *error);

typedef relief_status frame_source(void *source, const relief_frame **frame, relief_error *error);

/* Maps about `frames` frames with progress on a terminal, writes the folder, and says what came of it. */
relief_status map_frames(const relief_rig *rig, frame_source *next, void *source, size_t frames, const char *folder,
                         relief_error *error);

#endif
