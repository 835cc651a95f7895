/* Writes a set of files whole or not at all: they are made in a hidden folder, and renamed once all are complete. */
#ifndef RELIEF_IO_FOLDER_H
#define RELIEF_IO_FOLDER_H

#include <stdio.h>

#include "io/buffer.h"

enum { MOST_OUTPUT_FILES = 32 };

typedef struct output_folder {
    path_text path;
    bool is_new;
    path_text staging;
    char names[MOST_OUTPUT_FILES][NAME_MAX + 1];
    int count;
    FILE *file; /* the one being written */
} output_folder;

relief_status relief_folder_begin(output_folder *out, const char *path, relief_error *error);
relief_status relief_folder_start_file(output_folder *out, const char *name, const char *suffix, relief_error *error);

/* Closes the file. `written` is how writing it went. */
relief_status relief_folder_end_file(output_folder *out, relief_status written, relief_error *error);
relief_status relief_folder_commit(output_folder *out, relief_error *error);

/* Removes whatever was not committed. */
void relief_folder_end(output_folder *out);

/* Begins the folder that holds `path`, and starts that file. End the folder even if this fails. */
relief_status relief_folder_begin_file(output_folder *out, const char *path, relief_error *error);

typedef relief_status file_writer(FILE *file, const void *context, relief_error *error);

/* Writes one file whole or not at all. A pipe or a device, such as /dev/stdout, is written to directly. */
relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error);

#endif
