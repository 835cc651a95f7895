/* Reads the input as a bag of any format, up to frames with their poses. */
#include <relief/io.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    relief_recording *recording;
    relief_recording_options options = {.stands_still = size % 8 == 7}; /* for one input in eight */
    if (relief_recording_open(fuzz_file(data, size), &options, &recording, NULL) != RELIEF_OK) return 0;
    const relief_rig *rig = relief_recording_describe(recording).rig;
    const relief_frame *frame;
    while (relief_recording_next(recording, &frame, NULL) == RELIEF_OK && frame) {
        if (frame->sensor >= rig->sensor_count) abort();
        if (frame->image.width != rig->sensors[frame->sensor].config.width) abort();
    }
    relief_recording_close(recording);
    return 0;
}
