/* A track with its readings, uncertainty and truth, as a plot. */
#ifndef RELIEF_VIEW_TRACK_PICTURE_H
#define RELIEF_VIEW_TRACK_PICTURE_H

#include <relief/track_log.h>

#include "view/plot.h"

/* After success, call relief_plot_free. */
relief_status relief_draw_track(const relief_track_log *log, const char *title, plot *p, relief_error *error);

#endif
