/* Builds the motion primitives of Hybrid A*, or those of a state lattice. */
#include "plan/primitives.h"

#include "plan/closed_set.h"
#include "plan/lattice.h"

#define MAX_TURN 0.3 /* Radians in one primitive of Hybrid A*. More would leave too few headings for narrow ways. */

/* The side of a coarse bin must be short enough that every primitive leaves its bin. */
#define BIN_STEPS 0.5      /* Steps. */
#define BIN_PRIMITIVES 0.7 /* Lengths of the shortest primitive. The bin's diagonal is then just shorter than it. */

enum { CURVATURES_PER_SIDE = 2 }; /* Hybrid A* steers at half and at full curvature. */

typedef struct set_builder {
    primitive_set *set;
    const costmap *map;
    plan_budget *budget;
} set_builder;

static int primitive_count(const primitive_set *set) { return (int)(set->primitives.size / sizeof(motion_primitive)); }

static void append_primitive(const set_builder *builder, const curve *c, int next_group) {
    motion_primitive *added = budget_append(builder->budget, &builder->set->primitives, sizeof *added);
    if (added) *added = (motion_primitive){*c, curve_end(pose_at(0, 0, 0), c), next_group, NO_PRIMITIVE, 0};
}

/* The backward primitive is the forward one mirrored through the robot's centre, so it also ends on the lattice. */
static void add_both_directions(const set_builder *builder, curve c, int next_group) {
    append_primitive(builder, &c, next_group);
    if (!builder->map->model.can_reverse) return;
    for (int i = 0; i < c.count; i++)
        c.arcs[i] = (arc){-c.arcs[i].curvature, -c.arcs[i].length, false};
    append_primitive(builder, &c, next_group);
}

static void add_arc(const set_builder *builder, double curvature, double length, int next_group) {
    add_both_directions(builder, (curve){{{curvature, length, false}}, 1}, next_group);
}

static void add_spin(const set_builder *builder, double angle, int next_group) {
    const motion_model *model = &builder->map->model;
    if (model->can_spin && fabs(angle) > EPSILON)
        append_primitive(builder, &(curve){{spin_by(angle, model->turning_radius)}, 1}, next_group);
}

/* Each finer level has the same arcs at half the length. */
static void build_hybrid(const set_builder *builder) {
    primitive_set *set = builder->set;
    double step = builder->map->step;
    double radius = builder->map->model.turning_radius;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        for (int steering = -CURVATURES_PER_SIDE; steering <= CURVATURES_PER_SIDE; steering++) {
            double curvature = (double)steering / CURVATURES_PER_SIDE / radius;
            double length = steering ? min_double(step, MAX_TURN / fabs(curvature)) : step;
            add_arc(builder, curvature, length / (1 << level), 0);
        }
        double spin = min_double(step / radius, MAX_TURN) / (1 << level);
        add_spin(builder, spin, 0);
        add_spin(builder, -spin, 0);
    }
    if (builder->budget->status != RELIEF_OK) return;

    int count = primitive_count(set);
    int per_level = count / LEVEL_COUNT;
    motion_primitive *primitives = set->primitives.data;
    for (int i = 0; i < count; i++) {
        primitives[i].level = i / per_level;
        primitives[i].shorter = i + per_level < count ? i + per_level : NO_PRIMITIVE;
    }
    set->groups[0].first = 0;
    set->groups[0].end = per_level;
    set->root_groups[START] = 0;
    set->root_groups[GOAL] = 0;
    set->lattice_headings = 0;
    set->bin_size = step * BIN_STEPS / FINE_BINS;
    set->heading_bins = FINE_BINS * (int)ceil(2 * PI / min_double(step / radius, MAX_TURN));
}

/* The angle from `yaw` to one of the lattice's headings, turning left if `side` is 1 and right if it is -1. */
static double turn_to_heading(const relief_lattice *lattice, int heading, double yaw, int side) {
    return positive_angle(side * (lattice->headings[heading] - yaw));
}

/* An end of the path can face any way. From there the robot turns to the nearest heading on either side, and the
 * lattice passes through wherever that turn ends. It may first drive straight, as it must to leave a parking bay. */
static void add_lattice_entries(const set_builder *builder, const relief_lattice *lattice, double yaw, int own_group) {
    double step = builder->map->step;
    double radius = builder->map->model.turning_radius;
    add_arc(builder, 0, step, own_group);
    for (int side = -1; side <= 1; side += 2) {
        int nearest = 0;
        for (int i = 1; i < lattice->heading_count; i++)
            if (turn_to_heading(lattice, i, yaw, side) < turn_to_heading(lattice, nearest, yaw, side)) nearest = i;
        double tightest_length = radius * turn_to_heading(lattice, nearest, yaw, side);
        double length = max_double(tightest_length, step);
        add_arc(builder, side * tightest_length / length / radius, length, nearest);
        add_spin(builder, side * tightest_length / radius, nearest);
    }
}

static void build_lattice(const set_builder *builder, const relief_lattice *lattice) {
    primitive_set *set = builder->set;
    double shortest = builder->map->step;
    for (int heading = 0; heading < lattice->heading_count; heading++) {
        set->groups[heading].first = primitive_count(set);
        for (int i = 0; i < lattice->primitive_count; i++) {
            const relief_primitive *primitive = &lattice->primitives[i];
            if (primitive->from != heading) continue;
            add_both_directions(builder, relief_primitive_curve(lattice, primitive), primitive->to);
            shortest = min_double(shortest, relief_primitive_measure(lattice, primitive).length);
        }
        for (int side = -1; side <= 1; side += 2) {
            int next = (heading + side + lattice->heading_count) % lattice->heading_count;
            add_spin(builder, side * turn_to_heading(lattice, next, lattice->headings[heading], side), next);
        }
        set->groups[heading].end = primitive_count(set);
    }
    for (int end = START; end <= GOAL; end++) {
        int group = lattice->heading_count + end;
        double root_yaw = builder->map->ends[end].yaw + end * PI; /* The search from the goal is flipped. */
        set->root_groups[end] = group;
        set->groups[group].first = primitive_count(set);
        add_lattice_entries(builder, lattice, root_yaw, group);
        set->groups[group].end = primitive_count(set);
    }
    set->bin_size = min_double(builder->map->step * BIN_STEPS, BIN_PRIMITIVES * shortest) / FINE_BINS;
    set->lattice_headings = lattice->heading_count;
}

bool relief_primitives_build(primitive_set *set, const costmap *map, const relief_lattice *lattice,
                             plan_budget *budget) {
    set_builder builder = {set, map, budget};
    set->primitives.size = 0;
    if (lattice)
        build_lattice(&builder, lattice);
    else
        build_hybrid(&builder);
    return budget->status == RELIEF_OK;
}
