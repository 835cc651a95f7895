#include "jobs/mapping/spacing.h"

#include "base/portable.h"

enum { REGISTERS = 1 << SKETCH_BITS, LEAST_CELLS_ACROSS = 16 };

/* Points that fall at random leave a quarter of the cells empty once they are this many to a cell that has any. */
#define ENOUGH_POINTS 1.85
#define ENOUGH_COVER 0.75

void relief_spacing_start(spacing *s, double finest) {
    static const double sizes[CELL_SIZES - 1] = {0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10};
    *s = (spacing){.count = 1, .sizes = {finest}};
    for (int k = 0; k < LENGTH(sizes); k++)
        if (sizes[k] > finest) s->sizes[s->count++] = sizes[k];
}

void relief_spacing_add(spacing *s, const relief_point *point) {
    s->points++;
    for (int k = 0; k < s->count; k++) {
        /* The shift makes them positive, so that the cast rounds down. */
        uint64_t column = (uint64_t)(int64_t)(point->position[0] / s->sizes[k] + (0x1p36 + 1e-3));
        uint64_t row = (uint64_t)(int64_t)(point->position[1] / s->sizes[k] + (0x1p36 + 1e-3));
        uint64_t hash = column * 0x9E3779B97F4A7C15u + row;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u, hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
        uint8_t *most = &s->sketches[k][hash >> (64 - SKETCH_BITS)];
        *most = (uint8_t)max_int(*most, __builtin_clzll(hash << SKETCH_BITS | 1) + 1);
    }
}

static double cells_held(const spacing *s, int k) {
    double sum = 0, empty = 0;
    for (int i = 0; i < REGISTERS; i++)
        sum += ldexp(1, -s->sketches[k][i]), empty += !s->sketches[k][i];
    double estimate = 0.7213 * REGISTERS * REGISTERS / sum;
    return estimate < 2.5 * REGISTERS && empty ? REGISTERS * log(REGISTERS / empty) : estimate;
}

/* Points on a lattice can fill the cells with one each. They show by covering as much ground as larger cells do. */
static bool fills(const spacing *s, int k) {
    double cells = cells_held(s, k);
    int coarser = k;
    while (coarser < s->count && s->sizes[coarser] < 2 * s->sizes[k])
        coarser++;
    if (s->points >= ENOUGH_POINTS * cells || coarser == s->count) return true;
    return cells * pow(s->sizes[k] / s->sizes[coarser], 2) >= ENOUGH_COVER * cells_held(s, coarser);
}

double relief_spacing_choose(const spacing *s, double span) {
    int k = 0;
    while (!fills(s, k) && LEAST_CELLS_ACROSS * s->sizes[k + 1] <= span)
        k++;
    return s->sizes[k];
}
