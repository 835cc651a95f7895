/* The odometry's vectorised loops. */
#include "odometry/cpu/stages.h"

#include "base/elementary.h"
#include "odometry/cpu/plane_fit.h"

static void place(const point_set *restrict points, int begin, int end, const float matrix[restrict 12],
                  const float change[restrict 12], coordinates *restrict placed) {
    VECTORISED
    for (int i = begin; i < end; i++) {
        triple point = {points->at.x[i], points->at.y[i], points->at.z[i]};
        float phase = points->phase[i];
        placed->x[i] = row_times(matrix, point) + phase * row_times(change, point);
        placed->y[i] = row_times(matrix + 4, point) + phase * row_times(change + 4, point);
        placed->z[i] = row_times(matrix + 8, point) + phase * row_times(change + 8, point);
    }
}

PORTABLE uint32_t locate_along(const voxel_grid *grid, int axis, float metres, float *from_centre) {
    float along = metres * grid->voxels_a_metre + (grid->fraction[axis] - 0.5f);
    float whole = round_float(along);
    *from_centre = along - whole;
    return (((uint32_t)(int32_t)whole + grid->voxel[axis]) & ((1u << KEY_BITS) - 1)) << axis * KEY_BITS;
}

static void locate(const coordinates *restrict points, int begin, int end, const voxel_grid *restrict grid,
                   located_points *restrict located) {
    VECTORISED
    for (int i = 0; i < end - begin; i++)
        located->key[i] = locate_along(grid, 0, points->x[begin + i], &located->x[i]) |
                          locate_along(grid, 1, points->y[begin + i], &located->y[i]) |
                          locate_along(grid, 2, points->z[begin + i], &located->z[i]) | grid->level << 3 * KEY_BITS;
}

static void fit_planes(voxel_batch *restrict voxels, int count, float side, const float lidar_axis[restrict 3]) {
    triple axis = {lidar_axis[0], lidar_axis[1], lidar_axis[2]};
    VECTORISED
    for (int i = 0; i < count; i++)
        fit_plane(voxels, i, side, axis);
}

PORTABLE triple triple_at(const coordinates *of, int i) { return (triple){of->x[i], of->y[i], of->z[i]}; }

PORTABLE float distance_to_plane(const matched_points *points, int i) {
    return triple_dot(triple_at(&points->normal, i), triple_at(&points->at, i)) - points->offset[i];
}

PORTABLE triple from_pivot(const matched_points *points, int i, const weighting *how) {
    return (triple){points->at.x[i] - how->pivot[0], points->at.y[i] - how->pivot[1], points->at.z[i] - how->pivot[2]};
}

PORTABLE bool does_fit(const matched_points *points, int i, float slack) {
    return (fabsf(distance_to_plane(points, i)) < FIT_DISTANCE + slack) & (points->variance[i] < NO_PLANE);
}

/* Adds the lanes as a tree, which is quicker than a chain. */
PORTABLE float sum_of_lanes(const float lanes[POINT_LANES]) {
    float quarter[4];
    ACROSS_TILE
    for (int i = 0; i < 4; i++)
        quarter[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

/* Writes the Jacobians of one vector of points and then their residuals, plain and weighted. The weight is that of
 * Geman and McClure, which lets go of far points altogether. */
PORTABLE void weigh_rows(const matched_points *restrict points, int first, const weighting *restrict how,
                         float plain[restrict TWIST + 1][POINT_LANES], float weights[restrict POINT_LANES]) {
    float by_fit = how->by_fit;
    ACROSS_TILE
    for (int lane = 0; lane < POINT_LANES; lane++) {
        int i = first + lane;
        triple normal = triple_at(&points->normal, i);
        triple lever = triple_cross(from_pivot(points, i, how), normal);
        float distance = distance_to_plane(points, i);
        float variance = points->variance[i] + squared(how->slack);
        float weight = variance / squared(variance + squared(distance * (1 / OUTLIER_SIGMAS)));
        weights[lane] = blend(by_fit > 0, blend(does_fit(points, i, how->slack), 1, 0), weight);
        plain[0][lane] = normal.x;
        plain[1][lane] = normal.y;
        plain[2][lane] = normal.z;
        plain[3][lane] = lever.x;
        plain[4][lane] = lever.y;
        plain[5][lane] = lever.z;
        plain[6][lane] = -distance;
    }
}

static void linearise(const matched_points *restrict points, int begin, int end, const weighting *restrict how,
                      normal_equations *restrict sums) {
    enum { PRODUCTS = TWIST * (TWIST + 3) / 2 };
    _Alignas(64) float lanes[PRODUCTS][POINT_LANES] = {{0}};
    for (int first = begin; first < end; first += POINT_LANES) {
        _Alignas(64) float plain[TWIST + 1][POINT_LANES];
        _Alignas(64) float weights[POINT_LANES];
        weigh_rows(points, first, how, plain, weights);
        ACROSS_TILE
        for (int lane = 0; lane < POINT_LANES; lane++) {
            int product = 0;
            UNROLLED
            for (int row = 0; row < TWIST; row++) {
                UNROLLED
                for (int column = row; column <= TWIST; column++)
                    lanes[product++][lane] += weights[lane] * plain[row][lane] * plain[column][lane];
            }
        }
    }
    int product = 0;
    for (int row = 0; row < TWIST; row++) {
        for (int column = row; column < TWIST; column++)
            sums->hessian[row][column] = sums->hessian[column][row] = sum_of_lanes(lanes[product++]);
        sums->descent[row] = sum_of_lanes(lanes[product++]);
    }
}

static fit_counts count_fitting(const matched_points *restrict points, int end) {
    _Alignas(64) float lanes[4][POINT_LANES] = {{0}};
    for (int first = 0; first < end; first += POINT_LANES) {
        ACROSS_TILE
        for (int lane = 0; lane < POINT_LANES; lane++) {
            int i = first + lane;
            float square = squared(distance_to_plane(points, i));
            float fitting = blend(does_fit(points, i, 0), 1, 0);
            float upright = 1 - (1 - GROUND_SCORE) * squared(points->normal.z[i]);
            lanes[0][lane] += blend(points->variance[i] < NO_PLANE, 1, 0);
            lanes[1][lane] += fitting;
            lanes[2][lane] += fitting * square;
            lanes[3][lane] += fitting * upright * (1 - square * (1 / squared(FIT_DISTANCE)));
        }
    }
    return (fit_counts){sum_of_lanes(lanes[0]), sum_of_lanes(lanes[1]), sum_of_lanes(lanes[2]), sum_of_lanes(lanes[3])};
}

static fit_counts count_facing(const matched_points *restrict points, int end, const weighting *restrict how,
                               const float twist[restrict TWIST]) {
    triple turn = {twist[3], twist[4], twist[5]};
    int facing = 0;
    int fitting = 0;

    for (int i = 0; i < end; i++) {
        triple swing = triple_cross(turn, from_pivot(points, i, how));
        triple motion = {twist[0] + swing.x, twist[1] + swing.y, twist[2] + swing.z};
        bool is_facing =
            squared(triple_dot(triple_at(&points->normal, i), motion)) > FACING * triple_dot(motion, motion);
        facing += is_facing;
        fitting += is_facing & does_fit(points, i, how->slack);
    }
    return (fit_counts){.matched = (float)facing, .fitting = (float)fitting};
}

static int count_in_line(const matched_points *restrict points, int end, int i, const float along[restrict 3]) {
    triple direction = {along[0], along[1], along[2]};
    triple from = triple_at(&points->at, i);
    int count = 0;
    for (int k = 0; k < end; k++) {
        triple to = {points->at.x[k] - from.x, points->at.y[k] - from.y, points->at.z[k] - from.z};
        triple normal = triple_at(&points->normal, k);
        float ahead = triple_dot(to, direction);
        float slant = triple_dot(normal, direction);
        bool is_beside = triple_dot(to, to) - squared(ahead) < squared(IN_LINE_WIDTH);
        bool is_flush = fabsf(triple_dot(normal, to) - slant * ahead) < IN_LINE_DEPTH + EDGE_ON_SLOPE * fabsf(ahead);
        count += is_beside & is_flush & (fabsf(slant) < IN_LINE_SLANT) & (points->variance[k] < NO_PLANE);
    }
    return count;
}

const odometry_stages SIMD_NAME(relief_odometry_stages) = {place,         locate,       fit_planes,   linearise,
                                                           count_fitting, count_facing, count_in_line};
