/* A plot of one layer. */
#ifndef RELIEF_VIEW_LAYER_PLOT_H
#define RELIEF_VIEW_LAYER_PLOT_H

#include "view/plot.h"

/* After success, call relief_plot_free or relief_finish_plot. */
relief_status relief_plot_layer(plot *p, const relief_grid *grid, const relief_layer_info *about, relief_error *error);

#endif
