/* Temporary files that have no name, so that a crash leaves nothing behind. */
#ifndef RELIEF_BASE_TEMPORARY_FILE_H
#define RELIEF_BASE_TEMPORARY_FILE_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN_PREFIX ".relief-"

/* Opens a file on the file system of `folder`, which is deleted when it is closed. On failure, returns -1 and sets
 * errno. */
static inline int relief_open_temporary(const char *folder, mode_t mode) {
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor >= 0 || errno != EOPNOTSUPP) return descriptor;

    /* NFS and FAT lack O_TMPFILE. There the file is created with a name, which is removed at once. */
    char path[PATH_MAX + 64];
    for (unsigned attempt = 0; descriptor < 0 && (!attempt || errno == EEXIST); attempt++) {
        snprintf(path, sizeof path, "%s/" HIDDEN_PREFIX "%d-%u", folder, (int)getpid(), attempt);
        descriptor = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    }
    if (descriptor >= 0) unlink(path);
    return descriptor;
}

#endif
