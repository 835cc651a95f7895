#include "jobs/picture_file.h"

#include "formats/png/png_file.h"

static const uint8_t *row_of_canvas(int row, const void *context) { return relief_canvas_rgb_row(context, row); }

relief_status relief_write_canvas(const canvas *picture, FILE *file, relief_error *error) {
    TRY(relief_canvas_status(picture, error));
    return relief_write_png(file, picture->width, picture->height, true, row_of_canvas, picture, error);
}

relief_status relief_finish_plot(plot *p, FILE *file, relief_error *error) {
    relief_status status = relief_write_canvas(&p->canvas, file, error);
    relief_plot_free(p);
    return status;
}
