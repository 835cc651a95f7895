/* Decides whether a proposed revisit is one, and measures it. */
#ifndef RELIEF_LOOPS_VERIFY_H
#define RELIEF_LOOPS_VERIFY_H

#include "loops/revisits.h"
#include "odometry/registration.h"

/* All zeros but for `simd` is a verifier that has not been used. */
typedef struct verifier {
    relief_simd simd;
    registration *registration;
    buffer points; /* of one earlier place */
} verifier;

/* `points` are the later place's. If it is verified, the candidate's pose becomes the measured one. */
relief_status relief_verify_revisit(verifier *self, const place_chain *chain, const place_point *points,
                                    revisit *candidate, bool *is_verified, relief_error *error);

void relief_verifier_free(verifier *self);

#endif
