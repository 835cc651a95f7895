/* What the subcommands that map share: opening the input, adding its frames, and reporting the result. */
#ifndef RELIEF_CLI_MAPPING_H
#define RELIEF_CLI_MAPPING_H

#include "arguments.h"

relief_status recording_options(const arguments *args, relief_recording_options *options, relief_error *error);

/* Prints each line to standard error. One that is indented continues the one before. */
void print_notes(const char *lines);

/* Opens the input, and says which of its topics are left out. */
relief_status open_recording(const arguments *args, relief_recording **recording, relief_error *error);

typedef struct frame_source {
    relief_status (*next)(void *context, const relief_frame **frame, relief_error *error); /* NULL after the last */
    void *context;
    size_t expected_frames; /* for the progress bar; 0 if unknown */
} frame_source;

/* Maps all the frames, and shows progress on a terminal. `bag` may be NULL. */
relief_status add_frames(const arguments *args, relief_mapping *mapping, frame_source source, relief_map_bag *bag,
                         relief_error *error);

/* Whether the path names a pipe or a device, which holds nothing that could be lost. */
bool is_stream(const char *path);

/* For a run that fails. If `path` holds an older state, that stays, and the mapping goes to "`path`.partial". */
void save_after_failure(relief_mapping *mapping, const char *path);

/* Writes the folder, and prints a summary. */
relief_status write_mapping(const arguments *args, relief_mapping *mapping, const char *folder, relief_error *error);

/* Refuses if the frames show that the rig or the poses are wrong, unless --trust-rig was given. */
relief_status check_rig(const arguments *args, const relief_mapping *mapping, relief_error *error);

#endif
