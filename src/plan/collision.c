/* Checks the footprint against the occupied cells and the side slope, and adds up the cost of a curve. */
#include "plan/collision.h"

#include "base/box.h"

#define PRINT_MARGIN 1e-5 /* Metres added to every box, so that a path is still free after rounding for print. */
#define ROLL_MARGIN 1e-5f /* The same for the sine of the roll. */
#define SWEEP_TOLERANCE                                                                                                \
    2e-3 /* The share of the footprint's size by which a turn's swept area may be overestimated.                       \
          */

/* The share of the footprint's length plus width that an end needs beyond the margin. With less, the overestimate of
 * the swept area could stop every primitive there. */
#define END_MARGIN_SLACK 0.01

/* A rectangle in the robot's frame, in metres. Its centre is `offset` ahead of the pose. */
typedef struct body_box {
    double offset, half_length, half_width;
} body_box;

static body_box grown_footprint(const costmap *map, double offset, double margin) {
    const double *footprint = map->config->robot.footprint;
    return (body_box){offset, 0.5 * footprint[0] + margin, 0.5 * footprint[1] + margin};
}

static bool box_is_free(const costmap *map, pose2d pose, body_box body) {
    double scale = map->cells_per_metre;
    pose2d centre = pose_ahead(pose, body.offset);
    double x = centre.x * scale;
    double y = centre.y * scale;
    int height = map->stored_height;
    const uint64_t *rows = map->occupied.data;
    if (is_paged(map)) {
        if (!costmap_contains(map, centre.x, centre.y)) return false;
        int page = page_of_block(&map->pages, area_block_at(map, centre.x, centre.y));
        if (page == NO_PAGE) return false;
        grid_index corner = page_corner(&map->pages, page);
        x -= corner.column * map->block_cells;
        y -= corner.row * map->block_cells;
        height = map->stored_width;
        rows += (size_t)page * height * map->row_words;
    }
    oriented_box box = box_at(x, y, pose.cos_yaw, pose.sin_yaw, (body.half_length + PRINT_MARGIN) * scale,
                              (body.half_width + PRINT_MARGIN) * scale);
    if (!box_is_within(&box, map->stored_width, height)) return false;
    int last_row = (int)(box.y + box.reach_y);
    for (int row = (int)(box.y - box.reach_y); row <= last_row; row++) {
        double first;
        double last;
        box_span(&box, row, &first, &last);
        const uint8_t *bits = (const uint8_t *)(rows + (size_t)map->row_words * row);
        int count = max_int((int)last - (int)first + 1, 0);
        if (any_bit_differs(bits, (unsigned)first, (unsigned)count, 0)) return false;
    }
    return true;
}

bool relief_pose_is_free(const costmap *map, pose2d pose, double margin) {
    return box_is_free(map, pose, grown_footprint(map, map->footprint_offset, margin));
}

bool relief_end_has_margin(const costmap *map, pose2d pose) {
    const double *footprint = map->config->robot.footprint;
    return relief_pose_is_free(map, pose, map->config->robot.margin + END_MARGIN_SLACK * (footprint[0] + footprint[1]));
}

/* One box about the arc's midpoint bounds the swept area, and is exact for a straight. If that box collides but the
 * robot at the midpoint does not, each half of the arc is checked with a tighter box. */
static bool swept_area_is_free(const costmap *map, pose2d from, arc a, body_box body) {
    arc half = arc_part(a, 2);
    pose2d midpoint = arc_end(from, half);
    double travel = arc_travel(half);
    double turn = fabs(half.curvature * half.length);
    double extra_length = body.half_width * turn;
    double extra_width = (body.half_length + fabs(body.offset) + 0.5 * travel) * turn;
    body_box bound = {body.offset, body.half_length + travel + extra_length, body.half_width + extra_width};
    if (box_is_free(map, midpoint, bound)) return true;
    if (extra_length + extra_width < 2 * SWEEP_TOLERANCE * (body.half_length + body.half_width)) return false;
    return box_is_free(map, midpoint, body) && swept_area_is_free(map, midpoint, half, body) &&
           swept_area_is_free(map, from, half, body);
}

/* The signed sine of the side slope, `left` metres to the left of a pose. Unknown ground counts as level. */
static float side_slope_at(const costmap *map, pose2d pose, double left) {
    double x = pose.x - pose.sin_yaw * left;
    double y = pose.y + pose.cos_yaw * left;
    if (!costmap_contains(map, x, y)) return 0;
    surface_normal normal = normal_of_cell(map, (int)(x * map->cells_per_metre), (int)(y * map->cells_per_metre));
    float sine = normal.y * (float)pose.cos_yaw - normal.x * (float)pose.sin_yaw;
    return isnan(sine) ? 0 : sine;
}

static float roll_sine_about(const costmap *map, pose2d centre) {
    double half_width = 0.5 * map->config->robot.footprint[1];
    float at_centre = fabsf(side_slope_at(map, centre, 0));
    float at_sides = 0.5f * fabsf(side_slope_at(map, centre, half_width) + side_slope_at(map, centre, -half_width));
    return max_float(at_centre, at_sides);
}

float relief_roll_sine_at(const costmap *map, pose2d pose) {
    return map->terrain.has_normals ? roll_sine_about(map, pose_ahead(pose, map->footprint_offset)) : 0;
}

static bool roll_is_within_limit(const costmap *map, double offset, pose2d pose, arc a) {
    int poses = poses_per_arc(map, a);
    pose2d stride = arc_displacement(arc_part(a, poses));
    for (int i = 0; i < poses; i++) {
        pose = pose_compose(pose, stride);
        if (roll_sine_about(map, pose_ahead(pose, offset)) > map->max_roll_sine - ROLL_MARGIN) return false;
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

bool relief_curve_is_drivable(const costmap *map, double offset, pose2d from, const curve *c) {
    for (int i = 0; i < c->count; i++) {
        int parts = arc_part_count(c->arcs[i], map->step);
        arc part = arc_part(c->arcs[i], parts);
        pose2d stride = arc_displacement(part);
        for (int k = 0; k < parts; k++) {
            pose2d to = pose_compose(from, stride);
            double margin = margin_between(map, from, to);
            if (!swept_area_is_free(map, from, part, grown_footprint(map, offset, margin))) return false;
            if (map->terrain.has_normals && !roll_is_within_limit(map, offset, from, part)) return false;
            from = to;
        }
    }
    return true;
}

double relief_curve_cost(const costmap *map, double offset, pose2d from, const curve *c, end_directions ends) {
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
            pose2d centre = pose_ahead(from, offset);
            factor_sum += cost_factor_at(map, centre.x, centre.y);
        }
        if (factor_sum == INFINITY) return INFINITY;
        cost += free_space_cost(&map->model, (arc){0, a.length * factor_sum / samples, a.is_spin}, direction);
        direction = arc_direction(a);
    }
    return cost + direction_change_cost(&map->model, direction, ends.after);
}
