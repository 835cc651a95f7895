/* Canvases and plots as PNG. */
#ifndef RELIEF_JOBS_PICTURE_FILE_H
#define RELIEF_JOBS_PICTURE_FILE_H

#include <stdio.h>

#include "view/plot.h"

relief_status relief_write_canvas(const canvas *picture, FILE *file, relief_error *error);

/* Writes the plot, and frees it however that went. */
relief_status relief_finish_plot(plot *p, FILE *file, relief_error *error);

#endif
