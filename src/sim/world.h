/* A world with exact truth: rolling ground, boxes that stand on it, and pits cut into it. */
#ifndef RELIEF_SIM_WORLD_H
#define RELIEF_SIM_WORLD_H

#include <relief/grid.h>

#include "base/rotation.h"

typedef struct sim_box {
    double min[3], max[3];    /* a pit's top is the ground */
    double top_gradient;      /* along x, from min[0]: this makes a ramp */
    double velocity[2];       /* m/s */
    double appears, vanishes; /* seconds; a box that vanishes at 0 stays */
    bool is_pit;
} sim_box;

enum { SIM_MAX_BOXES = 32 };

typedef struct sim_world {
    double grade[2]; /* the ground's mean gradient */
    double swell;    /* metres that it rises and falls about that */
    struct {
        double centre[2], radii[2], height; /* a smooth hump, at its steepest 1.54 height / radius; none if 0 high */
    } mound;
    int box_count;
    sim_box boxes[SIM_MAX_BOXES];
} sim_world;

/* Adds a box by its centre and size. `low` and `high` are measured from the ground at its centre. */
sim_box *sim_add_box(sim_world *world, double x, double y, double length, double width, double low, double high);

relief_placement sim_box_centre(const sim_box *box, double time);

double sim_ground(const sim_world *world, double x, double y);

/* What a wheel would rest on: the ground, the top of a box that stands still on it, or the floor of a pit. */
double sim_surface(const sim_world *world, double x, double y);

/* How many times `direction` it is to the first surface, or infinity if that is more than `reach`. */
double sim_cast(const sim_world *world, double time, vector origin, vector direction, double reach);

/* Smooth, from -1 to 1, with a period of 1. Unlike libm's sine it has the same bits on every machine. */
static inline double sim_wave(double phase) {
    double t = 2 * (phase - (double)(int64_t)phase + (phase < 0)) - 1, parabola = 4 * t * (fabs(t) - 1);
    return parabola * (0.775 + 0.225 * fabs(parabola));
}

#endif
