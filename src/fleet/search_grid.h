/* The nodes and the open list of a search on an unbounded square grid. Nodes are allocated in tiles, when first used.
 */
#ifndef RELIEF_FLEET_SEARCH_GRID_H
#define RELIEF_FLEET_SEARCH_GRID_H

#include "base/heap.h"
#include "base/sparse_grid.h"
#include "fleet/geometry.h"

enum { TILE_SIDE = 8, TILE_NODES = TILE_SIDE * TILE_SIDE, NODE_NEIGHBOURS = 8 };

/* A node's id is the index of its tile times TILE_NODES, plus its index within the tile. */
#define NO_NODE UINT32_MAX

typedef struct search_node {
    float distance;         /* metres along the best known path to the origin; infinite until one is found */
    uint32_t parent : 31;   /* the next corner on that path; it need not be an adjacent node */
    uint32_t is_closed : 1; /* the distance is final; if it is infinite, the node is too near an obstacle */
} search_node;

typedef struct search_tile {
    int column, row; /* of its first node */
    search_node nodes[TILE_NODES];
} search_tile;

typedef struct search_grid {
    vec2 origin;    /* the position of column 0, row 0 */
    double spacing; /* metres between nodes */
    buffer tiles;
    buffer open_list;       /* a heap */
    sparse_grid tile_index; /* finds a tile by its column and row; its cells are in the same order as `tiles` */
} search_grid;

static inline search_tile *tile_of(const search_grid *grid, uint32_t id) {
    return (search_tile *)grid->tiles.data + id / TILE_NODES;
}

static inline search_node *node_at(const search_grid *grid, uint32_t id) {
    return &tile_of(grid, id)->nodes[id % TILE_NODES];
}

static inline int column_of(const search_grid *grid, uint32_t id) {
    return tile_of(grid, id)->column + (int)(id % TILE_SIDE);
}

static inline int row_of(const search_grid *grid, uint32_t id) {
    return tile_of(grid, id)->row + (int)(id % TILE_NODES / TILE_SIDE);
}

static inline vec2 position_of(const search_grid *grid, uint32_t id) {
    return plus_scaled(grid->origin, (vec2){column_of(grid, id), row_of(grid, id)}, grid->spacing);
}

/* True if the search has found the node's final path to the origin. */
static inline bool has_path(const search_node *node) { return node->is_closed && node->distance < INFINITY; }

/* The length of the path that goes straight from `position` to a node, and then on to the origin. */
static inline float distance_through(const search_grid *grid, uint32_t id, vec2 position) {
    return node_at(grid, id)->distance + (float)distance_between(position_of(grid, id), position);
}

static inline size_t open_count(const search_grid *grid) { return grid->open_list.size / sizeof(heap_entry); }

static inline size_t search_grid_bytes(const search_grid *grid) {
    return grid->tiles.room + grid->open_list.room + sparse_grid_bytes(&grid->tile_index);
}

void relief_search_grid_free(search_grid *grid);

/* Returns a node's id, or NO_NODE if memory runs out. It may add a tile, which invalidates all pointers to nodes. */
uint32_t relief_search_grid_node(search_grid *grid, int column, int row);

/* Gives the ids of the nodes around one node. It may add tiles too. Returns false if memory runs out. */
bool relief_search_grid_neighbours(search_grid *grid, uint32_t id, uint32_t adjacent[NODE_NEIGHBOURS]);

#endif
