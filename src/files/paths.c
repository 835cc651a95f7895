#include "files/paths.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

relief_status relief_read_file(const char *path, size_t largest, buffer *contents, relief_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0) return REFUSE(error, "%m");
    if (!S_ISREG(facts.st_mode)) return REFUSE(error, "it is not a plain file");
    size_t size = (size_t)facts.st_size;
    if (size > largest) return REFUSE(error, "it has %zu bytes, but may have at most %zu", size, largest);
    TRY(relief_buffer_resize(contents, size, error));
    ((char *)contents->data)[size] = '\0';

    FILE *file = fopen(path, "rb");
    if (!file) return REFUSE_IF_NOT_MEMORY(error, "%m");
    relief_status status =
        fread(contents->data, 1, size, file) == size ? RELIEF_OK : REFUSE(error, "it could not be read to its end");
    fclose(file);
    return status;
}

static relief_status join(int length, const char *start, const char *slash, const char *name, path_text path,
                          relief_error *error) {
    if (snprintf(path, PATH_MAX, "%.*s%s%s", length, start, slash, name) < PATH_MAX) return RELIEF_OK;
    return REFUSE(error, "the path to %.200s is too long", name);
}

relief_status relief_path_beside(const char *from, const char *name, path_text path, relief_error *error) {
    const char *slash = strrchr(from, '/');
    return join(slash && *name != '/' ? (int)(slash + 1 - from) : 0, from, "", name, path, error);
}

relief_status relief_path_in(const char *folder, const char *name, path_text path, relief_error *error) {
    int length = (int)strlen(folder);
    return join(length, folder, length && folder[length - 1] != '/' ? "/" : "", name, path, error);
}

bool relief_folder_holds(const char *folder, const char *name, path_text path) {
    return relief_path_in(folder, name, path, NULL) == RELIEF_OK && access(path, F_OK) == 0;
}
