/* A frame's raw returns, as the page lays them over the map. */
#ifndef RELIEF_VIEW_TRACED_FRAME_H
#define RELIEF_VIEW_TRACED_FRAME_H

#include <relief/returns.h>

#include "view/report_page.h"

enum { TRACED_RETURNS = 12000 }; /* at most. They show a scene's shape, and take a fifth of a second at 2 Mbit/s. */

typedef struct traced_frame {
    uint64_t number; /* It counts the sensor's traced frames, so it is 0 before the first. */
    double time;
    double base[3]; /* Where the offsets begin. Its height leaves out the odometry's height error, like the survey's. */
    buffer returns; /* of relief_return */
} traced_frame;

/* Adds the columns that page/map_returns.js reads. `height_error` is added to the heights. */
void relief_add_traced_frame(const traced_frame *frame, double height_error, page *out);

#endif
