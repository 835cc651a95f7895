/* A layer as a PNG file in memory. */
#include <relief/layer_picture.h>
#include <stdlib.h>

#include "jobs/picture_file.h"
#include "view/layer_plot.h"

relief_status relief_layer_picture(const relief_grid *grid, const relief_layer_info *about, void **png, size_t *bytes,
                                   relief_error *error) {
    *png = NULL;
    *bytes = 0;
    if (!grid->values || grid->width < 1 || grid->height < 1 || !(grid->resolution > 0))
        return REFUSE(error, "the layer has no cells to draw");
    if (about->value_bytes != 1 && about->value_bytes != sizeof(float))
        return REFUSE(error, "a layer's values are bytes or floats");

    char *memory = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&memory, &size);
    if (!file) return OUT_OF_MEMORY(error);
    plot picture;
    relief_status status = relief_plot_layer(&picture, grid, about, error);
    if (status == RELIEF_OK) status = relief_finish_plot(&picture, file, error);
    bool is_whole = fclose(file) == 0 && memory;
    if (status == RELIEF_OK && !is_whole) status = OUT_OF_MEMORY(error);
    if (status != RELIEF_OK) {
        free(memory);
        return status;
    }
    *png = memory;
    *bytes = size;
    return RELIEF_OK;
}
