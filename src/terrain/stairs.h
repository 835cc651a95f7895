/* Opens regular flights of stairs to a robot that climbs them. A flight is three or more level treads with equal risers
 * between them. A plain slope of the same angle has no level cells, so it stays lethal. */
#ifndef RELIEF_TERRAIN_STAIRS_H
#define RELIEF_TERRAIN_STAIRS_H

#include "terrain/grade.h"

/* Treads are counted by their height over the cell's own tread, in centimetres from -STAIR_LEVELS / 2. */
enum { STAIR_LEVELS = 128 };

PORTABLE float elevation_at(const terrain_grid *grid, int cell) {
    return max_float(grid->surface[cell], grid->top[cell]);
}

PORTABLE bool is_level_along(const terrain_grid *grid, int cell, int along) {
    const float *surface = grid->surface + cell;
    return min_float(fabsf(surface[along] - surface[0]), fabsf(surface[-along] - surface[0])) < TREAD_EVENNESS;
}

PORTABLE bool is_on_tread(const terrain_grid *grid, int cell) {
    return grid->surface[cell] > 0 && is_level_along(grid, cell, grid->spacing) &&
           is_level_along(grid, cell, grid->spacing * grid->stride);
}

/* The height of the tread that the cell lies on, or beside if it holds a riser. It is 0 if there is none, or if a
 * neighbour lies more than one step away, as at a wall or an open side. */
PORTABLE float own_tread(const terrain_grid *grid, int cell) {
    float own = elevation_at(grid, cell);
    float lowest = INFINITY;
    float highest = 0;
    for (int k = 0; k < 9; k++) {
        int other = cell + ((k / 3 - 1) * grid->stride + k % 3 - 1) * grid->spacing;
        float elevation = elevation_at(grid, other);
        if (elevation > 0 && fabsf(elevation - own) >= STEP_MARGIN * grid->limits.step) return 0;
        if (!is_on_tread(grid, other)) continue;
        lowest = min_float(grid->surface[other], lowest);
        highest = max_float(grid->surface[other], highest);
    }
    if (is_on_tread(grid, cell)) return grid->surface[cell];
    float tolerance = 0.01f * RISER_TOLERANCE;
    if (own < lowest - tolerance || own > highest + tolerance) return 0;
    return own - lowest < highest - own ? lowest : highest;
}

PORTABLE void count_treads(const terrain_grid *grid, int cell, float own, uint8_t levels[STAIR_LEVELS]) {
    for (int y = -STAIR_REACH; y <= STAIR_REACH; y++) {
        for (int x = -STAIR_REACH; x <= STAIR_REACH; x++) {
            int other = cell + (y * grid->stride + x) * grid->spacing;
            float level = 100 * (grid->surface[other] - own) + 0.5f * (STAIR_LEVELS + 1);
            if (level >= 0 && level < STAIR_LEVELS && is_on_tread(grid, other)) levels[(int)level]++;
        }
    }
}

PORTABLE int taps_at(const uint8_t levels[STAIR_LEVELS], int centimetres) {
    int taps = 0;
    for (int level = centimetres - RISER_TOLERANCE; level <= centimetres + RISER_TOLERANCE; level++)
        taps += level >= -STAIR_LEVELS / 2 && level < STAIR_LEVELS / 2 ? levels[level + STAIR_LEVELS / 2] : 0;
    return taps;
}

/* The taps that a flight with this riser explains, or 0 unless they form three treads in a row. */
PORTABLE int taps_on_flight(const uint8_t levels[STAIR_LEVELS], int riser) {
    int taps = 0;
    int in_a_row = 0;
    int longest = 0;
    for (int tread = -2; tread <= 2; tread++) {
        int on_tread = taps_at(levels, tread * riser);
        taps += on_tread;
        in_a_row = on_tread >= MIN_TREAD_TAPS ? in_a_row + 1 : 0;
        longest = max_int(in_a_row, longest);
    }
    return longest >= 3 ? taps : 0;
}

/* The riser, in metres, of the regular flight that the treads around the cell form. 0 if they form none. */
PORTABLE float regular_riser(const terrain_grid *grid, int cell, float own) {
    uint8_t levels[STAIR_LEVELS] = {0};
    count_treads(grid, cell, own, levels);
    /* Several risers explain the same taps, within the tolerance. The true one lies in their middle. */
    int most = 0;
    int first = 0;
    int last = 0;
    for (int riser = MIN_RISER; riser <= MAX_RISER; riser++) {
        int taps = taps_on_flight(levels, riser);
        if (taps > most) first = riser;
        if (taps >= most) last = riser;
        most = max_int(taps, most);
    }
    int near_taps = 0;
    for (int level = max_int(STAIR_LEVELS / 2 - 2 * last, 0);
         level <= min_int(STAIR_LEVELS / 2 + 2 * last, STAIR_LEVELS - 1); level++)
        near_taps += levels[level];
    bool is_regular = most > 0 && (float)most >= MIN_REGULAR_SHARE * (float)near_taps;
    return is_regular ? 0.005f * (float)(first + last) : 0;
}

/* Runs after terrain_grade. It only ever lowers the cost of a known cell, and only where the ground's shape made it. */
PORTABLE void terrain_grade_stairs(const terrain_grid *grid, int cell) {
    const terrain_limits *limits = &grid->limits;
    uint32_t grade = grid->grade[cell];
    uint32_t reason = grade >> GRADE_REASON_SHIFT & 0xFF;
    bool is_from_shape =
        reason == RELIEF_REASON_SLOPE || reason == RELIEF_REASON_STEP || reason == RELIEF_REASON_ROUGHNESS;
    float gradient2 = squared(grid->slope_x[cell]) + squared(grid->slope_y[cell]);
    if (!is_from_shape || !(gradient2 < squared(limits->stair_gradient)) || grid->resolution > MAX_FINE_CELL) return;
    /* A lethal cell counts as known even between holes, and its reason may hide a lesser one. */
    if (grid->growth[cell] > 0 || is_between_holes(grid, cell)) return;

    float own = own_tread(grid, cell);
    float riser = own > 0 ? regular_riser(grid, cell, own) : 0;
    if (riser == 0 || riser >= STEP_MARGIN * limits->step) return;
    float load =
        STEEPEST_STAIR_LOAD * max_float(gradient2 / squared(limits->stair_gradient), squared(riser / limits->step));
    uint32_t cost = (uint32_t)(int)(RELIEF_COST_MAX_GRADED * load + 0.5f);
    if (cost < (grade & 0xFF))
        grid->grade[cell] = (grade & ~0xFFFFu) | RELIEF_REASON_STAIRS << GRADE_REASON_SHIFT | cost;
}

#endif
