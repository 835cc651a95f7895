#include "view/report_tiles.h"

#include <stdlib.h>

enum { SIDE = MAP_TILE_SIDE, FINE_LEVELS = 2 };

enum {
    FEW_LEAVES = 256,        /* Up to this many, the page loads at once, so all levels count as coarse. */
    MAX_FINEST_TILES = 16384 /* The finest levels are left out until this holds, or no browser could load the page. */
};

/* ---- The list of leaves ---- */

/* Interleaves the bits of x and y. Sorted by this code, the descendants of any tile are next to each other. */
static uint64_t morton_code(int64_t x, int64_t y) {
    uint64_t code = 0;
    for (int bit = 0; (x | y) >> bit; bit++)
        code |= (uint64_t)((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit;
    return code;
}

static void add_leaves(relief_region region, void *context) {
    pyramid *p = context;
    int64_t left = region.column - p->column;
    int64_t bottom = region.row - p->row;
    int64_t leaves_across = (int64_t)1 << p->top;
    int64_t first_x = left < 0 ? 0 : left / SIDE;
    int64_t first_y = bottom < 0 ? 0 : bottom / SIDE;
    for (int64_t y = first_y; y < leaves_across && y * SIDE < bottom + region.height; y++)
        for (int64_t x = first_x; x < leaves_across && x * SIDE < left + region.width; x++) {
            if (p->page->status != RELIEF_OK) return;
            uint64_t code = morton_code(x, y);
            p->page->status = relief_buffer_append(&p->leaves, &code, sizeof code, p->page->error);
        }
}

static int compare_codes(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void relief_pyramid_create(pyramid *p, const relief_survey *survey, page *out) {
    relief_region extent = relief_survey_extent(survey);
    *p = (pyramid){.survey = survey, .page = out, .column = extent.column & -SIDE, .row = extent.row & -SIDE};
    while (extent.column + extent.width - p->column > (int64_t)SIDE << p->top ||
           extent.row + extent.height - p->row > (int64_t)SIDE << p->top)
        p->top++;
    p->tiles = malloc((p->top + 1) * sizeof(map_tile));
    if (!p->tiles) out->status = OUT_OF_MEMORY(out->error);
    p->attributes = relief_attribute_planes_create(survey, p->top + 1, out);
    relief_survey_regions(survey, add_leaves, p);

    uint64_t *leaves = p->leaves.data;
    size_t count = p->leaves.size / sizeof *leaves;
    size_t unique = 0;
    if (count) qsort(leaves, count, sizeof *leaves, compare_codes);
    for (size_t i = 0; i < count; i++)
        if (!unique || leaves[i] != leaves[unique - 1]) leaves[unique++] = leaves[i];
    p->leaves.size = unique * sizeof *leaves;
    while (unique >> 2 * p->finest > MAX_FINEST_TILES)
        p->finest++;
}

void relief_pyramid_destroy(pyramid *p) {
    relief_buffer_free(&p->leaves);
    relief_attribute_planes_destroy(p->attributes);
    free(p->tiles);
}

/* ---- Building a tile ---- */

static void read_leaf(pyramid *p, int64_t x, int64_t y, map_tile *leaf) {
    p->page->status = relief_tile_read(p->survey, p->column + x * SIDE, p->row + y * SIDE, leaf, p->page->error);
    if (p->page->status != RELIEF_OK) return;
    p->page->status =
        relief_attribute_planes_read(p->attributes, p->column + x * SIDE, p->row + y * SIDE, p->page->error);
    cell_counts counts = relief_tile_count(leaf);
    p->cells.known += counts.known;
    p->cells.lethal += counts.lethal;
}

static void write_tile(const pyramid *p, int level, const char *name, int children) {
    page *out = p->page;
    relief_page_add_table(out, &(double){children}, 1, sizeof(double), 0);
    relief_tile_add_to_page(&p->tiles[level], NULL, MAP_TILE_CELLS, out);
    relief_attribute_planes_add_to_page(p->attributes, level, out);
    relief_page_write_block(out, name);
}

/* Builds the tile that holds the leaf `next`, children first. Returns the first leaf that is not in the tile. */
static const uint64_t *build_tile(pyramid *p, int level, int64_t x, int64_t y, const uint64_t *next) {
    const uint64_t *end = (const uint64_t *)p->leaves.data + p->leaves.size / sizeof *next;
    uint64_t code = morton_code(x, y);
    map_tile *t = &p->tiles[level];
    int children = 0;
    if (level == 0) {
        read_leaf(p, x, y, t);
        next++;
    } else {
        relief_tile_clear(t);
        relief_attribute_planes_clear(p->attributes, level);
    }

    while (level > 0 && next < end && *next >> 2 * level == code && p->page->status == RELIEF_OK) {
        int quadrant = (int)(*next >> 2 * (level - 1) & 3);
        next = build_tile(p, level - 1, 2 * x + quadrant % 2, 2 * y + quadrant / 2, next);
        if (p->page->status == RELIEF_OK && level < p->first_level + p->level_count) {
            relief_tile_merge(t - 1, quadrant, t);
            relief_attribute_planes_merge(p->attributes, level, quadrant);
        }
        children |= 1 << quadrant;
    }
    if (p->page->status == RELIEF_OK && level >= p->first_level && level < p->first_level + p->level_count) {
        char name[64];
        snprintf(name, sizeof name, "%d-%lld-%lld", level, (long long)x, (long long)y);
        write_tile(p, level, name, level > p->finest ? children : 0);
    }
    return next;
}

/* The fine levels are built twice. Keeping them until the end of the file would take too much memory. */
static void write_levels(pyramid *p, int first, int count) {
    p->first_level = first;
    p->level_count = count;
    p->cells = (cell_counts){0, 0};
    if (count && p->leaves.size && p->page->status == RELIEF_OK) build_tile(p, p->top, 0, 0, p->leaves.data);
}

void relief_pyramid_write_coarse(pyramid *p) {
    int first = p->leaves.size / sizeof(uint64_t) > FEW_LEAVES ? p->finest + FINE_LEVELS : 0;
    write_levels(p, first, p->top + 1 - first);
}

void relief_pyramid_write_fine(pyramid *p) { write_levels(p, p->finest, p->first_level - p->finest); }

json_t *relief_pyramid_describe(const pyramid *p) {
    json_t *facts = relief_describe_tiles(relief_survey_resolution(p->survey), p->column, p->row, p->finest, p->top);
    return relief_attribute_planes_describe(p->attributes, facts);
}
