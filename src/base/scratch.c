/* Chooses a folder for a scratch file, and reads and writes that file. */
#include "base/scratch.h"

#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/portable.h"
#include "base/temporary_file.h"

static bool is_on_disk(const char *folder) {
    struct statfs info;
    return statfs(folder, &info) == 0 && info.f_type != TMPFS_MAGIC && info.f_type != RAMFS_MAGIC;
}

static bool try_folder(scratch_file *file, const char *folder) {
    file->descriptor = relief_open_temporary(folder, 0600);
    if (file->descriptor < 0) return false;
    snprintf(file->folder, sizeof file->folder, "%s", folder);
    file->is_open = true;
    return true;
}

/* A file in tmpfs would save no memory, so such a folder is used only if no folder on a disk can be written. */
static relief_status open_scratch(scratch_file *file, relief_error *error) {
    const char *folders[] = {secure_getenv("TMPDIR"), "/var/tmp", "/tmp", secure_getenv("HOME"), "."};
    for (int i = 0; i < LENGTH(folders); i++)
        if (folders[i] && is_on_disk(folders[i]) && try_folder(file, folders[i])) return RELIEF_OK;
    for (int i = 0; i < LENGTH(folders); i++)
        if (folders[i] && try_folder(file, folders[i])) return RELIEF_OK;
    return FAIL(error, RELIEF_WRITE_FAILED, "a scratch file is needed: set TMPDIR to a folder that can be written");
}

relief_status relief_scratch_write(scratch_file *file, uint64_t offset, const void *data, size_t size,
                                   relief_error *error) {
    if (!file->is_open) TRY(open_scratch(file, error));
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (count < 0)
            return FAIL(error, RELIEF_WRITE_FAILED, "cannot write the scratch file in %s: %m; TMPDIR moves it",
                        file->folder);
        done += (size_t)count;
    }
    return RELIEF_OK;
}

relief_status relief_scratch_read(const scratch_file *file, uint64_t offset, void *data, size_t size,
                                  relief_error *error) {
    ssize_t count = file->is_open ? pread(file->descriptor, data, size, (off_t)offset) : 0;
    if (count < 0) return FAIL(error, RELIEF_WRITE_FAILED, "cannot read the scratch file in %s: %m", file->folder);
    memset((char *)data + count, 0, size - (size_t)count);
    return RELIEF_OK;
}

void relief_scratch_close(scratch_file *file) {
    if (file->is_open) close(file->descriptor);
    file->is_open = false;
}
