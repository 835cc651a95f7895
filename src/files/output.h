/* Writing output whole or not at all. Files are temporary until all of them are complete, so nothing is left behind if
 * the process ends before that. docs/reliability.md says what this promises. */
#ifndef RELIEF_FILES_OUTPUT_H
#define RELIEF_FILES_OUTPUT_H

#include "base/c_locale.h"
#include "files/commit.h"

/* A writer runs in the C locale. It need not check the stream for failed writes. */
typedef relief_status file_writer(FILE *file, const void *context, relief_error *error);

/* Writes one file. A pipe or a device, such as /dev/stdout, is written to directly. */
relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error);

typedef struct output_file {
    const char *name;
    file_writer *write;
    const void *context;
} output_file;

/* Writes up to MAX_OUTPUT_FILES files, in their order, and then puts them all in the folder. */
relief_status relief_write_folder(const char *folder, const output_file *files, int count, relief_error *error);

/* Output that is still being written. The calls below are for one file that grows over a long time. */
typedef struct pending_output {
    file_set set;
    path_text temporary_folder; /* the folder, or its nearest parent that exists */
    FILE *file;                 /* the file that is being written; NULL once it is finished */
    char *stream_buffers[MAX_OUTPUT_FILES];
} pending_output;

/* Opens a temporary file that will become `path`. Call relief_output_close even if this fails. */
relief_status relief_output_open(pending_output *output, const char *path, relief_error *error);

/* The same for a library that can only open a file by name. The temporary file has the hidden name `temporary`, which
 * the caller removes in the end unless it is empty. */
relief_status relief_output_open_named(pending_output *output, const char *path, path_text temporary,
                                       relief_error *error);

/* Flushes the file to the disk, and reports any write that failed. If none did, it returns `write_status`. */
relief_status relief_output_finish_file(pending_output *output, relief_status write_status, relief_error *error);

/* Finishes the file, and gives it its name. */
relief_status relief_output_commit(pending_output *output, relief_error *error);

/* Discards whatever was not committed. */
void relief_output_close(pending_output *output);

#endif
