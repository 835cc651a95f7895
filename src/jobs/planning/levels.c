/* A region is a connected area of drivable cells. Every other cell belongs to its nearest drivable cell. Where two such
 * cells meet, there is a gap between two drivable cells, and the robot either could or could not climb it.
 *
 * The gaps are taken from the narrowest to the widest, since a narrow gap is the better evidence. One that can be
 * climbed joins two regions into one level, unless a narrower one has shown a cliff between them. This is the mutex
 * watershed. It tells the top of a hedge from the road, although the unknown ground behind the hedge is wide enough
 * to hide a ramp. */
#include "jobs/planning/levels.h"

#include <stdlib.h>

#include "base/portable.h"

enum { NONE = -1, SIDES = 4 };

typedef struct gap {
    float width; /* Metres. */
    int regions[2];
    bool is_cliff;
} gap;

/* Regions form two union-find forests. */
enum {
    SAME_LEVEL,
    SAME_AREA, /* Joined by any gaps. Nothing is known about the level of another area. */
    FOREST_COUNT
};

typedef struct region {
    int parents[FOREST_COUNT];
    int first_cliff, cliff_count; /* A list, which is kept at the root of a level. */
} region;

typedef struct cliff {
    int other_region;
    int next;
} cliff;

/* A cell is named by its index in a plane. */
typedef struct level_finder {
    tile_map *map;
    const float *elevation;
    float max_step, max_gradient;
    int cell_count;
    int *nearest;   /* The nearest drivable cell of each cell. */
    int *region_of; /* Of each drivable cell. */
    int *queue;
    buffer gaps, regions, cliffs;
} level_finder;

static uint8_t *cost_of(const level_finder *finder, int cell) {
    return &tile_numbered(finder->map, (size_t)cell / TILE_AREA)->cells.cost[cell % TILE_AREA];
}

static void locate(const level_finder *finder, int cell, int *column, int *row) {
    const map_tile *tile = tile_numbered(finder->map, (size_t)cell / TILE_AREA);
    *column = tile->column + cell % RELIEF_TILE_CELLS;
    *row = tile->row + cell % TILE_AREA / RELIEF_TILE_CELLS;
}

static int cell_at(const level_finder *finder, int column, int row) {
    const map_tile *tile = tile_holding(finder->map, column, row);
    return tile ? (int)tile->number * TILE_AREA + place_in_tile(column, row) : NONE;
}

/* The first two sides are east and north. Returns NONE where there is no tile. */
static int neighbour_of(const level_finder *finder, int cell, int side) {
    static const int steps[SIDES][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    int column;
    int row;
    locate(finder, cell, &column, &row);
    return cell_at(finder, column + steps[side][0], row + steps[side][1]);
}

static bool is_drivable(const level_finder *finder, int cell) {
    return *cost_of(finder, cell) <= RELIEF_COST_MAX_GRADED && !isnan(finder->elevation[cell]);
}

static region *region_at(const level_finder *finder, int index) { return (region *)finder->regions.data + index; }

static relief_status flood_region(level_finder *finder, int first, relief_error *error) {
    int index = (int)(finder->regions.size / sizeof(region));
    TRY(relief_buffer_append(&finder->regions, &(region){{index, index}, NONE, 0}, sizeof(region), error));
    int count = 0;
    finder->queue[count++] = first;
    finder->region_of[first] = index;
    for (int done = 0; done < count; done++)
        for (int side = 0; side < SIDES; side++) {
            int next = neighbour_of(finder, finder->queue[done], side);
            if (next == NONE || finder->region_of[next] != NONE || !is_drivable(finder, next)) continue;
            finder->region_of[next] = index;
            finder->queue[count++] = next;
        }
    return RELIEF_OK;
}

/* A breadth-first search from all drivable cells at once. */
static void find_nearest_cells(level_finder *finder) {
    int count = 0;
    for (int cell = 0; cell < finder->cell_count; cell++) {
        finder->nearest[cell] = finder->region_of[cell] != NONE ? cell : NONE;
        if (finder->region_of[cell] != NONE) finder->queue[count++] = cell;
    }
    for (int done = 0; done < count; done++)
        for (int side = 0; side < SIDES; side++) {
            int next = neighbour_of(finder, finder->queue[done], side);
            if (next == NONE || finder->nearest[next] != NONE) continue;
            finder->nearest[next] = finder->nearest[finder->queue[done]];
            finder->queue[count++] = next;
        }
}

static gap measure_gap(const level_finder *finder, int from, int to) {
    int columns[2];
    int rows[2];
    locate(finder, from, &columns[0], &rows[0]);
    locate(finder, to, &columns[1], &rows[1]);
    float width = (float)(hypot(columns[1] - columns[0], rows[1] - rows[0]) * finder->map->terrain.extent.resolution);
    bool is_cliff =
        fabsf(finder->elevation[to] - finder->elevation[from]) > finder->max_step + finder->max_gradient * width;
    return (gap){width, {finder->region_of[from], finder->region_of[to]}, is_cliff};
}

/* A cliff is closed where it lies, since a ramp elsewhere may make its two sides one level. */
static relief_status find_gaps(level_finder *finder, relief_error *error) {
    for (int cell = 0; cell < finder->cell_count; cell++)
        for (int side = 0; side < SIDES / 2 && finder->nearest[cell] != NONE; side++) {
            int next = neighbour_of(finder, cell, side);
            if (next == NONE || (finder->nearest[cell] == cell && finder->nearest[next] == next)) continue;
            gap found = measure_gap(finder, finder->nearest[cell], finder->nearest[next]);
            uint8_t *between = cost_of(finder, finder->nearest[cell] == cell ? next : cell);
            if (found.is_cliff && *between == RELIEF_COST_UNKNOWN) *between = RELIEF_COST_LETHAL;
            if (found.regions[0] != found.regions[1])
                TRY(relief_buffer_append(&finder->gaps, &found, sizeof found, error));
        }
    return RELIEF_OK;
}

/* The order is total, so the result does not depend on how qsort works. */
static int compare_gaps(const void *first, const void *second) {
    const gap *a = first;
    const gap *b = second;
    if (a->width != b->width) return a->width < b->width ? -1 : 1;
    if (a->is_cliff != b->is_cliff) return a->is_cliff ? -1 : 1;
    return a->regions[0] != b->regions[0] ? a->regions[0] - b->regions[0] : a->regions[1] - b->regions[1];
}

static int root_of(const level_finder *finder, int forest, int index) {
    for (;;) {
        int *parent = &region_at(finder, index)->parents[forest];
        if (*parent == index) return index;
        *parent = region_at(finder, *parent)->parents[forest];
        index = *parent;
    }
}

static bool has_cliff_to(const level_finder *finder, int level, int other_level) {
    const cliff *cliffs = finder->cliffs.data;
    for (int i = region_at(finder, level)->first_cliff; i != NONE; i = cliffs[i].next)
        if (root_of(finder, SAME_LEVEL, cliffs[i].other_region) == other_level) return true;
    return false;
}

static relief_status add_cliff(level_finder *finder, int level, int other_level, relief_error *error) {
    region *root = region_at(finder, level);
    TRY(relief_buffer_append(&finder->cliffs, &(cliff){other_level, root->first_cliff}, sizeof(cliff), error));
    root->first_cliff = (int)(finder->cliffs.size / sizeof(cliff)) - 1;
    root->cliff_count++;
    return RELIEF_OK;
}

static void join_levels(const level_finder *finder, int level, int into) {
    region *from = region_at(finder, level);
    region *to = region_at(finder, into);
    cliff *cliffs = finder->cliffs.data;
    while (from->first_cliff != NONE) {
        int moved = from->first_cliff;
        from->first_cliff = cliffs[moved].next;
        cliffs[moved].next = to->first_cliff;
        to->first_cliff = moved;
    }
    to->cliff_count += from->cliff_count;
    from->parents[SAME_LEVEL] = into;
}

static relief_status find_levels(level_finder *finder, relief_error *error) {
    gap *gaps = finder->gaps.data;
    size_t count = finder->gaps.size / sizeof *gaps;
    if (count) qsort(gaps, count, sizeof *gaps, compare_gaps);
    for (size_t i = 0; i < count; i++) {
        const int *regions = gaps[i].regions;
        int area = root_of(finder, SAME_AREA, regions[1]);
        region_at(finder, root_of(finder, SAME_AREA, regions[0]))->parents[SAME_AREA] = area;
        int levels[2] = {root_of(finder, SAME_LEVEL, regions[0]), root_of(finder, SAME_LEVEL, regions[1])};
        /* Only the shorter list of cliffs is read or moved. */
        int shorter = region_at(finder, levels[1])->cliff_count < region_at(finder, levels[0])->cliff_count;
        if (levels[0] == levels[1] || has_cliff_to(finder, levels[shorter], levels[!shorter])) continue;
        if (gaps[i].is_cliff) {
            TRY(add_cliff(finder, levels[0], levels[1], error));
            TRY(add_cliff(finder, levels[1], levels[0], error));
        } else {
            join_levels(finder, levels[shorter], levels[!shorter]);
        }
    }
    return RELIEF_OK;
}

/* Closes the rim of every other level in the start's area. */
static void close_other_levels(const level_finder *finder, relief_placement start) {
    const relief_grid *extent = &finder->map->terrain.extent;
    double column = clamp_double(floor((start.x - extent->origin[0]) / extent->resolution), -1, extent->width);
    double row = clamp_double(floor((start.y - extent->origin[1]) / extent->resolution), -1, extent->height);
    int start_cell = cell_at(finder, (int)column, (int)row);
    if (start_cell == NONE || finder->nearest[start_cell] == NONE) return;
    int start_region = finder->region_of[finder->nearest[start_cell]];
    int level = root_of(finder, SAME_LEVEL, start_region);
    int area = root_of(finder, SAME_AREA, start_region);
    for (int cell = 0; cell < finder->cell_count; cell++) {
        int own = finder->region_of[cell];
        if (own == NONE || root_of(finder, SAME_LEVEL, own) == level || root_of(finder, SAME_AREA, own) != area)
            continue;
        for (int side = 0; side < SIDES; side++) {
            int next = neighbour_of(finder, cell, side);
            if (next == NONE || *cost_of(finder, next) == RELIEF_COST_UNKNOWN)
                *cost_of(finder, cell) = RELIEF_COST_LETHAL;
        }
    }
}

static relief_status separate_levels(level_finder *finder, relief_placement start, relief_error *error) {
    for (int cell = 0; cell < finder->cell_count; cell++)
        finder->region_of[cell] = NONE;
    for (int cell = 0; cell < finder->cell_count; cell++)
        if (finder->region_of[cell] == NONE && is_drivable(finder, cell)) TRY(flood_region(finder, cell, error));
    find_nearest_cells(finder);
    TRY(find_gaps(finder, error));
    TRY(find_levels(finder, error));
    close_other_levels(finder, start);
    return RELIEF_OK;
}

relief_status relief_separate_levels(tile_map *map, const float *elevation, const relief_terrain_limits *limits,
                                     relief_placement start, relief_error *error) {
    size_t count = tile_count(map) * TILE_AREA;
    if (count == 0) return RELIEF_OK;
    if (count > INT32_MAX) return REFUSE(error, "the map has too many known cells to plan on with unknown=allowed");
    level_finder finder = {.map = map,
                           .elevation = elevation,
                           .max_step = (float)limits->max_step,
                           .max_gradient = (float)tan(limits->max_slope_deg * DEGREE),
                           .cell_count = (int)count,
                           .nearest = malloc(sizeof(int) * count),
                           .region_of = malloc(sizeof(int) * count),
                           .queue = malloc(sizeof(int) * count)};
    bool has_memory = finder.nearest && finder.region_of && finder.queue;
    relief_status status = has_memory ? separate_levels(&finder, start, error) : OUT_OF_MEMORY(error);
    free(finder.nearest);
    free(finder.region_of);
    free(finder.queue);
    relief_buffer_free(&finder.gaps);
    relief_buffer_free(&finder.regions);
    relief_buffer_free(&finder.cliffs);
    return status;
}
