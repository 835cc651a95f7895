/* Three views: the writer has one, the reader has one, and each swaps its own with the one between them. */
#include <relief/snapshot.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "map/output.h"

enum { VIEWS = 3, UNREAD = 4 };

struct relief_snapshot {
    relief_map *map;
    relief_map_view views[VIEWS];
    int written, read;
    atomic_int between; /* with UNREAD, if the writer put it there */
    bool has_read;
};

relief_status relief_snapshot_create(relief_map *map, const relief_layer *layers, size_t count,
                                     relief_snapshot **snapshot, relief_error *error) {
    *snapshot = NULL;
    for (size_t i = 0; i < count; i++)
        if ((unsigned)layers[i] >= RELIEF_LAYER_COUNT) return REFUSE(error, "there is no layer %d", layers[i]);
    relief_snapshot *made = malloc(sizeof *made);
    if (!made) return OUT_OF_MEMORY(error);
    *made = (relief_snapshot){.map = map, .written = 0, .read = 1, .between = 2};
    for (size_t i = 0; i < VIEWS * count; i++) {
        relief_grid *copy = &made->views[i % VIEWS].layers[layers[i / VIEWS]];
        if (!copy->values) copy->values = malloc(relief_layer_bytes(map, layers[i / VIEWS]));
        if (!copy->values) return relief_snapshot_destroy(made), OUT_OF_MEMORY(error);
    }
    *snapshot = made;
    return RELIEF_OK;
}

void relief_snapshot_destroy(relief_snapshot *snapshot) {
    if (!snapshot) return;
    for (int i = 0; i < VIEWS * RELIEF_LAYER_COUNT; i++)
        free((void *)snapshot->views[i % VIEWS].layers[i / VIEWS].values);
    free(snapshot);
}

relief_status relief_snapshot_publish(relief_snapshot *snapshot, relief_error *error) {
    relief_map *map = snapshot->map;
    relief_map_view *view = &snapshot->views[snapshot->written];
    view->frames = map->frames, view->pose = map->pose;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        void *copy = (void *)view->layers[layer].values;
        if (!copy) continue;
        relief_grid lent = relief_map_layer(map, layer);
        if (!lent.values) return map->backend->calls->failure(map->backend, error);
        lent.values = memcpy(copy, lent.values, relief_layer_bytes(map, layer));
        view->layers[layer] = lent;
    }
    snapshot->written = atomic_exchange(&snapshot->between, snapshot->written | UNREAD) & ~UNREAD;
    return RELIEF_OK;
}

const relief_map_view *relief_snapshot_take(relief_snapshot *snapshot) {
    if (atomic_load(&snapshot->between) & UNREAD)
        snapshot->read = atomic_exchange(&snapshot->between, snapshot->read) & ~UNREAD, snapshot->has_read = true;
    return snapshot->has_read ? &snapshot->views[snapshot->read] : NULL;
}
