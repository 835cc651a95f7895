#include "io/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/text.h"

static relief_status cannot_write(const char *folder, const char *name, relief_error *error) {
    return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s%s%s: %m", folder,
                *name && !relief_has_suffix(folder, "/") ? "/" : "", name);
}

static void make_parents(path_text path) {
    for (char *slash = strchr(path + 1, '/'); slash && slash[strspn(slash, "/")]; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when the folder itself is made */
        *slash = '/';
    }
}

relief_status relief_folder_begin(output_folder *out, const char *path, relief_error *error) {
    *out = (output_folder){0};
    if (!*path) return REFUSE(error, "the output folder has no name");
    TRY(relief_path_in("", path, out->path, error));
    TRY(relief_path_in(path, "", out->staging, error));
    make_parents(out->staging);
    out->is_new = mkdir(path, 0777) == 0;
    if (!out->is_new && errno != EEXIST) return cannot_write(path, "", error);
    TRY(relief_path_in(path, ".relief-XXXXXX", out->staging, error));
    return mkdtemp(out->staging) ? RELIEF_OK : cannot_write(path, "", error);
}

relief_status relief_folder_start_file(output_folder *out, const char *name, const char *suffix, relief_error *error) {
    char *full_name = out->names[out->count++];
    snprintf(full_name, sizeof *out->names, "%s%s", name, suffix);
    path_text path;
    struct stat facts;
    TRY(relief_path_in(out->path, full_name, path, error));
    if (lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return errno = EISDIR, cannot_write(out->path, full_name, error);
    TRY(relief_path_in(out->staging, full_name, path, error));
    return (out->file = fopen(path, "w+b")) ? RELIEF_OK : cannot_write(out->path, full_name, error);
}

relief_status relief_folder_end_file(output_folder *out, relief_status written, relief_error *error) {
    if (fflush(out->file) != 0 || ferror(out->file) || fdatasync(fileno(out->file)) != 0)
        written = cannot_write(out->path, out->names[out->count - 1], error);
    fclose(out->file), out->file = NULL;
    return written;
}

relief_status relief_folder_commit(output_folder *out, relief_error *error) {
    for (int i = 0; i < out->count; i++) {
        path_text from, to;
        TRY(relief_path_in(out->staging, out->names[i], from, error));
        TRY(relief_path_in(out->path, out->names[i], to, error));
        if (rename(from, to) != 0) return cannot_write(out->path, out->names[i], error);
    }
    out->count = 0, out->is_new = false;
    return RELIEF_OK;
}

void relief_folder_end(output_folder *out) {
    if (out->file) fclose(out->file);
    path_text path;
    for (int i = 0; i < out->count; i++)
        if (relief_path_in(out->staging, out->names[i], path, NULL) == RELIEF_OK) unlink(path);
    rmdir(out->staging);
    if (out->is_new) rmdir(out->path);
}

static relief_status write_stream(const char *path, file_writer *write, const void *context, relief_error *error) {
    FILE *file = fopen(path, "ab");
    if (!file) return cannot_write(path, "", error);
    relief_status status = write(file, context, error);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? cannot_write(path, "", error) : status;
}

relief_status relief_folder_begin_file(output_folder *out, const char *path, relief_error *error) {
    *out = (output_folder){0};
    path_text target; /* a link stays, and the file that it leads to is replaced */
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) && realpath(path, target)) path = target;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode))
        return REFUSE(error, "%s is not a plain file", path);
    const char *name = basename(path);
    if (!*name || strlen(name) > NAME_MAX) return REFUSE(error, "\"%.200s\" is not the name of a file", path);
    path_text folder;
    TRY(relief_path_beside(path, strchr(path, '/') ? "" : ".", folder, error));
    TRY(relief_folder_begin(out, folder, error));
    return relief_folder_start_file(out, name, "", error);
}

relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error) {
    struct stat facts;
    bool is_open_already = strcmp(path, "/dev/stdout") == 0 || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
    if (is_open_already || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return write_stream(path, write, context, error);
    output_folder out;
    relief_status status = relief_folder_begin_file(&out, path, error);
    if (status == RELIEF_OK) status = relief_folder_end_file(&out, write(out.file, context, error), error);
    if (status == RELIEF_OK) status = relief_folder_commit(&out, error);
    relief_folder_end(&out);
    return status;
}
