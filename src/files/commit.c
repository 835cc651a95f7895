/* Moves a set of finished temporary files into their folder, so that a reader never sees a mix of old and new files.
 *
 * 1. The files get their names in a hidden staging folder.
 * 2. A complete copy of the result, made of hard links, takes the folder's place in one atomic step. This is the proxy.
 * 3. The staged files change places with the old ones, one by one. A failure here is rolled back.
 * 4. The real folder takes its place again, because shells and viewers may have it open. */
#include "files/commit.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>

#include "base/temporary_file.h"

enum {
    MAX_PROXY_ENTRIES = 256, /* a folder with more entries gets no proxy, since linking them all would be slow */
    RESTORE_ATTEMPTS = 2,    /* to put the real folder back; the second one covers a passing error */
    LISTING_BYTES = 4096,    /* of folder entries that are read at once */
    COPY_BYTES = 1 << 30,    /* that one call of sendfile copies; it takes less than 2 GB */
};

typedef struct directory {
    path_text path;
    int descriptor;
} directory;

static bool open_directory(directory *folder) {
    folder->descriptor = open(folder->path, O_DIRECTORY | O_CLOEXEC);
    return folder->descriptor >= 0;
}

static bool create_hidden_directory(const char *parent, directory *folder) {
    if (relief_path_in(parent, HIDDEN_PREFIX "XXXXXX", folder->path, NULL) != RELIEF_OK) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (!mkdtemp(folder->path)) return false;
    if (open_directory(folder)) return true;
    rmdir(folder->path);
    return false;
}

static bool swap_files(int folder, int other_folder, const char *name) {
    return renameat2(folder, name, other_folder, name, RENAME_EXCHANGE) == 0;
}

static bool swap_directories(const directory *one, const directory *other) {
    return renameat2(AT_FDCWD, one->path, AT_FDCWD, other->path, RENAME_EXCHANGE) == 0;
}

static bool has_entry(int folder, const char *name) {
    struct stat info;
    return fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0;
}

static void unlink_set(const file_set *set, int folder) {
    for (int i = 0; i < set->count; i++)
        unlinkat(folder, set->names[i], 0);
}

static bool copy_file(int file, int folder, const char *name) {
    struct stat info;
    if (fstat(file, &info) != 0) return false;
    int copy = openat(folder, name, O_CREAT | O_WRONLY | O_CLOEXEC, info.st_mode);
    if (copy < 0) return false;
    off_t copied = 0;
    while (sendfile(copy, file, &copied, COPY_BYTES) > 0)
        continue;
    bool is_complete = copied == info.st_size && fdatasync(copy) == 0;
    return close(copy) == 0 && is_complete;
}

/* Gives a temporary file a name. On a file system without hard links, such as FAT, the file is copied. */
static bool link_temporary_file(int file, int folder, const char *name) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, source, folder, name, AT_SYMLINK_FOLLOW) == 0 || copy_file(file, folder, name);
}

typedef bool entry_visitor(int folder, const char *name, int other_folder);

/* Visits a folder's entries until a visit fails. It skips ".", ".." and Relief's hidden folders.
 * getdents64 needs no allocation, unlike readdir, so cleaning up works even when memory has run out. */
static bool for_each_entry(int folder, int max_entries, entry_visitor *visit, int other_folder) {
    _Alignas(struct dirent64) char listing[LISTING_BYTES];
    if (lseek(folder, 0, SEEK_SET) < 0) return false;
    int visits = 0;
    for (;;) {
        ssize_t size = getdents64(folder, listing, sizeof listing);
        if (size <= 0) return size == 0;
        for (const char *entry = listing; entry < listing + size; entry += ((const struct dirent64 *)entry)->d_reclen) {
            const char *name = entry + offsetof(struct dirent64, d_name);
            if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strstr(name, HIDDEN_PREFIX) == name) continue;
            visits++;
            if (visits > max_entries || !visit(folder, name, other_folder)) return false;
        }
    }
}

static bool link_into_proxy(int folder, const char *name, int proxy) {
    return linkat(folder, name, proxy, name, 0) == 0 || errno == EEXIST;
}

/* Another program may have created a file in the proxy. Such a file has no other link, so it moves to the real folder.
 */
static bool remove_from_proxy(int proxy, const char *name, int folder) {
    struct stat info;
    if (fstatat(proxy, name, &info, AT_SYMLINK_NOFOLLOW) != 0) return true;
    if (info.st_nlink > 1 && !S_ISDIR(info.st_mode))
        unlinkat(proxy, name, 0);
    else
        renameat2(proxy, name, folder, name, RENAME_NOREPLACE);
    return true;
}

/* Fills the proxy and puts it in the folder's place. This fails for a folder that holds other folders, because they
 * cannot be hard-linked. The locks keep a second run out. */
static bool install_proxy(const directory *folder, const directory *staging, const directory *proxy) {
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0) return false;
    if (flock(proxy->descriptor, LOCK_EX | LOCK_NB) != 0) return false;
    struct stat info;
    if (fstat(folder->descriptor, &info) != 0) return false;
    if (fchown(proxy->descriptor, info.st_uid, info.st_gid) != 0) return false;
    if (fchmod(proxy->descriptor, info.st_mode) != 0) return false;
    /* The new files are linked first, so they win over old files of the same names. */
    if (!for_each_entry(staging->descriptor, MAX_PROXY_ENTRIES, link_into_proxy, proxy->descriptor)) return false;
    if (!for_each_entry(folder->descriptor, MAX_PROXY_ENTRIES, link_into_proxy, proxy->descriptor)) return false;
    return swap_directories(proxy, folder);
}

/* Moves the staged files into the folder. Where the file system can swap two names, the old files end up in `staging`,
 * and so a failure can be rolled back. */
static relief_status move_staged_files(const file_set *set, int staging, int folder, relief_error *error) {
    bool existed[MAX_OUTPUT_FILES];
    for (int i = 0; i < set->count; i++) {
        const char *name = set->names[i];
        existed[i] = has_entry(folder, name);
        if (existed[i] && swap_files(staging, folder, name)) continue;
        if (renameat(staging, name, folder, name) == 0) continue;

        relief_status status = relief_cannot_write(set->folder, name, error);
        for (int moved = i - 1; moved >= 0; moved--) {
            if (existed[moved])
                swap_files(staging, folder, set->names[moved]);
            else
                unlinkat(folder, set->names[moved], 0);
        }
        return status;
    }
    return RELIEF_OK;
}

static relief_status replace_files(const file_set *set, const directory *folder, const directory *staging,
                                   relief_error *error) {
    for (int i = 0; i < set->count; i++)
        if (!link_temporary_file(fileno(set->files[i]), staging->descriptor, set->names[i]))
            return relief_cannot_write(set->folder, set->names[i], error);

    /* A single file needs no proxy, because one rename is atomic. */
    path_text parent;
    directory proxy;
    bool has_proxy = set->count != 1 && relief_path_beside(folder->path, ".", parent, NULL) == RELIEF_OK &&
                     create_hidden_directory(parent, &proxy);
    if (!has_proxy) return move_staged_files(set, staging->descriptor, folder->descriptor, error);

    bool is_proxy_installed = install_proxy(folder, staging, &proxy);
    relief_status status = move_staged_files(set, staging->descriptor, folder->descriptor, error);
    for (int attempt = 0; is_proxy_installed && attempt < RESTORE_ATTEMPTS; attempt++)
        is_proxy_installed = !swap_directories(&proxy, folder);
    /* A proxy that cannot be taken out stays as the folder. That is safe, since it is complete. */
    if (!is_proxy_installed) {
        unlink_set(set, proxy.descriptor);
        for_each_entry(proxy.descriptor, INT_MAX, remove_from_proxy, folder->descriptor);
        rmdir(proxy.path);
    }
    close(proxy.descriptor);
    return status;
}

/* A folder holds earlier output if it has more than half of the set's names. With fewer, such as a lone index.html,
 * the files belong to someone else and must not be replaced. */
static relief_status check_ownership(const file_set *set, int folder, relief_error *error) {
    int found = 0;
    const char *example = "";
    for (int i = 0; i < set->count; i++) {
        if (!has_entry(folder, set->names[i])) continue;
        found++;
        example = set->names[i];
    }
    if (!found || 2 * found > set->count) return RELIEF_OK;
    return FAIL(error, RELIEF_WRITE_FAILED,
                "%s would be lost: %s does not hold earlier output of this kind. Move it, or write to another folder",
                example, set->folder);
}

static relief_status stage_and_replace(const file_set *set, const directory *folder, relief_error *error) {
    TRY(check_ownership(set, folder->descriptor, error));
    directory staging;
    if (!create_hidden_directory(folder->path, &staging)) return relief_cannot_write(set->folder, "", error);
    relief_status status = replace_files(set, folder, &staging, error);
    unlink_set(set, staging.descriptor);
    close(staging.descriptor);
    rmdir(staging.path);
    fsync(folder->descriptor);
    return status;
}

static relief_status commit_into_folder(const file_set *set, relief_error *error) {
    directory folder;
    if (!realpath(set->folder, folder.path) || !open_directory(&folder))
        return relief_cannot_write(set->folder, "", error);
    relief_status status = stage_and_replace(set, &folder, error);
    close(folder.descriptor);
    return status;
}

/* Creates a folder and its parents. It gives false, and sets errno, if the folder itself was not created. */
static bool create_folders(const char *path) {
    for (size_t end = 1; path[end]; end++) {
        bool ends_a_parent = path[end] == '/' && path[end + strspn(path + end, "/")];
        if (!ends_a_parent) continue;
        path_text parent;
        snprintf(parent, sizeof parent, "%.*s", (int)end, path);
        mkdir(parent, 0777);
    }
    return mkdir(path, 0777) == 0;
}

relief_status relief_commit_files(const file_set *set, relief_error *error) {
    /* Signals wait until the end, so that Ctrl-C cannot leave the work half done. */
    sigset_t all_signals;
    sigset_t previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);

    bool is_new = create_folders(set->folder);
    bool exists = is_new || errno == EEXIST;
    relief_status status = exists ? commit_into_folder(set, error) : relief_cannot_write(set->folder, "", error);
    if (status != RELIEF_OK && is_new) rmdir(set->folder);

    pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    return status;
}
