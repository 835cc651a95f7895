/* The self-check watches raw frames, and notices when the rig or the poses must be wrong. It knows nothing of the
 * mapper. It keeps a few thumbnails for each sensor, however long the drive. */
#ifndef RELIEF_JOBS_CHECK_SELF_CHECK_H
#define RELIEF_JOBS_CHECK_SELF_CHECK_H

#include <relief/rig.h>

/* It starts as all zeros. */
typedef struct self_check {
    struct sensor_watch *sensors[RELIEF_MAX_SENSORS]; /* NULL until the sensor's first frame */
} self_check;

void relief_self_check_free(self_check *check);

/* The frame must be one that the mapper has accepted. One in device memory is passed over. */
relief_status relief_self_check_add(self_check *check, const relief_rig *rig, const relief_frame *frame,
                                    relief_error *error);

/* Gives RELIEF_BAD_INPUT with the cause and the cure, if the frames so far show a mistake. Poses that
 * are not the user's cannot be mended by the user, so `pose_advice` then says what can. Otherwise it is NULL. */
relief_status relief_self_check_verdict(const self_check *check, const relief_rig *rig, bool stands_still,
                                        const char *pose_advice, relief_error *error);

#endif
