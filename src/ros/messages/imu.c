/* The message holds an orientation, a turn rate and an acceleration, each followed by its covariance. */
#include "ros/messages/imu.h"

#include "base/rotation.h"

enum { COVARIANCE_VALUES = 9 };

/* A covariance that starts with this marks a quantity that the device does not measure. */
#define NOT_MEASURED (-1.0)

static bool read_measured(message_reader *reader, double *values, size_t count) {
    double covariance[COVARIANCE_VALUES];
    message_doubles(reader, values, count);
    message_doubles(reader, covariance, COVARIANCE_VALUES);
    return covariance[0] != NOT_MEASURED && isfinite(length_of(vector_from(values)));
}

relief_status relief_decode_imu(message_reader *reader, ros_header *header, relief_imu_sample *sample,
                                relief_error *error) {
    double orientation[4];
    message_header(reader, header);
    sample->time = header->stamp;
    read_measured(reader, orientation, LENGTH(orientation));
    bool has_turn_rate = read_measured(reader, sample->angular_velocity, 3);
    bool has_acceleration = read_measured(reader, sample->acceleration, 3);
    TRY(message_check(reader, error));
    /* Some drivers leave an acceleration at zero without marking it. */
    if (has_turn_rate && has_acceleration && length_of(vector_from(sample->acceleration)) > 0) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "it lacks the turn rate or the acceleration");
}
