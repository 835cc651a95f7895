/* Which patches the robot's centre may be in, and between which it may pass. Nothing is closed that the robot could
 * use, so a goal that the patches do not lead to cannot be reached. */
#include "plan/ground.h"

/* Spreads each set bit to its two neighbours. `row` has a spare word at each end. */
static void widen(uint64_t *restrict row, uint64_t *restrict spare, int words) {
    for (int i = 0; i < words; i++)
        spare[i] = row[i] << 1 | row[i] >> 1 | row[i - 1] >> 63 | row[i + 1] << 63;
    for (int i = 0; i < words; i++)
        row[i] |= spare[i];
}

/* Marks the cells of a row whose centres are nearer than `radius` to a blocked cell's. All of such a cell is that near
 * to some part of the blocked one. The rows that need the most widening go in first. */
static void mark_near_cells(const ground *g, int row, double radius, uint64_t *restrict near, uint64_t *spare) {
    const uint64_t *blocked = g->blocked.data;
    int words = g->words, half_width = (int)radius;
    memset(near, 0, sizeof *near * words);
    for (int dy = 0; dy <= radius; dy++) {
        for (; (double)half_width * half_width + (double)dy * dy > radius * radius; half_width--)
            widen(near, spare, words);
        const uint64_t *below = blocked + (size_t)max_int(row - dy, 0) * words;
        const uint64_t *above = blocked + (size_t)min_int(row + dy, g->height - 1) * words;
        for (int i = 0; i < words; i++)
            near[i] |= below[i] | above[i];
    }
    for (; half_width > 0; half_width--)
        widen(near, spare, words);
}

static inline bool all_are_set(const uint64_t *bits, int first, int end) {
    return !any_differs((const uint8_t *)bits, (unsigned)first, (unsigned)(end - first), UINT64_MAX);
}

/* Rows of bits for one band of patches. A bit is set where the robot's centre cannot be, or cannot cross. */
typedef struct band {
    uint64_t *near, *spare; /* the row in hand; it starts as the last of the band below */
    uint64_t *within;       /* in any row of the band */
    uint64_t *rightwards;   /* to the next column, in any row */
    uint64_t *downwards;    /* to the band below */
} band;

static void scan_band(const ground *g, int first_row, double radius, const band *b) {
    int words = g->words;
    memcpy(b->downwards, b->near, sizeof(uint64_t) * words);
    memset(b->within, 0xFF, sizeof(uint64_t) * words), memset(b->rightwards, 0xFF, sizeof(uint64_t) * words);
    for (int row = first_row; row < min_int(first_row + g->patch_cells, g->height); row++) {
        const uint64_t *near = b->near;
        mark_near_cells(g, row, radius, b->near, b->spare);
        for (int i = 0; i < words; i++)
            b->within[i] &= near[i], b->rightwards[i] &= near[i] | near[i] >> 1 | near[i + 1] << 63;
        for (int i = 0; row == first_row && i < words; i++)
            b->downwards[i] |= near[i];
    }
}

/* A patch is not enough to tell by: the neck of a gate that is just too narrow is thinner than one. */
static void mark_band(const ground *g, const band *b, uint8_t *restrict grades, uint8_t *restrict exits) {
    for (int x = 0, end, cells = g->patch_cells, width = g->width; x < width; x = end, grades++, exits++) {
        end = min_int(x + cells, width);
        *grades |= all_are_set(b->within, x, end) ? CLOSED : 0;
        *exits =
            (all_are_set(b->rightwards, end - 1, end) ? 0 : EAST) | (all_are_set(b->downwards, x, end) ? 0 : SOUTH);
    }
}

/* From the exits east and south. A diagonal is open if both ways round its corner are. */
static void complete_exits(const uint8_t *restrict known, uint8_t *restrict exits, size_t count, size_t up) {
    for (size_t i = up + 1; i + up + 1 < count; i++) {
        uint8_t east = known[i] & 1, west = known[i - 1] & 1, south = known[i] >> 1, north = known[i + up] >> 1;
        uint8_t north_east = east & north & known[i + up] & known[i + up + 1] >> 1;
        uint8_t north_west = west & north & known[i + up - 1] & known[i + up - 1] >> 1;
        uint8_t south_east = east & south & known[i - up] & known[i + 1] >> 1;
        uint8_t south_west = west & south & known[i - up - 1] & known[i - 1] >> 1;
        exits[i] = (uint8_t)(east * EAST | south * SOUTH | west * WEST | north * NORTH | north_east * NORTH_EAST |
                             south_west * SOUTH_WEST | north_west * NORTH_WEST | south_east * SOUTH_EAST);
    }
}

void relief_ground_find_passages(ground *g, double margin, budget *b) {
    size_t words = (size_t)g->words, patches = g->grades.size, row_bytes = sizeof(uint64_t) * (5 * words + 2);
    if (!relief_budget_resize(b, &g->scratch, row_bytes + patches + sizeof(uint64_t)) ||
        !relief_budget_resize(b, &g->exits, patches))
        return;
    uint64_t *near = (uint64_t *)memset(g->scratch.data, 0, g->scratch.size) + 1, *rest = near + words + 1;
    band rows = {memset(near, 0xFF, sizeof *near * words), rest, rest + words, rest + 2 * words, rest + 3 * words};
    uint8_t *grades = g->grades.data, *known = (uint8_t *)g->scratch.data + row_bytes;
    size_t across = (size_t)g->across;
    memset(grades, CLOSED, across), memset(grades + patches - across, CLOSED, across);
    for (size_t row = 1; row + 1 < (size_t)g->down && relief_budget_has_time(b); row++) {
        scan_band(g, (int)(row - 1) * g->patch_cells, (inner_radius(g) + margin) * g->cells_a_metre, &rows);
        mark_band(g, &rows, grades + row * across + 1, known + row * across + 1);
        grades[row * across] = grades[(row + 1) * across - 1] = CLOSED;
    }
    complete_exits(known, memset(g->exits.data, 0, patches), patches, across);
}
