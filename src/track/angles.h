/* Trigonometry in double precision. Unlike libm's, it vectorises, and it gives the same bits on every machine. */
#ifndef RELIEF_TRACK_ANGLES_H
#define RELIEF_TRACK_ANGLES_H

#include "base/portable.h"

#define TAN_PI_OVER_8 0.41421356

/* Returns (atan(t) - t) / t^3, given s = t^2, for t up to tan(pi / 8). The polynomial is a Chebyshev economisation of
 * the Taylor series. It is summed in pairs (Estrin's scheme) to keep the chain of dependent operations short. */
PORTABLE double arctangent_tail(double s) {
    double s2 = s * s;
    double s4 = s2 * s2;
    double low = (-0.3333333333333325 + 0.19999999999901147 * s) + (-0.1428571426651742 + 0.11111109661458775 * s) * s2;
    double middle =
        (-0.09090853297323934 + 0.07691067512757296 * s) + (-0.06649734889815057 + 0.05737025341424621 * s) * s2;
    return (low + middle * s4) + (-0.044854732576604724 + 0.022778026709640683 * s) * (s4 * s4);
}

/* Returns angle - atan2(y, x), wrapped, or NaN at the origin. For speed it wraps before it subtracts the tail of the
 * series, so the result can exceed pi by 0.03. */
PORTABLE double angle_residual(double x, double y, double angle) {
    double small = min_double(fabs(x), fabs(y));
    double large = max_double(fabs(x), fabs(y));
    double sign_x = copysign(1, x);
    double sign_y = copysign(1, y);
    double sign_octant = copysign(1, fabs(x) - fabs(y));

    /* Find the nearest axis or diagonal, and the tangent of the angle from that line to (x, y). */
    bool is_diagonal = small > TAN_PI_OVER_8 * large;
    double nearest = sign_y * (PI / 2 - sign_x * (PI / 4) * (is_diagonal ? 1 : 1 + sign_octant));
    double t = (is_diagonal ? small - large : small) / (is_diagonal ? large + small : large);
    double s = t * t;
    t *= sign_x * sign_y * sign_octant;
    return wrapped_angle(angle - nearest - t) - t * s * arctangent_tail(s);
}

typedef struct unit_vector {
    double x, y;
} unit_vector;

/* Returns the cosine and sine. It sums the Taylor series for a quarter of the angle, and doubles that angle twice. */
PORTABLE unit_vector unit_vector_at(double angle) {
    double quarter = wrapped_angle(angle) / 4;
    double s = quarter * quarter;
    double cosine = 1;
    double sine = 1;
    UNROLLED for (int n = 16; n > 0; n -= 2) {
        cosine = 1 - cosine * (s * (1.0 / (n * (n - 1))));
        sine = 1 - sine * (s * (1.0 / (n * (n + 1))));
    }
    unit_vector unit = {cosine, quarter * sine};
    UNROLLED for (int k = 0; k < 2; k++) { unit = (unit_vector){1 - 2 * unit.y * unit.y, 2 * unit.x * unit.y}; }
    return unit;
}

#endif
