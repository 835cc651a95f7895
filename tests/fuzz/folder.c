/* The text files of a recording folder, of Relief's layout, KITTI's or TUM's. Form feeds part the files in the input.
 */
#include <fcntl.h>
#include <relief/io.h>
#include <string.h>

#include "base/portable.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"rig.yaml",  "poses.txt", "lidar.txt", "velodyne",
                                        "times.txt", "calib.txt", "depth.txt", "groundtruth.txt"};
    char path[] = "/tmp/relief-fuzz-XXXXXX";
    int folder = mkdtemp(path) ? open(path, O_DIRECTORY) : -1;
    if (folder < 0) abort();
    for (int i = 0; i < LENGTH(names) && size; i++) {
        const uint8_t *end = memchr(data, '\f', size);
        size_t length = end ? (size_t)(end - data) : size;
        int file = length ? openat(folder, names[i], O_WRONLY | O_CREAT, 0600) : -1;
        if (file >= 0 && (write(file, data, length) != (ssize_t)length || close(file) != 0)) abort();
        data += length + (end != NULL), size -= length + (end != NULL);
    }
    relief_recording *recording;
    relief_recording_open(path, NULL, &recording, NULL);
    relief_recording_close(recording);
    for (int i = 0; i < LENGTH(names); i++)
        unlinkat(folder, names[i], 0);
    close(folder), rmdir(path);
    return 0;
}
