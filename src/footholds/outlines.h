/* Turns labelled cells into polygons with holes, by following their borders. */
#ifndef RELIEF_FOOTHOLDS_OUTLINES_H
#define RELIEF_FOOTHOLDS_OUTLINES_H

#include "footholds/regions.h"

/* A ring's vertices are given by their index, since the array may still move. */
typedef struct traced_ring {
    int32_t label;
    int32_t polygon; /* the index of the polygon's outer ring, which comes before its holes */
    size_t first_vertex;
    size_t vertex_count;
} traced_ring;

typedef struct outline_tracer {
    buffer rings;    /* of traced_ring */
    buffer vertices; /* of relief_vertex */
    buffer corners;  /* of ring_corner: the ring that is being traced */
    buffer borders;  /* for each cell, an int32_t and a byte: which of its sides have been followed */
} outline_tracer;

/* Appends the rings around each patch of cells that have one label and are joined by their sides. Edges that face +x or
 * +y move `shrink` subcells inwards, which is more than 0 and less than a cell. All vertices then move by `shift`
 * subcells along both axes. */
relief_status relief_trace_outlines(outline_tracer *tracer, const foothold_cells *cells, const planar_region *regions,
                                    int shrink, double shift, relief_error *error);

#endif
