/* Puts a finished set of files in its folder. They get names in a hidden folder, and change places with the earlier
 * files one by one, which can be undone. Meanwhile a complete stand-in holds the folder's place, so that no moment
 * shows a mix. The folder itself comes back afterwards, since shells and viewers may have it open. */
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>

#include "base/temporary_file.h"
#include "files/folder.h"

enum { MOST_LINKED = 256, LONGEST_LIST = 4096, COPY_BYTES = 1 << 30 };

typedef struct place {
    path_text path;
    int descriptor;
} place;

static bool open_place(place *p) { return (p->descriptor = open(p->path, O_DIRECTORY | O_CLOEXEC)) >= 0; }

static bool make_hidden(const char *parent, place *p) {
    if (relief_path_in(parent, HIDDEN_PREFIX "XXXXXX", p->path, NULL) != RELIEF_OK) return errno = ENAMETOOLONG, false;
    return mkdtemp(p->path) && (open_place(p) || (rmdir(p->path), false));
}

static bool exchange(int here, const char *one, int there, const char *other) {
    return renameat2(here, one, there, other, RENAME_EXCHANGE) == 0;
}

static bool holds(int folder, const char *name) {
    return fstatat(folder, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
}

static void unlink_set(const output_folder *out, int folder) {
    for (int i = 0; i < out->count; i++)
        unlinkat(folder, out->names[i], 0);
}

/* Where a nameless file cannot be linked, as on FAT, it is copied. */
static bool give_name(int file, int folder, const char *name) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file);
    if (linkat(AT_FDCWD, source, folder, name, AT_SYMLINK_FOLLOW) == 0) return true;
    struct stat facts;
    int copy = fstat(file, &facts) == 0 ? openat(folder, name, O_CREAT | O_WRONLY | O_CLOEXEC, facts.st_mode) : -1;
    if (copy < 0) return false;
    off_t done = 0;
    while (sendfile(copy, file, &done, COPY_BYTES) > 0) {
    }
    bool is_whole = done == facts.st_size && fdatasync(copy) == 0;
    return close(copy) == 0 && is_whole;
}

/* Visits the entries but for "." and "..", and hidden folders of ours, until a visit fails. Unlike readdir,
 * this needs no memory, so tidying up cannot fail for lack of it. */
static bool for_each(int folder, int most, bool (*visit)(int folder, const char *name, int other), int other) {
    _Alignas(struct dirent64) char list[LONGEST_LIST];
    ssize_t size = lseek(folder, 0, SEEK_SET);
    for (int visits = 0; size >= 0 && (size = getdents64(folder, list, sizeof list)) > 0;)
        for (const char *at = list; at < list + size; at += ((const struct dirent64 *)at)->d_reclen) {
            const char *name = at + offsetof(struct dirent64, d_name);
            if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strstr(name, HIDDEN_PREFIX) == name) continue;
            if (++visits > most || !visit(folder, name, other)) return false;
        }
    return size == 0;
}

static bool link_into(int folder, const char *name, int stand_in) {
    return linkat(folder, name, stand_in, name, 0) == 0 || errno == EEXIST;
}

/* Another program may have made a file in the stand-in meanwhile. No file loses its last name here. */
static bool hand_back(int stand_in, const char *name, int folder) {
    struct stat facts;
    if (fstatat(stand_in, name, &facts, AT_SYMLINK_NOFOLLOW) != 0) return true;
    if (facts.st_nlink > 1 && !S_ISDIR(facts.st_mode))
        unlinkat(stand_in, name, 0);
    else
        renameat2(stand_in, name, folder, name, RENAME_NOREPLACE);
    return true;
}

/* A stand-in is made of hard links, so a folder that holds folders gets none. The locks keep a second run out. */
static bool stand_in_for(const place *folder, const place *staging, const place *stand_in) {
    struct stat facts;
    int real = folder->descriptor, copy = stand_in->descriptor;
    return flock(real, LOCK_EX | LOCK_NB) == 0 && flock(copy, LOCK_EX | LOCK_NB) == 0 && fstat(real, &facts) == 0 &&
           fchown(copy, facts.st_uid, facts.st_gid) == 0 && fchmod(copy, facts.st_mode) == 0 &&
           for_each(staging->descriptor, MOST_LINKED, link_into, copy) &&
           for_each(real, MOST_LINKED, link_into, copy) && exchange(AT_FDCWD, stand_in->path, AT_FDCWD, folder->path);
}

/* The earlier files end up in `staging`, where the file system can exchange two names. */
static relief_status change_places(const output_folder *out, int staging, int folder, relief_error *error) {
    bool had[MOST_OUTPUT_FILES];
    for (int i = 0; i < out->count; i++) {
        const char *name = out->names[i];
        had[i] = holds(folder, name);
        if ((had[i] && exchange(staging, name, folder, name)) || renameat(staging, name, folder, name) == 0) continue;
        relief_status status = relief_cannot_write(out->path, name, error);
        while (i--)
            if (had[i])
                exchange(staging, out->names[i], folder, out->names[i]);
            else
                unlinkat(folder, out->names[i], 0);
        return status;
    }
    return RELIEF_OK;
}

static relief_status replace(const output_folder *out, const place *folder, const place *staging, relief_error *error) {
    for (int i = 0; i < out->count; i++)
        if (!give_name(fileno(out->files[i]), staging->descriptor, out->names[i]))
            return relief_cannot_write(out->path, out->names[i], error);
    path_text parent;
    place stand_in;
    if (out->count == 1 || relief_path_beside(folder->path, ".", parent, NULL) != RELIEF_OK ||
        !make_hidden(parent, &stand_in))
        return change_places(out, staging->descriptor, folder->descriptor, error);

    bool stands_in = stand_in_for(folder, staging, &stand_in);
    relief_status status = change_places(out, staging->descriptor, folder->descriptor, error);
    for (int attempt = 0; stands_in && attempt < 2; attempt++)
        stands_in = !exchange(AT_FDCWD, stand_in.path, AT_FDCWD, folder->path);
    if (!stands_in) { /* or else it stays for good, and lacks nothing */
        unlink_set(out, stand_in.descriptor), for_each(stand_in.descriptor, INT_MAX, hand_back, folder->descriptor);
        rmdir(stand_in.path);
    }
    close(stand_in.descriptor);
    return status;
}

/* A lone index.html or map.yaml is someone else's. Most of the set together is earlier output. */
static relief_status check_ownership(const output_folder *out, int folder, relief_error *error) {
    int found = 0, last = 0;
    for (int i = 0; i < out->count; i++)
        if (holds(folder, out->names[i])) found++, last = i;
    if (!found || 2 * found > out->count) return RELIEF_OK;
    return FAIL(error, RELIEF_WRITE_FAILED,
                "%s would be lost: %s does not hold earlier output of this kind. Move it, or write to another folder",
                out->names[last], out->path);
}

static relief_status fill(const output_folder *out, relief_error *error) {
    place folder, staging;
    if (!realpath(out->path, folder.path) || !open_place(&folder)) return relief_cannot_write(out->path, "", error);
    relief_status status = check_ownership(out, folder.descriptor, error);
    if (status == RELIEF_OK && !make_hidden(folder.path, &staging))
        status = relief_cannot_write(out->path, "", error);
    else if (status == RELIEF_OK) {
        status = replace(out, &folder, &staging, error);
        unlink_set(out, staging.descriptor), close(staging.descriptor), rmdir(staging.path);
        fsync(folder.descriptor);
    }
    close(folder.descriptor);
    return status;
}

/* Whether the folder is new. A failure shows when it is opened. */
static bool make_folders(const char *path) {
    path_text start;
    for (size_t end = 1; path[end]; end++)
        if (path[end] == '/' && path[end + strspn(path + end, "/")])
            snprintf(start, sizeof start, "%.*s", (int)end, path), mkdir(start, 0777);
    return mkdir(path, 0777) == 0;
}

relief_status relief_folder_commit(output_folder *out, relief_error *error) {
    sigset_t all, usual;
    sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, &usual);
    bool is_new = make_folders(out->path);
    relief_status status = is_new || errno == EEXIST ? fill(out, error) : relief_cannot_write(out->path, "", error);
    if (status != RELIEF_OK && is_new) rmdir(out->path);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return status;
}
