/* Writes output to temporary files, and commits them once they are complete. */
#include "files/output.h"

#include <libgen.h>
#include <string.h>

#include "base/temporary_file.h"

enum { MAX_SYMBOLIC_LINKS = 40 }; /* in a row; Linux has the same limit */

static void replace_by_parent(path_text path) {
    const char *parent = dirname(path);
    memmove(path, parent, strlen(parent) + 1);
}

/* This changes nothing on the disk. Temporary files must lie on the folder's file system, to be linked into it. */
static relief_status begin_folder(pending_output *output, const char *folder, relief_error *error) {
    *output = (pending_output){0};
    if (!*folder) return REFUSE(error, "the output folder has no name");
    TRY(relief_path_in("", folder, output->set.folder, error));
    char *nearest = output->temporary_folder;
    memcpy(nearest, output->set.folder, sizeof(path_text));
    while (access(nearest, F_OK) != 0 && errno == ENOENT && strcmp(nearest, ".") != 0)
        replace_by_parent(nearest);
    return RELIEF_OK;
}

/* Like fdopen, but it takes a failed descriptor, and closes the descriptor if it fails itself. */
static FILE *open_stream(int descriptor, const char *mode) {
    if (descriptor < 0) return NULL;
    FILE *file = fdopen(descriptor, mode);
    if (!file) close(descriptor);
    return file;
}

/* A file that replaces an older one takes over its permissions. A read-only file is not replaced. */
static relief_status begin_file(pending_output *output, const char *name, relief_error *error) {
    file_set *set = &output->set;
    path_text path;
    TRY(relief_path_in(set->folder, name, path, error));
    struct stat older = {0};
    lstat(path, &older);
    if (S_ISDIR(older.st_mode)) {
        errno = EISDIR;
        return relief_cannot_write(set->folder, name, error);
    }
    if (S_ISREG(older.st_mode) && eaccess(path, W_OK) != 0) return relief_cannot_write(set->folder, name, error);

    output->file = open_stream(relief_open_temporary(output->temporary_folder, 0666), "w+b");
    if (!output->file) return relief_cannot_write(set->folder, name, error);
    /* A stream's own buffer holds one page, which makes a call to the kernel of each. Without memory, that one serves.
     */
    enum { STREAM_BUFFER_BYTES = 1 << 17 };
    char *stream_buffer = malloc(STREAM_BUFFER_BYTES);
    if (stream_buffer) setvbuf(output->file, stream_buffer, _IOFBF, STREAM_BUFFER_BYTES);
    output->stream_buffers[set->count] = stream_buffer;
    if (S_ISREG(older.st_mode)) fchmod(fileno(output->file), older.st_mode & ACCESSPERMS);
    snprintf(set->names[set->count], sizeof *set->names, "%s", name);
    set->files[set->count++] = output->file;
    return RELIEF_OK;
}

relief_status relief_output_finish_file(pending_output *output, relief_status write_status, relief_error *error) {
    FILE *file = output->file;
    output->file = NULL;
    if (fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0) return write_status;
    return relief_cannot_write(output->set.folder, output->set.names[output->set.count - 1], error);
}

relief_status relief_output_commit(pending_output *output, relief_error *error) {
    TRY(relief_output_finish_file(output, RELIEF_OK, error));
    return relief_commit_files(&output->set, error);
}

void relief_output_close(pending_output *output) {
    while (output->set.count) {
        output->set.count--;
        fclose(output->set.files[output->set.count]);
        free(output->stream_buffers[output->set.count]);
    }
    output->file = NULL;
}

static relief_status write_and_commit(pending_output *output, const output_file *files, int count,
                                      relief_error *error) {
    for (int i = 0; i < count; i++) {
        TRY(begin_file(output, files[i].name, error));
        relief_status status = files[i].write(output->file, files[i].context, error);
        TRY(relief_output_finish_file(output, status, error));
    }
    return relief_commit_files(&output->set, error);
}

relief_status relief_write_folder(const char *folder, const output_file *files, int count, relief_error *error) {
    USE_C_LOCALE;
    pending_output output;
    TRY(begin_folder(&output, folder, error));
    relief_status status = write_and_commit(&output, files, count, error);
    relief_output_close(&output);
    return status;
}

/* Gives the descriptor of this process that a path such as /dev/fd/3 names, or -1. */
static int descriptor_of_path(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0) continue;
        const char *digits = path + strlen(folders[i]);
        char *end;
        long number = strtol(digits, &end, 10);
        if (end != digits && !*end && number >= 0 && number <= INT_MAX) return (int)number;
    }
    return -1;
}

/* A symbolic link stays, and its target is written. realpath would not do, since the target may not exist yet. */
static relief_status follow_links(const char *path, path_text target, relief_error *error) {
    TRY(relief_path_in("", path, target, error));
    for (int i = 0; i < MAX_SYMBOLIC_LINKS; i++) {
        path_text link = "";
        if (descriptor_of_path(target) >= 0 || readlink(target, link, sizeof link - 1) < 0) return RELIEF_OK;
        path_text next;
        TRY(relief_path_beside(target, link, next, error));
        memcpy(target, next, sizeof next);
    }
    errno = ELOOP;
    return relief_cannot_write(path, "", error);
}

static bool is_pipe_or_device(const char *path) {
    if (descriptor_of_path(path) >= 0) return true;
    struct stat info;
    return stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

relief_status relief_output_open(pending_output *output, const char *path, relief_error *error) {
    *output = (pending_output){0};
    path_text target;
    TRY(follow_links(path, target, error));
    if (is_pipe_or_device(target)) return REFUSE(error, "%s is not a plain file", path);
    const char *slash = strrchr(target, '/');
    const char *name = slash ? slash + 1 : target;
    if (!*name || strlen(name) > NAME_MAX) return REFUSE(error, "\"%.200s\" is not the name of a file", path);

    path_text folder;
    memcpy(folder, target, sizeof target);
    replace_by_parent(folder);
    TRY(begin_folder(output, folder, error));
    return begin_file(output, name, error);
}

relief_status relief_output_open_named(pending_output *output, const char *path, path_text temporary,
                                       relief_error *error) {
    *temporary = '\0';
    path_text name;
    TRY(relief_output_open(output, path, error));
    TRY(relief_path_in(output->temporary_folder, HIDDEN_PREFIX "XXXXXX", name, error));
    int named = mkostemp(name, O_CLOEXEC);
    if (named < 0) return relief_cannot_write(path, "", error);
    memcpy(temporary, name, sizeof name);

    /* The named file takes the place and the permissions of the one without a name. */
    struct stat info;
    if (fstat(fileno(output->file), &info) == 0) fchmod(named, info.st_mode & ACCESSPERMS);
    bool is_replaced = dup3(named, fileno(output->file), O_CLOEXEC) >= 0;
    close(named);
    return is_replaced ? RELIEF_OK : relief_cannot_write(path, "", error);
}

/* An open descriptor is duplicated and not opened again. That keeps this output in order with what others write to it.
 */
static relief_status write_directly(const char *path, file_writer *write, const void *context, relief_error *error) {
    int shared = descriptor_of_path(path);
    int descriptor = shared < 0 ? open(path, O_WRONLY | O_CLOEXEC) : fcntl(shared, F_DUPFD_CLOEXEC, 0);
    FILE *file = open_stream(descriptor, "wb");
    if (!file) return relief_cannot_write(path, "", error);
    relief_status status = write(file, context, error);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed) return relief_cannot_write(path, "", error);
    return status;
}

relief_status relief_write_file(const char *path, file_writer *write, const void *context, relief_error *error) {
    USE_C_LOCALE;
    path_text target;
    TRY(follow_links(path, target, error));
    if (is_pipe_or_device(target)) return write_directly(target, write, context, error);

    pending_output output;
    relief_status status = relief_output_open(&output, target, error);
    if (status == RELIEF_OK) status = relief_output_finish_file(&output, write(output.file, context, error), error);
    if (status == RELIEF_OK) status = relief_commit_files(&output.set, error);
    relief_output_close(&output);
    return status;
}
