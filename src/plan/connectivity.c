/* Inflates the occupied cells by the inscribed radius, 64 cells at a time, and reduces the result to blocks. */
#include "plan/connectivity.h"

/* Rows of bits for one row of blocks. A bit is set where the robot's centre cannot be, or cannot cross. */
typedef struct row_masks {
    uint64_t *inflated; /* The current row of cells. It has a spare word at each end. */
    uint64_t *scratch;
    uint64_t *closed;       /* The centre can be in no row of this column. */
    uint64_t *closed_east;  /* It can cross to the next column in no row. */
    uint64_t *closed_south; /* It cannot cross to the row of blocks below. */
} row_masks;

enum { MASK_COUNT = 5, SPARE_WORDS = 2 };

/* Spreads each set bit to its two neighbours. */
static void dilate_bits(uint64_t *restrict row, uint64_t *restrict scratch, int words) {
    for (int i = 0; i < words; i++)
        scratch[i] = row[i] << 1 | row[i] >> 1 | row[i - 1] >> 63 | row[i + 1] << 63;
    for (int i = 0; i < words; i++)
        row[i] |= scratch[i];
}

/* Marks the cells of a row whose centres lie within `radius` cells of an occupied cell's centre. Every point of such
 * a cell is that close to some point of the occupied one. The nearest rows go in first, so they are dilated most. */
static void inflate_row(const costmap *map, int row, double radius, uint64_t *restrict inflated, uint64_t *scratch) {
    const uint64_t *occupied = map->occupied.data;
    int words = map->row_words;
    int half_width = (int)radius;
    memset(inflated, 0, sizeof *inflated * words);
    for (int dy = 0; dy <= radius; dy++) {
        for (; (double)half_width * half_width + (double)dy * dy > radius * radius; half_width--)
            dilate_bits(inflated, scratch, words);
        const uint64_t *below = occupied + (size_t)max_int(row - dy, 0) * words;
        const uint64_t *above = occupied + (size_t)min_int(row + dy, map->stored_height - 1) * words;
        for (int i = 0; i < words; i++)
            inflated[i] |= below[i] | above[i];
    }
    for (; half_width > 0; half_width--)
        dilate_bits(inflated, scratch, words);
}

/* On entry, `inflated` must hold the row of cells just below `first_row`. */
static void fill_masks(const costmap *map, int first_row, double radius, const row_masks *masks) {
    int words = map->row_words;
    memcpy(masks->closed_south, masks->inflated, sizeof(uint64_t) * words);
    memset(masks->closed, 0xFF, sizeof(uint64_t) * words);
    memset(masks->closed_east, 0xFF, sizeof(uint64_t) * words);
    for (int row = first_row; row < min_int(first_row + map->block_cells, map->stored_height); row++) {
        const uint64_t *inflated = masks->inflated;
        inflate_row(map, row, radius, masks->inflated, masks->scratch);
        for (int i = 0; i < words; i++) {
            masks->closed[i] &= inflated[i];
            masks->closed_east[i] &= inflated[i] | inflated[i] >> 1 | inflated[i + 1] << 63;
        }
        if (row != first_row) continue;
        for (int i = 0; i < words; i++)
            masks->closed_south[i] |= inflated[i];
    }
}

static inline bool all_bits_set(const uint64_t *bits, int first, int end) {
    return !any_bit_differs((const uint8_t *)bits, (unsigned)first, (unsigned)(end - first), UINT64_MAX);
}

/* Edges are tested as well as blocks. A gate that is only just too narrow closes a strip that is thinner than
 * a block. */
static void mark_block_row(const costmap *map, const row_masks *masks, uint8_t *restrict grades,
                           uint8_t *restrict edges) {
    int cells = map->block_cells;
    int width = map->stored_width;
    for (int x = 0; x < width; x += cells) {
        int end = min_int(x + cells, width);
        int east = all_bits_set(masks->closed_east, end - 1, end) ? 0 : EAST;
        int south = all_bits_set(masks->closed_south, x, end) ? 0 : SOUTH;
        *grades++ |= all_bits_set(masks->closed, x, end) ? BLOCK_CLOSED : 0;
        *edges++ = (uint8_t)(east | south);
    }
}

static inline uint8_t opens_east(uint8_t edges) { return edges & EAST; }
static inline uint8_t opens_south(uint8_t edges) { return edges / SOUTH; }

/* Derives all eight neighbours from the east and south edges. A diagonal is open if both ways round its corner are. */
static void derive_neighbours(const uint8_t *restrict edges, uint8_t *restrict neighbours, size_t count, size_t up) {
    for (size_t i = up + 1; i + up + 1 < count; i++) {
        uint8_t east = opens_east(edges[i]);
        uint8_t west = opens_east(edges[i - 1]);
        uint8_t south = opens_south(edges[i]);
        uint8_t north = opens_south(edges[i + up]);
        uint8_t north_east = east & north & opens_east(edges[i + up]) & opens_south(edges[i + up + 1]);
        uint8_t north_west = west & north & opens_east(edges[i + up - 1]) & opens_south(edges[i + up - 1]);
        uint8_t south_east = east & south & opens_east(edges[i - up]) & opens_south(edges[i + 1]);
        uint8_t south_west = west & south & opens_east(edges[i - up - 1]) & opens_south(edges[i - 1]);
        neighbours[i] = (uint8_t)(east * EAST | south * SOUTH | west * WEST | north * NORTH | north_east * NORTH_EAST |
                                  south_west * SOUTH_WEST | north_west * NORTH_WEST | south_east * SOUTH_EAST);
    }
}

void relief_costmap_connect(costmap *map, double margin, plan_budget *budget) {
    size_t words = (size_t)map->row_words;
    size_t blocks = map->grades.size;
    size_t mask_bytes = sizeof(uint64_t) * (MASK_COUNT * words + SPARE_WORDS);
    if (!relief_budget_resize(budget, &map->scratch, mask_bytes + blocks + sizeof(uint64_t)) ||
        !relief_budget_resize(budget, &map->neighbours, blocks))
        return;
    uint64_t *memory = memset(map->scratch.data, 0, map->scratch.size);
    uint64_t *others = memory + words + SPARE_WORDS;
    row_masks masks = {memory + 1, others, others + words, others + 2 * words, others + 3 * words};
    memset(masks.inflated, 0xFF, sizeof(uint64_t) * words);

    uint8_t *grades = map->grades.data;
    uint8_t *edges = (uint8_t *)map->scratch.data + mask_bytes;
    size_t columns = (size_t)map->block_columns;
    double radius = (inscribed_radius(map) + margin) * map->cells_per_metre;
    memset(grades, BLOCK_CLOSED, columns);
    memset(grades + blocks - columns, BLOCK_CLOSED, columns);
    for (size_t row = 1; row + 1 < (size_t)map->block_rows && relief_budget_has_time(budget); row++) {
        fill_masks(map, (int)(row - 1) * map->block_cells, radius, &masks);
        mark_block_row(map, &masks, grades + row * columns + 1, edges + row * columns + 1);
        grades[row * columns] = BLOCK_CLOSED;
        grades[(row + 1) * columns - 1] = BLOCK_CLOSED;
    }
    memset(map->neighbours.data, 0, blocks);
    derive_neighbours(edges, map->neighbours.data, blocks, columns);
}
