/* A picture of one layer. This call is in librelief-io, and any thread may make it. */
#ifndef RELIEF_LAYER_PICTURE_H
#define RELIEF_LAYER_PICTURE_H

#include <relief/grid.h>

typedef enum relief_cell_type {
    RELIEF_CELL_FLOAT,
    RELIEF_CELL_BYTE,  /* drawn as a cost or a reason if the layer has such a name, and else as a class */
    RELIEF_CELL_COLOUR /* a relief_colour */
} relief_cell_type;

typedef struct relief_named_grid {
    relief_grid grid;
    relief_cell_type type;
    const char *name, *unit; /* UTF-8, for the title and the legend */
} relief_named_grid;

/* Draws it with axes in metres and a legend, as a PNG file in memory that the caller frees. */
RELIEF_API relief_status relief_layer_picture(const relief_named_grid *layer, void **png, size_t *bytes,
                                              relief_error *error);

#endif
