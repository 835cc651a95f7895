/* Samples the elevation on a grid about the base, in the ways of Isaac Lab and legged_gym. */
#include <relief/height_scan.h>

#include "base/rotation.h"
#include "base/setting.h"

/* A share of the lattice's width. A node's height is read just past the middle of its square. The middle itself may
 * lie on the border between two finer cells, where rounding would choose one. */
#define READ_POSITION 0.501

/* Metres. No pose on Earth lies further out, and nodes this far out still fit an integer. */
#define MAX_COORDINATE 1e9

/* Metres. A finer lattice cannot be told from none. */
#define MIN_LATTICE 1e-4f

relief_height_scan_config relief_height_scan_default_config(relief_scan_convention convention) {
    relief_height_scan_config config = {
        .points = {17, 11}, .spacing = {0.1f, 0.1f}, .offset = 0.5f, .clip = 1, .scale = 1, .unknown = NAN};
    if (convention == RELIEF_SCAN_LEGGED_GYM) {
        config.order = RELIEF_SCAN_Y_FASTEST;
        config.yaw = RELIEF_SCAN_TWIST;
        config.lattice = 0.1f;
        config.scale = 5;
    }
    return config;
}

#define CONFIG relief_height_scan_config
static const relief_setting scan_settings[] = {
    NUMBERS(points, INT, 2, 1, 1024, "", "along the base's x and y"),
    NUMBERS(spacing, FLOAT, 2, 0.001, 10, "m", "between points, along x and y"),
    NUMBERS(centre, FLOAT, 2, -100, 100, "m", "from the base to the grid's centre, forward and left"),
    CHOICE(order, RELIEF_SCAN_Y_FASTEST, "which index runs fastest", NAMES("x_fastest", "y_fastest")),
    CHOICE(yaw, RELIEF_SCAN_TWIST, "how the yaw is taken from a tilted base", NAMES("heading", "twist")),
    NUMBER(lattice, FLOAT, 0, 10, "m", "takes the lowest of three nodes this far apart; 0 takes the cell"),
    NUMBER(offset, FLOAT, -100, 100, "m", "is taken off the base's height over the ground"),
    NUMBER(clip, FLOAT, 0, 1e6, "m", "the largest difference in either direction"),
    NUMBER(scale, FLOAT, -1e6, 1e6, "", "the factor on the clipped difference"),
    NUMBER(unknown, FLOAT, -1e12, 1e12, "", "the value for unknown ground; if not given, -clip * scale"),
    {0},
};

const relief_setting *relief_height_scan_settings(void) { return scan_settings; }

/* The level unit vector along the scan's x. Where the yaw is not defined, it is the odometry's x. */
static vector forward_of(relief_scan_yaw yaw, const relief_pose *base) {
    rotation orientation = rotation_from(base->orientation);
    if (yaw == RELIEF_SCAN_TWIST) {
        if (fabs(orientation.axis.z) + fabs(orientation.w) < 1e-9) return unit_axis(0);
        orientation = normalised(vector_of(0, 0, orientation.axis.z), orientation.w);
    }
    vector forward = rotated(orientation, unit_axis(0));
    forward.z = 0;
    double length = length_of(forward);
    return length > 1e-9 ? scaled(forward, 1 / length) : unit_axis(0);
}

typedef struct sampler {
    relief_grid grid;
    double per_cell; /* 1 / metres */
    double lattice;  /* metres, or 0 */
    double per_node; /* 1 / metres */
} sampler;

static inline float cell_height(const sampler *from, double x, double y) {
    double u = (x - from->grid.origin[0]) * from->per_cell;
    double v = (y - from->grid.origin[1]) * from->per_cell;
    if (!(u >= 0 && u < from->grid.width && v >= 0 && v < from->grid.height)) return NAN;
    return ((const float *)from->grid.values)[(ptrdiff_t)v * from->grid.width + (ptrdiff_t)u];
}

/* Without SSE 4.1, floor is a call. */
static inline double node_before(const sampler *from, double metres) {
    double nodes = metres * from->per_node - 0.5;
    int64_t whole = (int64_t)nodes;
    whole -= (double)whole > nodes;
    return ((double)whole + READ_POSITION) * from->lattice;
}

/* NaN if any of the three is unknown, since that one may be the lowest. */
static inline float lowest_of_three(const sampler *from, double x, double y) {
    x = node_before(from, x);
    y = node_before(from, y);
    float first = cell_height(from, x, y);
    float along_x = cell_height(from, x + from->lattice, y);
    float along_y = cell_height(from, x, y + from->lattice);
    return isnan(first + along_x + along_y) ? NAN : min_float(first, min_float(along_x, along_y));
}

static relief_status check_scan(const relief_height_scan_config *config, const relief_grid *elevation,
                                const relief_pose *base, relief_error *error) {
    relief_height_scan_config defaults = relief_height_scan_default_config(RELIEF_SCAN_ISAAC_LAB);
    TRY(relief_check_limits(scan_settings, config, &defaults, error));
    if (!elevation->values || !(elevation->resolution > 0)) return REFUSE(error, "the elevation layer is missing");
    if (!(length_of(vector_from(base->position)) < MAX_COORDINATE))
        return REFUSE(error, "the base's position is not a number, or is too far out");
    if (!is_unit_quaternion(base->orientation)) return REFUSE(error, "the base's orientation is not a unit quaternion");
    return RELIEF_OK;
}

/* The i-th point's distance from the base, along one of the scan's axes. */
static double point_offset(const relief_height_scan_config *config, int axis, int i) {
    return config->centre[axis] + (i - 0.5 * (config->points[axis] - 1)) * config->spacing[axis];
}

relief_status relief_height_scan(const relief_height_scan_config *config, const relief_grid *elevation,
                                 const relief_pose *base, float *values, uint8_t *known, relief_error *error) {
    TRY(check_scan(config, elevation, base, error));
    const relief_height_scan_config scan = *config; /* No store can change a copy, so it stays in registers. */
    sampler from = {.grid = *elevation, .per_cell = 1 / elevation->resolution};
    if (scan.lattice >= MIN_LATTICE) {
        /* A float's 0.1 is off by enough to move the nodes at UTM coordinates, so it is rounded to a micrometre. */
        from.lattice = round(1e6 * scan.lattice) / 1e6;
        from.per_node = 1 / from.lattice;
    }
    vector forward = forward_of(scan.yaw, base);
    const vector axes[2] = {forward, vector_of(-forward.y, forward.x, 0)};
    int fast = scan.order == RELIEF_SCAN_X_FASTEST ? 0 : 1;
    int slow = 1 - fast;
    double level = base->position[2] - scan.offset;
    float unknown = isnan(scan.unknown) ? -scan.clip * scan.scale : scan.unknown;

    size_t index = 0;
    for (int line = 0; line < scan.points[slow]; line++) {
        vector middle = plus(vector_from(base->position), scaled(axes[slow], point_offset(&scan, slow, line)));
        for (int i = 0; i < scan.points[fast]; i++) {
            vector at = plus(middle, scaled(axes[fast], point_offset(&scan, fast, i)));
            float height = from.lattice > 0 ? lowest_of_three(&from, at.x, at.y) : cell_height(&from, at.x, at.y);
            bool is_known = isfinite(height);
            float clipped = (float)clamp_double(level - height, -scan.clip, scan.clip);
            values[index] = is_known ? clipped * scan.scale : unknown;
            if (known) known[index] = is_known;
            index++;
        }
    }
    return RELIEF_OK;
}
