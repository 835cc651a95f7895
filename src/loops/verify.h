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

typedef enum verdict {
    REVISIT_REFUSED,
    REVISIT_HEIGHT_ONLY, /* it fits where the odometry says, but also a little way off, as among rows of trees */
    REVISIT_SURPRISING,  /* it fits in one way only, which is far from where the odometry says */
    REVISIT_CERTAIN
} verdict;

/* `points` are the later place's. Unless it is refused, the candidate's pose becomes the measured one. */
relief_status relief_verify_revisit(verifier *self, const place_chain *chain, const place_point *points,
                                    revisit *candidate, verdict *found, relief_error *error);

void relief_verifier_free(verifier *self);

#endif
