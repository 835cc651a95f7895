/* Joining paths, and reading whole files into memory. */
#include "files/paths.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

relief_status relief_read_file(const char *path, size_t max_bytes, buffer *contents, relief_error *error) {
    struct stat info;
    if (stat(path, &info) != 0) return REFUSE(error, "%m");
    if (!S_ISREG(info.st_mode)) return REFUSE(error, "it is not a plain file");
    size_t size = (size_t)info.st_size;
    if (size > max_bytes) return REFUSE(error, "it has %zu bytes, but may have at most %zu", size, max_bytes);
    TRY(relief_buffer_resize(contents, size, error));
    ((char *)contents->data)[size] = '\0';

    FILE *file = fopen(path, "rb");
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%m");
    bool is_complete = fread(contents->data, 1, size, file) == size;
    fclose(file);
    return is_complete ? RELIEF_OK : REFUSE(error, "it could not be read to its end");
}

/* Gives the slash that must go between a folder and a name, or nothing if none is needed. */
static const char *separator_after(const char *folder, size_t length) {
    return length && folder[length - 1] != '/' ? "/" : "";
}

/* The folder is the first `length` bytes of `folder`. */
static relief_status join(const char *folder, size_t length, const char *name, path_text path, relief_error *error) {
    int needed = snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folder, separator_after(folder, length), name);
    return needed < PATH_MAX ? RELIEF_OK : REFUSE(error, "the path to %.200s is too long", name);
}

relief_status relief_path_beside(const char *from, const char *name, path_text path, relief_error *error) {
    size_t length = *name == '/' ? 0 : (size_t)(basename(from) - from);
    return join(from, length, name, path, error);
}

relief_status relief_path_in(const char *folder, const char *name, path_text path, relief_error *error) {
    return join(folder, strlen(folder), name, path, error);
}

bool relief_folder_holds(const char *folder, const char *name, path_text path) {
    return relief_path_in(folder, name, path, NULL) == RELIEF_OK && access(path, F_OK) == 0;
}

relief_status relief_cannot_write(const char *folder, const char *name, relief_error *error) {
    relief_status status = errno == ENOMEM ? RELIEF_NO_MEMORY : RELIEF_WRITE_FAILED;
    if (*name && strcmp(folder, ".") == 0) folder = "";
    const char *separator = *name ? separator_after(folder, strlen(folder)) : "";
    return FAIL(error, status, "cannot write %s%s%s: %m", folder, separator, name);
}
