/* A picture of one layer. This call is in librelief-io, and any thread may make it. */
#ifndef RELIEF_LAYER_PICTURE_H
#define RELIEF_LAYER_PICTURE_H

#include <relief/map.h>

/* Draws a grid with axes in metres and a legend, as a PNG file in memory that the caller frees. `about` gives the title
 * and the type of the values. A layer of bytes is drawn as costs or as reasons if its name says so. */
RELIEF_API relief_status relief_layer_picture(const relief_grid *grid, const relief_layer_info *about, void **png,
                                              size_t *bytes, relief_error *error);

#endif
