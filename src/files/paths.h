/* Joining paths, and reading whole files into memory. */
#ifndef RELIEF_FILES_PATHS_H
#define RELIEF_FILES_PATHS_H

#include <limits.h>

#include "base/buffer.h"

#define LARGEST_FILE ((size_t)1 << 30) /* bytes; a larger frame or list is surely the wrong file */

typedef char path_text[PATH_MAX];

/* Reads a file of at most `max_bytes`, and puts a zero byte after its contents. A failure's message does not name the
 * file. */
relief_status relief_read_file(const char *path, size_t max_bytes, buffer *contents, relief_error *error);

/* Resolves `name` relative to the folder that holds the file `from`. An absolute name stays as it is. */
relief_status relief_path_beside(const char *from, const char *name, path_text path, relief_error *error);

/* Joins a folder and a name. With an empty folder, this copies the name. */
relief_status relief_path_in(const char *folder, const char *name, path_text path, relief_error *error);

/* Joins a folder and a name, and tells whether anything exists at that path. */
bool relief_folder_holds(const char *folder, const char *name, path_text path);

/* Reports a failed write, whose cause is in errno. `name` may be empty. */
relief_status relief_cannot_write(const char *folder, const char *name, relief_error *error);

#endif
