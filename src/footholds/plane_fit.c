#include "footholds/plane_fit.h"

/* Square cells. Cells that spread less than this lie in a line, which has no slope across it. */
#define MIN_SPREAD 1e-6

/* Means, and covariances about them. */
static plane_sums moments_of(const plane_sums *sums) {
    double share = 1 / sums->weight;
    plane_sums moments = {.x = sums->x * share, .y = sums->y * share, .z = sums->z * share};
    moments.xx = sums->xx * share - moments.x * moments.x;
    moments.xy = sums->xy * share - moments.x * moments.y;
    moments.yy = sums->yy * share - moments.y * moments.y;
    moments.xz = sums->xz * share - moments.x * moments.z;
    moments.yz = sums->yz * share - moments.y * moments.z;
    return moments;
}

/* The covariance's eigenvalues are the spreads along the principal axes. The first is the larger. */
static double spread_along(const plane_sums *moments, int axis) {
    double half_gap =
        sqrt(0.25 * (moments->xx - moments->yy) * (moments->xx - moments->yy) + moments->xy * moments->xy);
    return 0.5 * (moments->xx + moments->yy) + (axis ? -half_gap : half_gap);
}

/* n rows of cells have the spread (n * n - 1) / 12. */
static double rows_of(double spread) { return sqrt(12 * spread + 1); }

double relief_narrowest_width(const plane_sums *sums) {
    plane_sums moments = moments_of(sums);
    return rows_of(spread_along(&moments, 1));
}

cell_plane relief_fit_plane(const plane_sums *sums, double row_error) {
    plane_sums moments = moments_of(sums);
    const double spreads[2] = {spread_along(&moments, 0), spread_along(&moments, 1)};
    /* (u, v) points along the first principal axis. */
    double u = moments.xx >= moments.yy ? spreads[0] - moments.yy : moments.xy;
    double v = moments.xx >= moments.yy ? moments.xy : spreads[0] - moments.xx;
    double length = sqrt(u * u + v * v);
    u = length > MIN_SPREAD ? u / length : 1;
    v = length > MIN_SPREAD ? v / length : 0;
    const double axes[2][2] = {{u, v}, {-v, u}};

    cell_plane plane = {0};
    for (int k = 0; k < 2; k++) {
        if (spreads[k] < MIN_SPREAD) continue;
        double rise = (axes[k][0] * moments.xz + axes[k][1] * moments.yz) / spreads[k];
        /* An error in the last of n rows tilts them by 6 / (n * n + n) of it. */
        double rows = rows_of(spreads[k]);
        if (fabs(rise) * rows * (rows + 1) < 6 * row_error) continue;
        plane.rise[0] += rise * axes[k][0];
        plane.rise[1] += rise * axes[k][1];
    }
    const double *first = sums->first;
    plane.height = first[2] + moments.z - plane_height(&plane, first[0] + moments.x, first[1] + moments.y);
    return plane;
}
