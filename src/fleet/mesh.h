/* An endless square grid of search nodes, of which only the tiles that were touched take memory, and their queue. */
#ifndef RELIEF_FLEET_MESH_H
#define RELIEF_FLEET_MESH_H

#include "base/heap.h"
#include "base/sparse_grid.h"
#include "fleet/plane.h"

enum { TILE_SIDE = 8, TILE_NODES = TILE_SIDE * TILE_SIDE };
#define NO_NODE UINT32_MAX

typedef struct node {
    float distance;       /* of the way to the origin; infinite until one is found */
    uint32_t corner : 31; /* the node that this way leads straight to */
    uint32_t closed : 1;  /* the way is final; if infinite, the node is too near an obstacle */
} node;

typedef struct tile {
    int x, y; /* of its first node */
    node nodes[TILE_NODES];
} tile;

typedef struct mesh {
    vec origin;
    double spacing;
    buffer tiles, queue;
    sparse_grid places; /* of the tiles, and numbered like them */
} mesh;

static inline node *node_at(const mesh *m, uint32_t id) {
    return &((tile *)m->tiles.data)[id / TILE_NODES].nodes[id % TILE_NODES];
}

static inline int column_of(const mesh *m, uint32_t id) {
    return ((const tile *)m->tiles.data)[id / TILE_NODES].x + (int)(id % TILE_SIDE);
}

static inline int row_of(const mesh *m, uint32_t id) {
    return ((const tile *)m->tiles.data)[id / TILE_NODES].y + (int)(id % TILE_NODES / TILE_SIDE);
}

static inline vec place_of(const mesh *m, uint32_t id) {
    return along(m->origin, (vec){column_of(m, id), row_of(m, id)}, m->spacing);
}

static inline size_t queue_length(const mesh *m) { return m->queue.size / sizeof(heap_entry); }

void relief_fleet_mesh_free(mesh *m);

/* Makes the node's tile if need be, which moves all nodes in memory. NO_NODE if there is no memory. */
uint32_t relief_fleet_mesh_touch(mesh *m, int column, int row);

/* The eight nodes around one, likewise. */
bool relief_fleet_mesh_around(mesh *m, uint32_t id, uint32_t around[8]);

#endif
