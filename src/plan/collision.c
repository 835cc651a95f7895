/* Checks the footprint against the occupied cells and the side slope, and adds up the cost of a curve. */
#include "plan/collision.h"

#include "base/box.h"

#define PRINT_MARGIN 1e-5    /* Metres added to every box, so that a path is still free after rounding for print. */
#define ROLL_MARGIN 1e-5f    /* The same for the sine of the roll. */
#define SWEEP_TOLERANCE 2e-3 /* The share of the footprint's size by which a turn's swept area may be overestimated.   \
                              */

static bool box_is_free(const costmap *map, pose2d pose, double half_length, double half_width) {
    double scale = map->cells_per_metre;
    oriented_box box = box_at(pose.x * scale, pose.y * scale, pose.cos_yaw, pose.sin_yaw,
                              (half_length + PRINT_MARGIN) * scale, (half_width + PRINT_MARGIN) * scale);
    if (!box_is_within(&box, map->width, map->height)) return false;
    int last_row = (int)(box.y + box.reach_y);
    for (int row = (int)(box.y - box.reach_y); row <= last_row; row++) {
        double first;
        double last;
        box_span(&box, row, &first, &last);
        const uint8_t *bits = (const uint8_t *)map->occupied.data + sizeof(uint64_t) * map->row_words * row;
        int count = max_int((int)last - (int)first + 1, 0);
        if (any_bit_differs(bits, (unsigned)first, (unsigned)count, 0)) return false;
    }
    return true;
}

bool relief_pose_is_free(const costmap *map, pose2d pose, double margin) {
    const double *footprint = map->config->robot.footprint;
    return box_is_free(map, pose, 0.5 * footprint[0] + margin, 0.5 * footprint[1] + margin);
}

/* One box about the arc's midpoint bounds the swept area, and is exact for a straight. If that box collides but the
 * robot at the midpoint does not, each half of the arc is checked with a tighter box. */
static bool swept_area_is_free(const costmap *map, pose2d from, arc a, double half_length, double half_width) {
    arc half = arc_part(a, 2);
    pose2d midpoint = arc_end(from, half);
    double travel = fabs(half.length);
    double turn = fabs(half.curvature) * travel;
    double extra_length = half_width * turn;
    double extra_width = (half_length + 0.5 * travel) * turn;
    if (box_is_free(map, midpoint, half_length + travel + extra_length, half_width + extra_width)) return true;
    if (extra_length + extra_width < 2 * SWEEP_TOLERANCE * (half_length + half_width)) return false;
    return box_is_free(map, midpoint, half_length, half_width) &&
           swept_area_is_free(map, midpoint, half, half_length, half_width) &&
           swept_area_is_free(map, from, half, half_length, half_width);
}

/* The signed sine of the side slope, `left` metres to the left of a pose. Unknown ground counts as level. */
static float side_slope_at(const costmap *map, pose2d pose, double left) {
    double x = pose.x - pose.sin_yaw * left;
    double y = pose.y + pose.cos_yaw * left;
    if (!costmap_contains(map, x, y)) return 0;
    ptrdiff_t i = terrain_index(map, (int)(x * map->cells_per_metre), (int)(y * map->cells_per_metre));
    if (i < 0) return 0;
    float sine = map->terrain->normal_y[i] * (float)pose.cos_yaw - map->terrain->normal_x[i] * (float)pose.sin_yaw;
    return isnan(sine) ? 0 : sine;
}

float relief_roll_sine_at(const costmap *map, pose2d pose) {
    if (!map->terrain->normal_x) return 0;
    double half_width = 0.5 * map->config->robot.footprint[1];
    float at_centre = fabsf(side_slope_at(map, pose, 0));
    float at_sides = 0.5f * fabsf(side_slope_at(map, pose, half_width) + side_slope_at(map, pose, -half_width));
    return max_float(at_centre, at_sides);
}

static bool roll_is_within_limit(const costmap *map, pose2d pose, arc a) {
    int poses = poses_per_arc(map, a);
    pose2d stride = arc_displacement(arc_part(a, poses));
    for (int i = 0; i < poses; i++) {
        pose = pose_compose(pose, stride);
        if (relief_roll_sine_at(map, pose) > map->max_roll_sine - ROLL_MARGIN) return false;
    }
    return true;
}

/* The margin is dropped near an end that lacks it, or else the robot could never leave or reach that end. */
static double margin_between(const costmap *map, pose2d from, pose2d to) {
    double near = map->config->robot.footprint[0] + map->config->robot.footprint[1];
    for (int end = START; end <= GOAL; end++)
        if (map->end_lacks_margin[end] &&
            min_double(pose_distance(from, map->ends[end]), pose_distance(to, map->ends[end])) < near)
            return 0;
    return map->config->robot.margin;
}

bool relief_curve_is_drivable(const costmap *map, pose2d from, const curve *c) {
    const double *footprint = map->config->robot.footprint;
    for (int i = 0; i < c->count; i++) {
        int parts = arc_part_count(c->arcs[i], map->step);
        arc part = arc_part(c->arcs[i], parts);
        pose2d stride = arc_displacement(part);
        for (int k = 0; k < parts; k++) {
            pose2d to = pose_compose(from, stride);
            double margin = margin_between(map, from, to);
            if (!swept_area_is_free(map, from, part, 0.5 * footprint[0] + margin, 0.5 * footprint[1] + margin))
                return false;
            if (map->terrain->normal_x && !roll_is_within_limit(map, from, part)) return false;
            from = to;
        }
    }
    return true;
}

double relief_curve_cost(const costmap *map, pose2d from, const curve *c, end_directions ends) {
    double cost = 0;
    int direction = ends.before;
    for (int i = 0; i < c->count; i++) {
        arc a = c->arcs[i];
        int parts = arc_part_count(a, map->step);
        int samples = parts * arc_part_count(arc_part(a, parts), map->block_size);
        pose2d stride = arc_displacement(arc_part(a, samples));
        double factor_sum = 0;
        for (int k = 0; k < samples && factor_sum < INFINITY; k++) {
            from = pose_compose(from, stride);
            factor_sum += cost_factor_at(map, from.x, from.y);
        }
        if (factor_sum == INFINITY) return INFINITY;
        cost += free_space_cost(&map->model, (arc){0, a.length * factor_sum / samples}, direction);
        direction = arc_direction(a);
    }
    return cost + (direction * ends.after < 0 ? map->model.cusp_cost : 0);
}
