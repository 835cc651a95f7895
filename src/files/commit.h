/* Moving a set of finished temporary files into their folder, all of them or none. */
#ifndef RELIEF_FILES_COMMIT_H
#define RELIEF_FILES_COMMIT_H

#include <stdio.h>

#include "files/paths.h"

enum { MAX_OUTPUT_FILES = 48 };

/* The files have no names on the disk until they are committed. */
typedef struct file_set {
    path_text folder;
    char names[MAX_OUTPUT_FILES][NAME_MAX + 1];
    FILE *files[MAX_OUTPUT_FILES];
    int count;
} file_set;

/* Creates the folder, and puts the files in it. A set of several files replaces only an earlier set of its kind. */
relief_status relief_commit_files(const file_set *set, relief_error *error);

#endif
