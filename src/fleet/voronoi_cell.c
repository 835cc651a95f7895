/* Builds a robot's buffered Voronoi cell, and projects its preferred move into that cell. */
#include "fleet/voronoi_cell.h"

/* Metres by which a move may cross a boundary. SAFETY_GAP absorbs a thousand million such steps. */
#define TOLERANCE 1e-12

/* The boundary between two robots shifts with their mean velocity, by up to this fraction of their gap. Both robots
 * compute the same boundary. The shift lets one robot follow another more closely. */
#define MAX_SHIFT 0.4

/* The preferred move is made this much longer before it is projected. That keeps up the speed along a boundary. */
#define PROJECTION_STRETCH 2

enum { BISECTIONS = 6 }; /* these find the velocity to within 1/64 of the change that is possible in one step */

/* Another robot or an obstacle, relative to the robot's own position. */
typedef struct hazard {
    segment axis;
    double radii; /* its radius plus the robot's own */
    double share; /* the fraction of the gap that the robot may use: half against a robot, all against an obstacle */
    vec2 shift;   /* of the boundary between the two, in one step */
} hazard;

/* Hazards are handled in batches, and almost without branches. Each takes a long chain of divisions and roots, and the
 * processor can then work on several at once. */
enum { BATCH_HAZARDS = 16 };

typedef struct hazard_batch {
    int count;
    hazard hazards[BATCH_HAZARDS];
} hazard_batch;

static inline void add_half_plane(voronoi_cell *cell, half_plane plane) {
    if (cell->count < MAX_HALF_PLANES) {
        cell->planes[cell->count] = plane;
        cell->count += plane.offset < cell->max_move;
    } else {
        cell->max_move = min_double(plane.offset, cell->max_move);
    }
}

/* Most hazards are too far away to bound the cell. The bounding circles of the two segments show that cheaply. */
static inline bool is_out_of_reach(const voronoi_cell *cell, vec2 stop_offset, const hazard *other) {
    vec2 direction = minus(other->axis.to, other->axis.from);
    vec2 between_centres = plus_scaled(other->axis.from, minus(direction, stop_offset), 0.5);
    double half_lengths = sqrt((norm2(direction) + norm2(stop_offset)) / 2); /* an upper bound on their sum */
    double reach = other->radii + SAFETY_GAP + half_lengths +
                   (cell->max_move + fabs(other->shift.x) + fabs(other->shift.y)) / other->share;
    return norm2(between_centres) >= reach * reach;
}

static inline half_plane boundary_with(const hazard *other, vec2 normal, vec2 stop_offset) {
    double own_extent = max_double(dot(normal, stop_offset), 0);
    double other_extent = min_double(dot(normal, other->axis.from), dot(normal, other->axis.to));
    double gap = other_extent - own_extent - other->radii - SAFETY_GAP;
    double max_shift = MAX_SHIFT * max_double(gap, 0);
    double shift = clamp_double(dot(normal, other->shift), -max_shift, max_shift);
    return (half_plane){normal, max_double(own_extent + other->share * gap + shift, 0)};
}

static void add_batch(voronoi_cell *cell, vec2 stop_offset, hazard_batch *batch) {
    vec2 separations[BATCH_HAZARDS];
    vec2 zero = {0, 0};
    for (int i = 0; i < batch->count; i++)
        separations[i] = norm2(stop_offset) == 0
                             ? point_to_segment(zero, batch->hazards[i].axis)
                             : segment_to_segment((segment){zero, stop_offset}, batch->hazards[i].axis);
    for (int i = 0; i < batch->count; i++) {
        /* If the two segments touch, which only a wrong position can cause, the robot must stop. */
        if (norm2(separations[i]) == 0)
            cell->max_move = 0;
        else
            add_half_plane(cell, boundary_with(&batch->hazards[i], normalised(separations[i]), stop_offset));
    }
    batch->count = 0;
}

PORTABLE void add_hazard(voronoi_cell *cell, vec2 stop_offset, hazard_batch *batch, hazard other) {
    batch->hazards[batch->count] = other;
    batch->count += !is_out_of_reach(cell, stop_offset, &other);
    if (batch->count == BATCH_HAZARDS) add_batch(cell, stop_offset, batch);
}

void relief_voronoi_cell_build(voronoi_cell *cell, const body *self, double max_move, neighbours others,
                               const obstacle_grid *obstacles, double dt) {
    cell->max_move = max_move;
    cell->count = 0;
    hazard_batch batch;
    batch.count = 0;
    for (size_t i = 0; i < others.count; i++) {
        const body *other = others.list[i];
        vec2 position = minus(other->position, self->position);
        add_hazard(cell, self->stop_offset, &batch,
                   (hazard){.axis = {position, plus(position, other->stop_offset)},
                            .radii = self->radius + other->radius,
                            .share = 0.5,
                            .shift = scaled(plus(self->velocity, other->velocity), dt / 2)});
    }
    for (obstacle_list near = obstacles_near(obstacles, self->position); near.next != near.end; near.next++) {
        const capsule *obstacle = &obstacles->all[*near.next];
        segment axis = {minus(obstacle->axis.from, self->position), minus(obstacle->axis.to, self->position)};
        add_hazard(cell, self->stop_offset, &batch,
                   (hazard){.axis = axis, .radii = self->radius + obstacle->radius, .share = 1});
    }
    if (batch.count) add_batch(cell, self->stop_offset, &batch);
}

static bool violates(const half_plane *plane, vec2 move) {
    return dot(plane->normal, move) > plane->offset + TOLERANCE;
}

static bool contains(const voronoi_cell *cell, vec2 move) {
    for (int i = 0; i < cell->count; i++)
        if (violates(&cell->planes[i], move)) return false;
    return norm(move) <= cell->max_move + TOLERANCE;
}

/* Returns the point on the boundary of plane `index` that is nearest to `move`, and satisfies all earlier planes. */
static vec2 project_onto_boundary(const voronoi_cell *cell, int index, vec2 move) {
    vec2 foot = scaled(cell->planes[index].normal, cell->planes[index].offset);
    vec2 tangent = left_normal(cell->planes[index].normal);
    double low = -INFINITY;
    double high = INFINITY;
    for (int i = 0; i < index; i++) {
        double rate = dot(cell->planes[i].normal, tangent);
        double slack = cell->planes[i].offset - dot(cell->planes[i].normal, foot);
        if (rate > TOLERANCE) high = min_double(high, slack / rate);
        if (rate < -TOLERANCE) low = max_double(low, slack / rate);
    }
    return plus_scaled(foot, tangent, clamp_double(dot(move, tangent), low, high));
}

/* This adds one constraint at a time, as in Seidel's algorithm for linear programs. */
vec2 relief_voronoi_cell_project(const voronoi_cell *cell, vec2 move) {
    vec2 nearest = move;
    for (int i = 0; i < cell->count; i++)
        if (violates(&cell->planes[i], nearest)) nearest = project_onto_boundary(cell, i, move);

    /* Rounding can leave the point outside when two boundaries are nearly parallel. The cell contains the origin, so
     * shortening the move always corrects that. */
    for (int i = 0; i < cell->count; i++)
        if (violates(&cell->planes[i], nearest))
            nearest = scaled(nearest, cell->planes[i].offset / dot(cell->planes[i].normal, nearest));
    return clamp_norm(nearest, cell->max_move);
}

/* Bisects between full braking, which is always safe, and full acceleration towards the velocity `wanted`. */
static vec2 accelerate_within(const voronoi_cell *cell, const robot *self, vec2 wanted, double dt) {
    vec2 unsafe = limit_acceleration(self, wanted);
    if (contains(cell, run_out_of(unsafe, self->max_dv, dt))) return unsafe;
    vec2 safe = after_braking(self->body.velocity, self->max_dv);
    for (int i = 0; i < BISECTIONS; i++) {
        vec2 middle = scaled(plus(safe, unsafe), 0.5);
        if (contains(cell, run_out_of(middle, self->max_dv, dt)))
            safe = middle;
        else
            unsafe = middle;
    }
    return safe;
}

vec2 relief_voronoi_safe_velocity(const robot *self, vec2 preferred, neighbours others, const obstacle_grid *obstacles,
                                  double dt) {
    voronoi_cell cell;
    double max_move = dt * run_out_per_dt(self->max_speed, self->max_dv);
    relief_voronoi_cell_build(&cell, &self->body, max_move, others, obstacles, dt);
    if (!cell.count && cell.max_move == max_move) return limit_acceleration(self, preferred);

    vec2 preferred_run_out = run_out_of(preferred, self->max_dv, dt);
    vec2 projected = relief_voronoi_cell_project(&cell, scaled(preferred_run_out, PROJECTION_STRETCH));
    vec2 allowed_per_dt = scaled(clamp_norm(projected, norm(preferred_run_out)), 1 / dt);
    if (self->max_dv == 0) return allowed_per_dt;
    double speed = speed_for_run_out(norm(allowed_per_dt), self->max_dv);
    return accelerate_within(&cell, self, scaled(normalised(allowed_per_dt), speed), dt);
}
