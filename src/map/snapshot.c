/* Hands layers from the mapper's thread to a reader's through a triple buffer, so that neither ever waits.
 * The writer has one view and the reader has one. Each swaps its own with the spare one. */
#include <relief/snapshot.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "map/output.h"

enum { VIEWS = 3, UNREAD = 4 };

struct relief_snapshot {
    relief_map *map;
    relief_map_view views[VIEWS];
    int writer_view;
    int reader_view;
    atomic_int spare_view; /* It also has the flag UNREAD, if the writer put it there. */
    bool has_read;
};

static bool add_layer(relief_snapshot *snapshot, relief_layer layer) {
    for (int view = 0; view < VIEWS; view++) {
        relief_grid *grid = &snapshot->views[view].layers[layer];
        if (!grid->values) grid->values = malloc(relief_layer_bytes(snapshot->map, layer));
        if (!grid->values) return false;
    }
    return true;
}

relief_status relief_snapshot_create(relief_map *map, const relief_layer *layers, size_t count,
                                     relief_snapshot **snapshot, relief_error *error) {
    *snapshot = NULL;
    for (size_t i = 0; i < count; i++)
        if ((unsigned)layers[i] >= RELIEF_LAYER_COUNT) return REFUSE(error, "there is no layer %d", layers[i]);
    relief_snapshot *made = malloc(sizeof *made);
    if (!made) return OUT_OF_MEMORY(error);
    *made = (relief_snapshot){.map = map, .writer_view = 0, .reader_view = 1, .spare_view = 2};
    for (size_t i = 0; i < count; i++) {
        if (add_layer(made, layers[i])) continue;
        relief_snapshot_destroy(made);
        return OUT_OF_MEMORY(error);
    }
    *snapshot = made;
    return RELIEF_OK;
}

void relief_snapshot_destroy(relief_snapshot *snapshot) {
    if (!snapshot) return;
    for (int view = 0; view < VIEWS; view++)
        for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
            free((void *)snapshot->views[view].layers[layer].values);
    free(snapshot);
}

relief_status relief_snapshot_publish(relief_snapshot *snapshot, relief_error *error) {
    relief_map *map = snapshot->map;
    relief_map_view *view = &snapshot->views[snapshot->writer_view];
    view->frames = map->frames;
    view->pose = map->pose;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        void *copy = (void *)view->layers[layer].values;
        if (!copy) continue;
        relief_grid lent = relief_map_layer(map, layer);
        if (!lent.values) return map->backend->calls->failure(map->backend, error);
        lent.values = memcpy(copy, lent.values, relief_layer_bytes(map, layer));
        view->layers[layer] = lent;
    }
    snapshot->writer_view = atomic_exchange(&snapshot->spare_view, snapshot->writer_view | UNREAD) & ~UNREAD;
    return RELIEF_OK;
}

const relief_map_view *relief_snapshot_take(relief_snapshot *snapshot) {
    if (atomic_load(&snapshot->spare_view) & UNREAD) {
        snapshot->reader_view = atomic_exchange(&snapshot->spare_view, snapshot->reader_view) & ~UNREAD;
        snapshot->has_read = true;
    }
    return snapshot->has_read ? &snapshot->views[snapshot->reader_view] : NULL;
}
