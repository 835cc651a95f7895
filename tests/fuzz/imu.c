/* Reads the input as an IMU's file, and as its ROS message. Whatever is accepted must be finite, in rising time. */
#include <math.h>

#include "formats/imu/imu_file.h"
#include "fuzz.h"
#include "ros/messages/imu.h"

static void check_finite(const relief_imu_sample *sample) {
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(sample->time) || !isfinite(sample->angular_velocity[axis]) ||
            !isfinite(sample->acceleration[axis]))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    buffer rows = {0};
    relief_error cut = {""};
    bool is_read = relief_read_imu_file(fuzz_file(data, size), &rows, &cut, NULL) == RELIEF_OK;
    const relief_imu_sample *samples = rows.data;
    for (size_t i = 0; is_read && i < rows.size / sizeof *samples; i++) {
        check_finite(&samples[i]);
        if (i && samples[i].time <= samples[i - 1].time) abort();
    }
    relief_buffer_free(&rows);

    relief_imu_sample sample;
    message_reader reader = message_reader_of(bytes_of(data, size), size % 2 ? WIRE_ROS1 : WIRE_CDR);
    if (relief_decode_imu(&reader, &(ros_header){0}, &sample, NULL) == RELIEF_OK) check_finite(&sample);
    return 0;
}
