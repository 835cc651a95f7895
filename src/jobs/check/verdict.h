/* Decides from the evidence whether the rig or the poses are wrong, and words the refusal. */
#ifndef RELIEF_JOBS_CHECK_VERDICT_H
#define RELIEF_JOBS_CHECK_VERDICT_H

#include "jobs/check/evidence.h"

/* `evidence` has an entry for each sensor of the rig, which is NULL if the sensor has given no frame.
 * `pose_advice` takes the place of all advice on the poses, unless it is NULL. */
relief_status relief_check_evidence(const relief_rig *rig, const sensor_evidence *const *evidence,
                                    const char *pose_advice, relief_error *error);

#endif
