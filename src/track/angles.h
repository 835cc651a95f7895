/* Trigonometry to double precision that, unlike libm's, vectorises and gives the same bits everywhere. */
#ifndef RELIEF_TRACK_ANGLES_H
#define RELIEF_TRACK_ANGLES_H

#include "base/portable.h"

/* To within a half turn of 0. The sum has no room for a fraction, so the processor rounds it to whole turns. */
PORTABLE double wrapped_angle(double angle) { return angle - 2 * PI * ((angle * (0.5 / PI) + 0x1.8p52) - 0x1.8p52); }

/* atan2, but NaN at the origin. The angle is measured from the nearest axis or diagonal, so that a short series serves;
 * its terms are Chebyshev's economisation of Taylor's, and are summed in pairs to keep the chain of operations short.
 */
PORTABLE double direction_of(double x, double y) {
    double across = fabs(x), up = fabs(y), small = min_double(across, up), large = max_double(across, up);
    double diagonal = small > 0.41421356 * large ? 1 : 0;
    double t = (small - diagonal * large) / (large + diagonal * small), s = t * t, s2 = s * s, s4 = s2 * s2;
    double low = (-0.3333333333333325 + 0.19999999999901147 * s) + (-0.1428571426651742 + 0.11111109661458775 * s) * s2;
    double middle =
        (-0.09090853297323934 + 0.07691067512757296 * s) + (-0.06649734889815057 + 0.05737025341424621 * s) * s2;
    double high = -0.044854732576604724 + 0.022778026709640683 * s;
    double octant = (diagonal * (PI / 4) + t) + t * s * (low + (middle + high * s4) * s4);
    double from_y_axis = copysign(PI / 4 - octant, across - up) + PI / 4;
    return copysign(PI / 2 - copysign(from_y_axis, x), y);
}

typedef struct unit_vector {
    double x, y;
} unit_vector;

/* Cosine and sine: the series of a quarter of the angle, which is then doubled twice. */
PORTABLE unit_vector towards(double angle) {
    double quarter = wrapped_angle(angle) / 4, s = quarter * quarter, cosine = 1, sine = 1;
    UNROLLED for (int n = 16; n > 0; n -= 2) {
        cosine = 1 - cosine * (s * (1.0 / (n * (n - 1))));
        sine = 1 - sine * (s * (1.0 / (n * (n + 1))));
    }
    unit_vector u = {cosine, quarter * sine};
    UNROLLED for (int k = 0; k < 2; k++) u = (unit_vector){1 - 2 * u.y * u.y, 2 * u.x * u.y};
    return u;
}

#endif
