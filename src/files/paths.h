/* Paths, and whole files read into memory. */
#ifndef RELIEF_FILES_PATHS_H
#define RELIEF_FILES_PATHS_H

#include <limits.h>

#include "base/buffer.h"

#define LARGEST_FILE ((size_t)1 << 30)

typedef char path_text[PATH_MAX];

/* A zero byte follows the contents. The message of a failure does not name the file. */
relief_status relief_read_file(const char *path, size_t largest, buffer *contents, relief_error *error);

/* `name` as seen from the folder that holds the file `from`. */
relief_status relief_path_beside(const char *from, const char *name, path_text path, relief_error *error);
relief_status relief_path_in(const char *folder, const char *name, path_text path, relief_error *error);

/* Whether there is anything at that path. */
bool relief_folder_holds(const char *folder, const char *name, path_text path);

#endif
