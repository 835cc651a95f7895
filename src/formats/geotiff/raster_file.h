/* Reads a GeoTIFF as a grid. */
#ifndef RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H
#define RELIEF_FORMATS_GEOTIFF_RASTER_FILE_H

#include <relief/grid.h>

typedef enum raster_kind {
    RASTER_OF_COSTS,   /* uint8_t, with RELIEF_COST_UNKNOWN for no data */
    RASTER_OF_NUMBERS, /* float, with NaN for no data */
    RASTER_OF_HEIGHTS  /* float, with NaN for no data, converted to metres */
} raster_kind;

/* The file must have one band, square cells, and rows along x. Cells that its mask hides have no data.
 * The caller frees the values, also after a failure. */
relief_status relief_read_raster(const char *path, raster_kind kind, relief_grid *grid, relief_error *error);

/* Consecutive cells of one row. Rows count from the south, as in a grid. */
typedef struct raster_run {
    int column, row, count;
    const void *values; /* NULL for cells that a mask hides, which may have come with values before */
} raster_run;

typedef struct raster_sink {
    relief_status (*begin)(void *context, const relief_grid *extent, relief_error *error);
    void (*store)(void *context, const raster_run *run);
    void *context;
} raster_sink;

/* Reads a raster of any size without holding it. Cells that never reach the sink have no data. */
relief_status relief_stream_raster(const char *path, raster_kind kind, const raster_sink *sink, relief_error *error);

/* Copies a run's values, or hides the cells if there are none. A mask never hides a lethal cost. */
void relief_store_cells(raster_kind kind, void *cells, const void *values, int count);

/* The text is empty if the file has no description. */
relief_status relief_read_raster_description(const char *path, char *text, size_t size, relief_error *error);

#endif
