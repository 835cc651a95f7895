/* Fits a plane to the tiles' residuals by iteratively reweighted least squares, with Student's t for their errors.
 * Each round is a stage that many threads share. Its sums are integers, so the residuals' order does not matter. */
#ifndef RELIEF_KERNELS_ALIGN_FIT_H
#define RELIEF_KERNELS_ALIGN_FIT_H

#include "map/kernels/reduce/returns.h"

/* The units of the integer sums. With these, the largest window cannot overflow them. */
enum { STEPS_A_CELL = 4, STEPS_A_METRE = 1 << 16, STEPS_A_SHARE = 1 << 16 };

/* The weighted mean of the residuals, and their second moments about it. Lengths are metres from the sensor. */
typedef struct residual_moments {
    int tiles;
    double weight;
    double x, y, residual;
    double xx, xy, yy, xr, yr;
} residual_moments;

KERNEL const int64_t *sums_of_round(const map_data *d, int round) { return d->scratch.statistics->fit_sums[round]; }

/* All are 0 if no residual had weight. */
KERNEL residual_moments moments_of(const map_data *d, const int64_t *sums) {
    double length = (double)d->model.resolution / STEPS_A_CELL;
    double height = 1.0 / STEPS_A_METRE;
    residual_moments m = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    if (sums[SUM_WEIGHT] == 0) return m;
    m.tiles = (int)sums[SUM_TILES];
    m.weight = (double)sums[SUM_WEIGHT];
    m.x = (double)sums[SUM_X] * length / m.weight;
    m.y = (double)sums[SUM_Y] * length / m.weight;
    m.residual = (double)sums[SUM_R] * height / m.weight;
    /* Places are known only to a step. That also keeps residuals along one line from making the fit singular. */
    double blur = m.weight * length * length;
    m.xx = (double)sums[SUM_XX] * length * length - m.weight * m.x * m.x + blur;
    m.xy = (double)sums[SUM_XY] * length * length - m.weight * m.x * m.y;
    m.yy = (double)sums[SUM_YY] * length * length - m.weight * m.y * m.y + blur;
    m.xr = (double)sums[SUM_XR] * length * height - m.weight * m.x * m.residual;
    m.yr = (double)sums[SUM_YR] * length * height - m.weight * m.y * m.residual;
    return m;
}

KERNEL height_plane plane_through(residual_moments m) {
    double determinant = m.xx * m.yy - m.xy * m.xy;
    double x = (m.yy * m.xr - m.xy * m.yr) / determinant;
    double y = (m.xx * m.yr - m.xy * m.xr) / determinant;
    height_plane plane = {(float)(m.residual - x * m.x - y * m.y), (float)x, (float)y};
    return plane;
}

/* What a round expects of the residuals. */
typedef struct fit_guess {
    height_plane plane;
    float scale; /* The factor by which they scatter more than their variances say. */
    float doubt; /* The variance of the plane's own height. */
} fit_guess;

/* The first round expects the frame to lie on the map, unless the odometry may have jumped. */
KERNEL fit_guess guess_for_round(const map_data *d, int round) {
    fit_guess guess = {{0, 0, 0}, 1, squared(d->scratch.placement->slip_slack)};
    if (round == 0) return guess;
    const int64_t *sums = sums_of_round(d, round - 1);
    if (sums[SUM_WEIGHT] == 0) return guess;
    guess.plane = plane_through(moments_of(d, sums));
    guess.scale = max_float((float)sums[SUM_SCALE] / (float)(sums[SUM_TILES] * STEPS_A_SHARE), 1);
    guess.doubt = 0;
    return guess;
}

KERNEL void add_residual(const map_data *d, const tile_residual *found, fit_guess guess, int64_t sums[FIT_SUMS]) {
    float error2 = squared(found->residual - height_on(guess.plane, found->x, found->y));
    float variance = guess.scale * found->variance + guess.doubt;
    float inverse_variance = (FIT_DEGREES_OF_FREEDOM + 1) / (FIT_DEGREES_OF_FREEDOM * variance + error2);
    float steps_a_metre = STEPS_A_CELL / d->model.resolution;
    int64_t weight = (int64_t)inverse_variance;
    int64_t x = (int64_t)(found->x * steps_a_metre);
    int64_t y = (int64_t)(found->y * steps_a_metre);
    int64_t r = (int64_t)(found->residual * STEPS_A_METRE);
    sums[SUM_TILES]++;
    sums[SUM_SCALE] += (int64_t)(guess.scale * error2 * inverse_variance * STEPS_A_SHARE);
    sums[SUM_WEIGHT] += weight;
    sums[SUM_X] += weight * x;
    sums[SUM_Y] += weight * y;
    sums[SUM_R] += weight * r;
    sums[SUM_XX] += weight * x * x;
    sums[SUM_XY] += weight * x * y;
    sums[SUM_YY] += weight * y * y;
    sums[SUM_XR] += weight * x * r;
    sums[SUM_YR] += weight * y * r;
}

KERNEL int residual_spans(const map_data *d) {
    return divide_up((int)d->scratch.statistics->residual_count, RETURN_SPAN);
}

KERNEL void fit_round(const map_data *d, int round, int span) {
    fit_guess guess = guess_for_round(d, round);
    int64_t sums[FIT_SUMS] = {0};
    int end = min_int((span + 1) * RETURN_SPAN, (int)d->scratch.statistics->residual_count);
    for (int i = span * RETURN_SPAN; i < end; i++) {
        const tile_residual *found = d->scratch.residuals + i;
        if (found->variance < INFINITY) add_residual(d, found, guess, sums);
        if (round > 0) continue;
        sums[SUM_CELLS] += found->cells;
        sums[SUM_NOVELTY] += found->cells * (int64_t)(found->novelty * STEPS_A_SHARE);
    }
    for (int k = 0; k < FIT_SUMS; k++)
        shared_add_wide(d, &d->scratch.statistics->fit_sums[round][k], sums[k]);
}

KERNEL void fit_first_plane(const map_data *d, int span) { fit_round(d, 0, span); }
KERNEL void fit_second_plane(const map_data *d, int span) { fit_round(d, 1, span); }
KERNEL void fit_last_plane(const map_data *d, int span) { fit_round(d, FIT_ROUNDS - 1, span); }

/* The share of the map's knowledge of the cells in view that this frame brings. */
KERNEL double frame_novelty(const map_data *d) {
    const int64_t *sums = sums_of_round(d, 0);
    return sums[SUM_CELLS] ? (double)sums[SUM_NOVELTY] / (double)(sums[SUM_CELLS] * STEPS_A_SHARE) : 0;
}

#endif
