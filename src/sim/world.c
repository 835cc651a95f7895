#include "sim/world.h"

#include "base/random.h"

#define MARCH_STEP 0.4     /* metres; much less than the width of any hill */
#define HIT_TOLERANCE 2e-5 /* metres of height; far below the noise of any sensor */
enum { MAX_REFINEMENTS = 8 };

sim_box *sim_add_box(sim_world *world, double x, double y, double length, double width, double low, double high) {
    double ground = sim_ground(world, x, y);
    sim_box *box = &world->boxes[world->box_count++];
    *box = (sim_box){.min = {x - length / 2, y - width / 2, ground + low},
                     .max = {x + length / 2, y + width / 2, ground + high}};
    return box;
}

relief_placement sim_box_centre(const sim_box *box, double time) {
    return (relief_placement){(box->min[0] + box->max[0]) / 2 + box->velocity[0] * time,
                              (box->min[1] + box->max[1]) / 2 + box->velocity[1] * time, 0};
}

static double mound_height(const sim_world *world, double x, double y) {
    double u = (x - world->mound.centre[0]) / world->mound.radii[0];
    double v = (y - world->mound.centre[1]) / world->mound.radii[1];
    double inside = max_double(1 - u * u - v * v, 0);
    return world->mound.height * inside * inside;
}

double sim_ground(const sim_world *world, double x, double y) {
    double plane = world->grade[0] * x + world->grade[1] * y;
    if (fabs(x - world->mound.centre[0]) < world->mound.radii[0]) plane += mound_height(world, x, y);
    if (world->swell == 0) return plane;
    /* Two waves, about 17 m and 12 m long, run in different directions. */
    return plane + world->swell * (0.6 * sim_wave(x * 0.055 + y * 0.02) + 0.4 * sim_wave(y * 0.075 - x * 0.03 + 0.3));
}

double sim_surface(const sim_world *world, double x, double y) {
    double height = sim_ground(world, x, y);
    for (const sim_box *box = world->boxes; box < world->boxes + world->box_count; box++) {
        bool is_over = x >= box->min[0] && x <= box->max[0] && y >= box->min[1] && y <= box->max[1];
        if (!is_over || box->velocity[0] != 0 || box->velocity[1] != 0) continue;
        if (box->is_pit)
            height = box->min[2];
        else if (box->min[2] <= height)
            height = max_double(height, box->max[2] + box->top_gradient * (x - box->min[0]));
    }
    return height;
}

/* A part of a ray. It is empty if `enter` exceeds `leave`. */
typedef struct interval {
    double enter;
    double leave;
} interval;

/* Keeps the part of a ray where `start + rate * t` is not negative. */
static void clip(interval *part, double start, double rate) {
    if (rate > 0 && start + rate * part->enter < 0)
        part->enter = -start / rate;
    else if (rate < 0 && start + rate * part->leave < 0)
        part->leave = -start / rate;
    else if (rate == 0 && start < 0)
        part->leave = -1;
}

static interval intersect_box(const sim_box *box, double time, vector origin, vector direction, double reach) {
    interval part = {0, reach};
    if (time < box->appears || (box->vanishes > 0 && time >= box->vanishes)) return (interval){0, -1};
    origin.x -= box->velocity[0] * time;
    origin.y -= box->velocity[1] * time;
    clip(&part, origin.y - box->min[1], direction.y);
    clip(&part, box->max[1] - origin.y, -direction.y);
    if (part.enter > part.leave) return part;
    clip(&part, origin.x - box->min[0], direction.x);
    clip(&part, box->max[0] - origin.x, -direction.x);
    clip(&part, origin.z - box->min[2], direction.z);
    if (!box->is_pit)
        clip(&part, box->max[2] + box->top_gradient * (origin.x - box->min[0]) - origin.z,
             box->top_gradient * direction.x - direction.z);
    return part;
}

typedef struct ray_sample {
    double t;      /* along the ray */
    double height; /* above the ground */
} ray_sample;

static ray_sample sample_ray(const sim_world *world, vector origin, vector direction, double t) {
    return (ray_sample){t, origin.z + direction.z * t -
                               sim_ground(world, origin.x + direction.x * t, origin.y + direction.y * t)};
}

/* An upper bound on how far the ground under a ray rises above its mean plane. */
static double max_rise_under(const sim_world *world, vector origin, vector direction, double reach) {
    const double *centre = world->mound.centre;
    const double *radii = world->mound.radii;
    interval part = {0, reach};
    clip(&part, origin.x - centre[0] + radii[0], direction.x);
    clip(&part, centre[0] + radii[0] - origin.x, -direction.x);
    clip(&part, origin.y - centre[1] + radii[1], direction.y);
    clip(&part, centre[1] + radii[1] - origin.y, -direction.y);
    return part.enter > part.leave ? world->swell : world->swell + world->mound.height;
}

/* Finds the hit between a point above the ground and one below it, by the method of false position. */
static double refine_hit(const sim_world *world, vector origin, vector direction, ray_sample above, ray_sample below) {
    for (int round = 0;; round++) {
        double t = above.t + (below.t - above.t) * above.height / (above.height - below.height);
        ray_sample middle = sample_ray(world, origin, direction, t);
        if (fabs(middle.height) < HIT_TOLERANCE || round == MAX_REFINEMENTS) return t;
        if (middle.height > 0)
            above = middle;
        else
            below = middle;
    }
}

/* Marches along the ray, starting where it first comes low enough to meet the ground. */
static double cast_at_ground(const sim_world *world, vector origin, vector direction, double reach) {
    double start_height = origin.z - world->grade[0] * origin.x - world->grade[1] * origin.y;
    double rate = direction.z - world->grade[0] * direction.x - world->grade[1] * direction.y;
    interval part = {0, reach};
    double max_rise = world->mound.height > 0 ? max_rise_under(world, origin, direction, reach) : world->swell;
    clip(&part, max_rise - start_height, -rate);
    if (part.enter > part.leave) return INFINITY;
    ray_sample near = sample_ray(world, origin, direction, part.enter);
    if (max_rise == 0 || near.height <= 0) return near.t;
    while (near.t < part.leave) {
        ray_sample far = sample_ray(world, origin, direction, near.t + MARCH_STEP + near.height);
        if (!(far.height > 0)) return refine_hit(world, origin, direction, near, far);
        near = far;
    }
    return INFINITY;
}

/* How far a ray gets into foliage. The chance comes from the ray itself, so casting needs no state. */
static double depth_in_foliage(const sim_box *box, double time, vector direction) {
    uint64_t key = random_key(float_bits((float)direction.x), float_bits((float)(time + box->min[0] + box->max[1])));
    float chance = 1 - random_uniform(key, float_bits((float)direction.z));
    return -logarithm(chance) * box->free_path / length_of(direction);
}

double sim_cast(const sim_world *world, double time, vector origin, vector direction, double reach) {
    double ground = cast_at_ground(world, origin, direction, reach);
    double nearest_box = INFINITY;
    for (const sim_box *box = world->boxes; box < world->boxes + world->box_count; box++) {
        interval part = intersect_box(box, time, origin, direction, 2 * reach);
        if (box->free_path > 0) part.enter += depth_in_foliage(box, time, direction);
        if (part.enter > part.leave) continue;
        /* A ray that meets the ground inside a pit goes on to its wall or its floor. */
        if (box->is_pit && part.enter <= ground && ground <= part.leave) ground = part.leave;
        if (!box->is_pit && part.enter < nearest_box) nearest_box = part.enter;
    }
    double first = nearest_box < ground ? nearest_box : ground;
    return first <= reach ? first : INFINITY;
}
