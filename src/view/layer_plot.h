/* A plot of one layer. */
#ifndef RELIEF_VIEW_LAYER_PLOT_H
#define RELIEF_VIEW_LAYER_PLOT_H

#include <relief/layer_picture.h>

#include "view/plot.h"

/* After success, call relief_plot_free or relief_finish_plot. */
relief_status relief_plot_layer(plot *p, const relief_named_grid *layer, relief_error *error);

#endif
