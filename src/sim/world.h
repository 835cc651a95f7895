/* A simulated world with exact ground truth: rolling ground, boxes that stand on it, and pits that are cut into it. */
#ifndef RELIEF_SIM_WORLD_H
#define RELIEF_SIM_WORLD_H

#include <relief/grid.h>

#include "base/rotation.h"

typedef struct sim_box {
    double min[3];
    double max[3];       /* A pit reaches up to the ground, whatever max[2] is. */
    double top_gradient; /* of the top along x, starting at min[0]; it makes the box a ramp */
    double velocity[2];  /* m/s */
    double appears;      /* seconds */
    double vanishes;     /* seconds; 0 for never */
    double free_path;    /* If it is not 0, the box is foliage, in which a ray goes this many metres on average. */
    bool is_pit;
} sim_box;

enum { SIM_MAX_BOXES = 32 };

#define SIM_MOUND_STEEPNESS 1.54 /* The mound's largest gradient is this times its height over its radius. */

typedef struct sim_world {
    double grade[2]; /* the ground's mean gradient */
    double swell;    /* the amplitude of its undulation, in metres */
    struct {
        double centre[2];
        double radii[2];
        double height; /* 0 for no mound */
    } mound;           /* a smooth hill */
    int box_count;
    sim_box boxes[SIM_MAX_BOXES];
} sim_world;

/* Adds a box by its centre and size. `low` and `high` are measured from the ground at its centre. */
sim_box *sim_add_box(sim_world *world, double x, double y, double length, double width, double low, double high);

relief_placement sim_box_centre(const sim_box *box, double time);

/* The height of the ground, without boxes and pits. */
double sim_ground(const sim_world *world, double x, double y);

/* The height that a wheel would rest at: the ground, the top of a box that stands still on it, or the floor of a pit.
 */
double sim_surface(const sim_world *world, double x, double y);

/* Casts a ray. Returns the distance to the first surface in multiples of `direction`, or infinity beyond `reach`. */
double sim_cast(const sim_world *world, double time, vector origin, vector direction, double reach);

/* Approximates sin(2 pi phase) by parabolas. Unlike libm's sine, it gives the same bits on every machine. */
static inline double sim_wave(double phase) {
    double t = 2 * (phase - (double)(int64_t)phase + (phase < 0)) - 1;
    double parabola = 4 * t * (fabs(t) - 1);
    return parabola * (0.775 + 0.225 * fabs(parabola));
}

#endif
