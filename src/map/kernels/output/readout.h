/* The work that is done on request, between frames. */
#ifndef RELIEF_KERNELS_OUTPUT_READOUT_H
#define RELIEF_KERNELS_OUTPUT_READOUT_H

#include "map/kernels/revisit/patch.h"
#include "terrain/inflate.h"

typedef enum readout_kind {
    READ_LAYER,   /* Exports a layer of the window. */
    RECALL_LAYER, /* Writes what earlier visits know over the unknown cells of an exported layer. */
    READ_PATCHES, /* Exports every tile as a patch. */
    MEASURE_ROWS, /* The first pass of the inflation. */
    INFLATE_ROWS  /* Its second pass. */
} readout_kind;

typedef struct readout {
    readout_kind kind;
    relief_layer layer;
    bool whole; /* If it is false, `out` only lacks the tiles that have changed since the layer was last read. */
    void *out;
    inflation inflation;
} readout;

/* Whether the tile must be written. From here on it counts as written. */
KERNEL bool claim_export(const map_data *d, const readout *request, int tile_x, int tile_y) {
    if (request->kind != READ_LAYER) return true;
    uint32_t *stale = &tile_at(d, tile_x, tile_y)->stale_layers;
    uint32_t bit = 1u << request->layer;
    if (!(*stale & bit)) return request->whole;
    *stale &= ~bit;
    return true;
}

/* `scratch` has room for `count` values. */
KERNEL void read_row(const map_data *d, const readout *request, int x0, int y, int count, uint16_t *scratch) {
    if (request->kind == MEASURE_ROWS) {
        measure_along_row(&request->inflation, x0, y, count);
    } else if (request->kind == INFLATE_ROWS) {
        inflate_row(&request->inflation, x0, y, count, scratch);
    } else if (request->kind == RECALL_LAYER) {
        recall_row(d, request->layer, x0, y, count, request->out);
    } else {
        export_source source = export_source_of(d, &d->state.window, d->state.global->datum.offset);
        size_t offset = ((size_t)y * d->model.side + x0) * exported_bytes(request->layer);
        export_row(d, &source, request->layer, x0, y, count, (uint8_t *)request->out + offset);
    }
}

/* The patches go to `out` row by row, and not in the order of the ring. */
KERNEL void read_patch(const map_data *d, const readout *request, int tile_x, int tile_y) {
    patch *out = (patch *)request->out + tile_y * d->model.tiles + tile_x;
    if (tile_at(d, tile_x, tile_y)->used)
        export_patch(d, &d->state.window, tile_x, tile_y, out);
    else
        out->state = NO_PATCH;
}

#endif
