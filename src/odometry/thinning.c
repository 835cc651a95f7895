/* Checks a cloud, reads an even share of it, and keeps the first point in each cube of a grid. */
#include "odometry/thinning.h"

#include "base/error.h"
#include "odometry/thresholds.h"

enum {
    FIRST_SCAN_PASSES = 3, /* to find a spacing that suits the scene */
    CUBES_FROM_BASE = 4096 /* further than any point lies, so that a cube's number is positive */
};

static relief_status check_cloud(const relief_cloud *cloud, size_t offsets[3], relief_error *error) {
    if (cloud->on_device) return REFUSE(error, "odometry needs the scan in host memory");
    if (cloud->count > RELIEF_MAX_POINTS)
        return REFUSE(error, "the scan has %zu points, but may have %d at most", cloud->count, RELIEF_MAX_POINTS);
    if (cloud->count == 0) return RELIEF_OK;
    if (!cloud->points) return REFUSE(error, "the scan's points are missing");
    bool has_offsets = cloud->xyz_offsets[0] || cloud->xyz_offsets[1] || cloud->xyz_offsets[2];
    for (size_t k = 0; k < 3; k++) {
        offsets[k] = has_offsets ? cloud->xyz_offsets[k] : k * sizeof(float);
        if (cloud->point_bytes < 3 * sizeof(float) || offsets[k] > cloud->point_bytes - sizeof(float))
            return REFUSE(error, "a point of %zu bytes does not hold its x, y and z", cloud->point_bytes);
    }
    size_t time_bytes = cloud->time.format == RELIEF_TIME_F64 ? sizeof(double) : sizeof(float);
    if (cloud->time.format != RELIEF_TIME_NONE &&
        (cloud->time.format > RELIEF_TIME_F64 || cloud->time.offset > cloud->point_bytes - time_bytes))
        return REFUSE(error, "the points' time has an unknown format, or lies outside a point");
    return RELIEF_OK;
}

static inline float float_at(const char *bytes) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline double time_of(const relief_cloud *cloud, const char *point) {
    if (cloud->time.format == RELIEF_TIME_NONE) return 0;
    const char *bytes = point + cloud->time.offset;
    double value;
    if (cloud->time.format == RELIEF_TIME_F64)
        memcpy(&value, bytes, sizeof value);
    else if (cloud->time.format == RELIEF_TIME_U32)
        value = float_bits(float_at(bytes));
    else
        value = float_at(bytes);
    return cloud->time.scale * value + cloud->time.shift;
}

static inline bool is_body(const relief_odometry_config *config, timed_point p) {
    for (int i = 0; i < config->body_count; i++) {
        const relief_box *box = &config->body[i];
        if (p.x >= box->min[0] && p.x <= box->max[0] && p.y >= box->min[1] && p.y <= box->max[1] &&
            p.z >= box->min[2] && p.z <= box->max[2])
            return true;
    }
    return false;
}

/* Returns how many of the points in range had no usable time. */
static int read_points(const relief_odometry_config *config, const relief_cloud *cloud, const size_t offsets[3],
                       thinned_scan *scan) {
    rigid mount = rigid_of_mount(config->lidar.mount);
    float axes[4][3];
    for (int k = 0; k < 4; k++)
        store_floats(k < 3 ? rotated(mount.turn, unit_axis(k)) : mount.place, axes[k]);
    float nearest = squared(config->lidar.min_range);
    float furthest = squared(min_float(config->lidar.max_range, FURTHEST_RETURN));
    size_t wanted = cloud->count < READ_POINTS ? cloud->count : READ_POINTS;
    int untimed = 0;
    int count = 0;
    float first = 0;
    float last = 0;
    for (size_t i = 0; i < wanted; i++) {
        const char *bytes = (const char *)cloud->points + even_share(i, wanted, cloud->count) * cloud->point_bytes;
        float x = float_at(bytes + offsets[0]);
        float y = float_at(bytes + offsets[1]);
        float z = float_at(bytes + offsets[2]);
        float square = x * x + y * y + z * z;
        if (!(square > nearest && square <= furthest)) continue;
        double time = time_of(cloud, bytes);
        if (!(fabs(time) <= LONGEST_SWEEP)) {
            untimed++;
            continue;
        }
        timed_point point = {axes[0][0] * x + axes[1][0] * y + axes[2][0] * z + axes[3][0],
                             axes[0][1] * x + axes[1][1] * y + axes[2][1] * z + axes[3][1],
                             axes[0][2] * x + axes[1][2] * y + axes[2][2] * z + axes[3][2], (float)time};
        if (is_body(config, point)) continue;
        first = min_float(first, point.time);
        last = max_float(last, point.time);
        scan->points[count++] = point;
    }
    scan->count = count;
    scan->span = last - first > SHORTEST_SWEEP ? (sweep_span){first, last} : (sweep_span){0, 0};
    return untimed;
}

/* Counts the points that are first in their cubes, and with `keep` drops the others. Cubes that share a slot of the
 * table push each other out, which only lets a few more points through. */
static int first_in_cubes(thinner *self, thinned_scan *scan, bool keep) {
    int bits = 8;
    while (1 << bits < 2 * scan->count && 1 << bits < THINNING_ROOM)
        bits++;
    memset(self->taken, 0, sizeof *self->taken << bits);
    float scale = 1 / self->spacing;
    int count = 0;
    for (int i = 0; i < scan->count; i++) {
        timed_point point = scan->points[i];
        uint32_t key = (uint32_t)(point.x * scale + CUBES_FROM_BASE) * 0x9E3779B1u +
                       (uint32_t)(point.y * scale + CUBES_FROM_BASE) * 0x85EBCA77u +
                       (uint32_t)(point.z * scale + CUBES_FROM_BASE) * 0xC2B2AE3Du;
        uint32_t *slot = &self->taken[key >> (32 - bits)];
        if (keep) scan->points[count] = point;
        count += *slot != key;
        *slot = key;
    }
    return count;
}

/* Points lie on surfaces, so their number goes with the inverse square of the spacing. */
static void adapt_spacing(thinner *self, int count) {
    float spacing = self->spacing * sqrtf((float)count / (float)MAPPED_POINTS);
    self->spacing = clamp_float(spacing, FINEST_SPACING, WIDEST_SPACING);
}

relief_status relief_thin_scan(thinner *self, const relief_odometry_config *config, const relief_cloud *cloud,
                               thinned_scan *scan, relief_error *error) {
    size_t offsets[3] = {0};
    TRY(check_cloud(cloud, offsets, error));
    int untimed = read_points(config, cloud, offsets, scan);
    if (untimed > scan->count)
        return REFUSE(error, "most points' times lie over %g s from the scan's stamp: check their unit", LONGEST_SWEEP);
    if (scan->count < FEWEST_POINTS) return RELIEF_OK;
    if (self->spacing == 0) {
        self->spacing = FINEST_SPACING;
        for (int pass = 0; pass < FIRST_SCAN_PASSES; pass++)
            adapt_spacing(self, first_in_cubes(self, scan, false));
    }
    scan->count = first_in_cubes(self, scan, true);
    adapt_spacing(self, scan->count);
    return RELIEF_OK;
}
