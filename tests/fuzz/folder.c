/* Opens the input as a recording folder in the layout of Relief, KITTI or TUM.
 * The input holds the folder's text files, separated by form feeds. */
#include <fcntl.h>
#include <relief/io.h>
#include <string.h>

#include "base/portable.h"
#include "fuzz.h"

static const char *const names[] = {"rig.yaml",  "poses.txt", "lidar.txt", "velodyne",
                                    "times.txt", "calib.txt", "depth.txt", "groundtruth.txt"};

/* An empty part of the input makes no file. */
static void write_files(int folder, const uint8_t *data, size_t size) {
    size_t start = 0;
    for (int i = 0; i < LENGTH(names) && start < size; i++) {
        const uint8_t *end = memchr(data + start, '\f', size - start);
        size_t length = end ? (size_t)(end - data) - start : size - start;
        int file = length ? openat(folder, names[i], O_WRONLY | O_CREAT, 0600) : -1;
        if (file >= 0 && (write(file, data + start, length) != (ssize_t)length || close(file) != 0)) abort();
        start += length + 1;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[] = "/tmp/relief-fuzz-XXXXXX";
    int folder = mkdtemp(path) ? open(path, O_DIRECTORY) : -1;
    if (folder < 0) abort();
    write_files(folder, data, size);
    relief_recording *recording;
    relief_recording_open(path, NULL, &recording, NULL);
    relief_recording_close(recording);
    for (int i = 0; i < LENGTH(names); i++)
        unlinkat(folder, names[i], 0);
    close(folder);
    rmdir(path);
    return 0;
}
