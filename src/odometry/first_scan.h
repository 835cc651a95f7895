/* The first scan, which sets the odometry frame and starts the map. */
#ifndef RELIEF_ODOMETRY_FIRST_SCAN_H
#define RELIEF_ODOMETRY_FIRST_SCAN_H

#include "odometry/state.h"

/* Places the handle's thinned scan as the first. `first` is room for its prediction. */
void relief_first_scan_place(relief_odometry *self, placement *first);

/* Starts the map again from that scan, after `first_motion` has changed. */
void relief_first_scan_map(relief_odometry *self, placement *first);

#endif
