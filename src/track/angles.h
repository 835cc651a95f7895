/* Trigonometry to double precision that, unlike libm's, vectorises and gives the same bits everywhere. */
#ifndef RELIEF_TRACK_ANGLES_H
#define RELIEF_TRACK_ANGLES_H

#include "base/portable.h"

/* (atan(t) - t) / t^3 for s = t^2 up to tan^2(pi / 8): Chebyshev's economisation of Taylor's series, summed in pairs
 * to keep the chain of operations short. */
PORTABLE double rest_of_arctangent(double s) {
    double s2 = s * s, s4 = s2 * s2;
    double low = (-0.3333333333333325 + 0.19999999999901147 * s) + (-0.1428571426651742 + 0.11111109661458775 * s) * s2;
    double middle =
        (-0.09090853297323934 + 0.07691067512757296 * s) + (-0.06649734889815057 + 0.05737025341424621 * s) * s2;
    return (low + middle * s4) + (-0.044854732576604724 + 0.022778026709640683 * s) * (s4 * s4);
}

/* angle - atan2(y, x), wrapped; NaN at the origin. The wrap does not wait for the series, so it may pass pi by 0.03. */
PORTABLE double angle_from(double x, double y, double angle) {
    double across = fabs(x), up = fabs(y), small = min_double(across, up), large = max_double(across, up);
    double side_x = copysign(1, x), side_y = copysign(1, y), flat = copysign(1, across - up);
    /* The nearest axis or diagonal, and the tangent of the angle from there to (x, y). */
    bool diagonal = small > 0.41421356 * large;
    double nearest = side_y * (PI / 2 - side_x * (PI / 4) * (diagonal ? 1 : 1 + flat));
    double t = (diagonal ? small - large : small) / (diagonal ? large + small : large), s = t * t;
    t *= side_x * side_y * flat;
    return wrapped_angle(angle - nearest - t) - t * s * rest_of_arctangent(s);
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
