/* A layer as a PNG file in memory. */
#include <relief/layer_picture.h>
#include <stdlib.h>

#include "jobs/picture_file.h"
#include "view/layer_plot.h"

relief_status relief_layer_picture(const relief_named_grid *layer, void **png, size_t *bytes, relief_error *error) {
    const relief_grid *grid = &layer->grid;
    *png = NULL;
    *bytes = 0;
    if (!grid->values || grid->width < 1 || grid->height < 1 || !(grid->resolution > 0))
        return REFUSE(error, "the layer has no cells to draw");
    if ((unsigned)layer->type > RELIEF_CELL_COLOUR) return REFUSE(error, "the layer's cells have no known type");

    char *memory = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&memory, &size);
    if (!file) return OUT_OF_MEMORY(error);
    plot picture;
    relief_status status = relief_plot_layer(&picture, layer, error);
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
