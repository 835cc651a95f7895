/* Decides from the evidence whether the rig or the poses are wrong, and words the refusal. */
#ifndef RELIEF_JOBS_CHECK_VERDICT_H
#define RELIEF_JOBS_CHECK_VERDICT_H

#include "jobs/check/evidence.h"

/* `evidence` has an entry for each sensor of the rig, which is NULL if the sensor has given no frame. */
relief_status relief_check_evidence(const relief_rig *rig, const sensor_evidence *const *evidence, relief_error *error);

#endif
