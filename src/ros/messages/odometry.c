/* The pose is in the odometry frame and the twist in the base's, as the message's definition asks. */
#include "ros/messages/odometry.h"

enum { AXES = 6 };

static void write_doubles(packer *out, const double *values, int count) {
    for (int i = 0; i < count; i++)
        cdr_f64(out, values[i]);
}

relief_status relief_encode_odometry(packer *out, const char *odometry_frame, const char *base_frame,
                                     const relief_odometry_result *result, relief_error *error) {
    cdr_begin(out);
    cdr_header(out, (output_header){result->pose.time, odometry_frame});
    cdr_string(out, base_frame);
    cdr_pose(out, &result->pose);
    for (int row = 0; row < AXES; row++)
        write_doubles(out, result->covariance[row], AXES);
    write_doubles(out, result->velocity, 3);
    write_doubles(out, result->angular_velocity, 3);
    write_doubles(out, (double[AXES * AXES]){0}, AXES * AXES); /* zeros mean that the covariance is not known */
    return cdr_finish(out, error);
}
