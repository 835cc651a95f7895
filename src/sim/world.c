#include "sim/world.h"

#define MARCH_STEP 0.4 /* metres */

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

static double mound_at(const sim_world *world, double x, double y) {
    double u = (x - world->mound.centre[0]) / world->mound.radii[0],
           v = (y - world->mound.centre[1]) / world->mound.radii[1];
    double inside = max_double(1 - u * u - v * v, 0);
    return world->mound.height * inside * inside;
}

double sim_ground(const sim_world *world, double x, double y) {
    double plane = world->grade[0] * x + world->grade[1] * y;
    if (fabs(x - world->mound.centre[0]) < world->mound.radii[0]) plane += mound_at(world, x, y);
    if (world->swell == 0) return plane;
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

typedef struct stretch {
    double enter, leave;
} stretch;

/* Keeps the part of a ray where `start + rate * t` is not negative. */
static void clip(stretch *s, double start, double rate) {
    if (rate > 0 && start + rate * s->enter < 0)
        s->enter = -start / rate;
    else if (rate < 0 && start + rate * s->leave < 0)
        s->leave = -start / rate;
    else if (rate == 0 && start < 0)
        s->leave = -1;
}

static stretch through_box(const sim_box *box, double time, vector from, vector along, double reach) {
    stretch s = {0, reach};
    if (time < box->appears || (box->vanishes > 0 && time >= box->vanishes)) return (stretch){0, -1};
    from.x -= box->velocity[0] * time, from.y -= box->velocity[1] * time;
    clip(&s, from.y - box->min[1], along.y), clip(&s, box->max[1] - from.y, -along.y);
    if (s.enter > s.leave) return s;
    clip(&s, from.x - box->min[0], along.x), clip(&s, box->max[0] - from.x, -along.x);
    clip(&s, from.z - box->min[2], along.z);
    if (!box->is_pit)
        clip(&s, box->max[2] + box->top_gradient * (from.x - box->min[0]) - from.z,
             box->top_gradient * along.x - along.z);
    return s;
}

static double height_over_ground(const sim_world *world, vector from, vector along, double t) {
    return from.z + along.z * t - sim_ground(world, from.x + along.x * t, from.y + along.y * t);
}

/* The most that the ground under a ray can rise over its mean plane. */
static double crest_under(const sim_world *world, vector from, vector along, double reach) {
    const double *centre = world->mound.centre, *radii = world->mound.radii;
    stretch s = {0, reach};
    clip(&s, from.x - centre[0] + radii[0], along.x), clip(&s, centre[0] + radii[0] - from.x, -along.x);
    clip(&s, from.y - centre[1] + radii[1], along.y), clip(&s, centre[1] + radii[1] - from.y, -along.y);
    return s.enter > s.leave ? world->swell : world->swell + world->mound.height;
}

/* Marches only through the slab that the swell and the mound span, and then closes in by false position. */
static double cast_at_ground(const sim_world *world, vector from, vector along, double reach) {
    double over = from.z - world->grade[0] * from.x - world->grade[1] * from.y;
    double rate = along.z - world->grade[0] * along.x - world->grade[1] * along.y;
    stretch s = {0, reach};
    double crest = world->mound.height > 0 ? crest_under(world, from, along, reach) : world->swell;
    clip(&s, crest - over, -rate);
    if (s.enter > s.leave) return INFINITY;
    double near = s.enter, near_height = height_over_ground(world, from, along, near);
    if (crest == 0 || near_height <= 0) return near;
    while (near < s.leave) {
        double far = near + MARCH_STEP + near_height, far_height = height_over_ground(world, from, along, far);
        if (far_height > 0) {
            near = far, near_height = far_height;
            continue;
        }
        for (int round = 0;; round++) {
            double t = near + (far - near) * near_height / (near_height - far_height),
                   height = height_over_ground(world, from, along, t);
            if (fabs(height) < 2e-5 || round == 8) return t;
            if (height > 0)
                near = t, near_height = height;
            else
                far = t, far_height = height;
        }
    }
    return INFINITY;
}

double sim_cast(const sim_world *world, double time, vector origin, vector direction, double reach) {
    double ground = cast_at_ground(world, origin, direction, reach), solid = INFINITY;
    for (const sim_box *box = world->boxes; box < world->boxes + world->box_count; box++) {
        stretch s = through_box(box, time, origin, direction, 2 * reach);
        if (s.enter > s.leave) continue;
        if (box->is_pit && s.enter <= ground && ground <= s.leave) ground = s.leave;
        if (!box->is_pit && s.enter < solid) solid = s.enter;
    }
    double first = solid < ground ? solid : ground;
    return first <= reach ? first : INFINITY;
}
