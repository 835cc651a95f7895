#include "files/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary_file.h"
#include "formats/text/text.h"

enum { MOST_LINKS = 40 };

relief_status relief_cannot_write(const char *folder, const char *name, relief_error *error) {
    if (*name && strcmp(folder, ".") == 0) folder = "";
    return FAIL(error, errno == ENOMEM ? RELIEF_NO_MEMORY : RELIEF_WRITE_FAILED, "cannot write %s%s%s: %m", folder,
                *folder && *name && !relief_has_suffix(folder, "/") ? "/" : "", name);
}

static void go_up(path_text path) {
    const char *parent = dirname(path);
    memmove(path, parent, strlen(parent) + 1);
}

relief_status relief_folder_begin(output_folder *out, const char *path, relief_error *error) {
    *out = (output_folder){0};
    if (!*path) return REFUSE(error, "the output folder has no name");
    TRY(relief_path_in("", path, out->path, error));
    memcpy(out->nearest, out->path, sizeof out->path);
    while (access(out->nearest, F_OK) != 0 && errno == ENOENT && strcmp(out->nearest, ".") != 0)
        go_up(out->nearest);
    return RELIEF_OK;
}

/* Closes the descriptor if it fails. */
static FILE *stream_of(int descriptor, const char *mode) {
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

static relief_status open_file(output_folder *out, const char *name, relief_error *error) {
    snprintf(out->names[out->count], sizeof *out->names, "%s", name);
    path_text path;
    TRY(relief_path_in(out->path, name, path, error));
    struct stat earlier = {0};
    lstat(path, &earlier);
    if (S_ISDIR(earlier.st_mode)) return errno = EISDIR, relief_cannot_write(out->path, name, error);
    if (S_ISREG(earlier.st_mode) && eaccess(path, W_OK) != 0) return relief_cannot_write(out->path, name, error);
    if (!(out->file = stream_of(relief_open_temporary(out->nearest, 0666), "w+b")))
        return relief_cannot_write(out->path, name, error);
    if (S_ISREG(earlier.st_mode)) fchmod(fileno(out->file), earlier.st_mode & ACCESSPERMS);
    out->files[out->count++] = out->file;
    return RELIEF_OK;
}

relief_status relief_folder_start_file(output_folder *out, const char *name, relief_error *error) {
    TRY(open_file(out, name, error));
    out->usual = enter_c_locale();
    return RELIEF_OK;
}

relief_status relief_folder_end_file(output_folder *out, relief_status written, relief_error *error) {
    if (out->usual) leave_c_locale(&out->usual), out->usual = (locale_t)0;
    FILE *file = out->file;
    out->file = NULL;
    if (fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0) return written;
    return relief_cannot_write(out->path, out->names[out->count - 1], error);
}

void relief_folder_end(output_folder *out) {
    while (out->count)
        fclose(out->files[--out->count]);
    out->file = NULL;
}

/* -1 unless the path names one of this process's descriptors. */
static int descriptor_named(const char *path) {
    for (const char *const *folder = (const char *[]){"/dev/fd/", "/proc/self/fd/", NULL}; *folder; folder++) {
        double number;
        if (strncmp(path, *folder, strlen(*folder)) == 0 && relief_parse_number(path + strlen(*folder), &number))
            return number >= 0 && number <= INT_MAX ? (int)number : -1;
    }
    return -1;
}

/* A link stays, and the file that it leads to is written, even one that is not there yet. */
static relief_status follow_links(const char *path, path_text target, relief_error *error) {
    TRY(relief_path_in("", path, target, error));
    for (int i = 0; i < MOST_LINKS; i++) {
        path_text link = "", next;
        if (descriptor_named(target) >= 0 || readlink(target, link, sizeof link - 1) < 0) return RELIEF_OK;
        TRY(relief_path_beside(target, link, next, error));
        memcpy(target, next, sizeof next);
    }
    return errno = ELOOP, relief_cannot_write(path, "", error);
}

static bool is_stream(const char *target) {
    struct stat facts;
    return descriptor_named(target) >= 0 ||
           (stat(target, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

relief_status relief_folder_begin_file(output_folder *out, const char *path, relief_error *error) {
    *out = (output_folder){0};
    path_text target, folder;
    TRY(follow_links(path, target, error));
    if (is_stream(target)) return REFUSE(error, "%s is not a plain file", path);
    const char *name = strrchr(target, '/') ? strrchr(target, '/') + 1 : target;
    if (!*name || strlen(name) > NAME_MAX) return REFUSE(error, "\"%.200s\" is not the name of a file", path);
    go_up(memcpy(folder, target, sizeof target));
    TRY(relief_folder_begin(out, folder, error));
    return open_file(out, name, error);
}

/* A descriptor is shared, not opened again, so that what others write to it before and after stays in order. */
static relief_status write_stream(const char *target, file_writer *write, const void *context, relief_error *error) {
    int shared = descriptor_named(target);
    FILE *file = stream_of(shared < 0 ? open(target, O_WRONLY | O_CLOEXEC) : fcntl(shared, F_DUPFD_CLOEXEC, 0), "wb");
    if (!file) return relief_cannot_write(target, "", error);
    relief_status status = write(file, context, error);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? relief_cannot_write(target, "", error) : status;
}

relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error) {
    USE_C_LOCALE;
    path_text target;
    TRY(follow_links(path, target, error));
    if (is_stream(target)) return write_stream(target, write, context, error);
    output_folder out;
    relief_status status = relief_folder_begin_file(&out, target, error);
    if (status == RELIEF_OK) status = relief_folder_end_file(&out, write(out.file, context, error), error);
    if (status == RELIEF_OK) status = relief_folder_commit(&out, error);
    relief_folder_end(&out);
    return status;
}
