/* Writes a set of files whole or not at all. They have no names until all are complete, so nothing is left of them
 * however the process ends before that. docs/reliability.md says what this promises. */
#ifndef RELIEF_FILES_FOLDER_H
#define RELIEF_FILES_FOLDER_H

#include <stdio.h>

#include "base/c_locale.h"
#include "files/paths.h"

enum { MOST_OUTPUT_FILES = 32 };

typedef struct output_folder {
    path_text path;
    path_text nearest; /* the folder, or the last one on the way to it that exists */
    char names[MOST_OUTPUT_FILES][NAME_MAX + 1];
    FILE *files[MOST_OUTPUT_FILES];
    int count;
    FILE *file;     /* the one being written */
    locale_t usual; /* the caller's, from the start of a file to its end */
} output_folder;

/* Changes nothing on the disk. */
relief_status relief_folder_begin(output_folder *out, const char *path, relief_error *error);
relief_status relief_folder_start_file(output_folder *out, const char *name, relief_error *error);

/* `written` is how writing the file went. */
relief_status relief_folder_end_file(output_folder *out, relief_status written, relief_error *error);

/* Makes the folder, and puts the files in it. Of a set of several, only an earlier set is replaced. */
relief_status relief_folder_commit(output_folder *out, relief_error *error);

/* Drops whatever was not committed. */
void relief_folder_end(output_folder *out);

/* Begins the folder that holds `path`, and starts that file. End the folder even if this fails. */
relief_status relief_folder_begin_file(output_folder *out, const char *path, relief_error *error);

typedef relief_status file_writer(FILE *file, const void *context, relief_error *error);

/* Writes one file whole or not at all. A pipe or a device, such as /dev/stdout, is written to directly. */
relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error);

/* The cause is in errno. `name` may be empty. */
relief_status relief_cannot_write(const char *folder, const char *name, relief_error *error);

#endif
