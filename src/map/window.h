/* The window that slides with the robot.
 *
 * Its layers lie in one long strip of memory that is zero everywhere outside the window. So sliding only moves a
 * pointer, and stencils need no test for the window's edge. When the layers reach an end of the strip, they are copied
 * to the other. */
#ifndef RELIEF_MAP_WINDOW_H
#define RELIEF_MAP_WINDOW_H

#include "map/mapper.h"

bool relief_window_create(relief_map *map);

/* Puts the window's first tile at a tile of the odometry frame. */
void relief_window_place(map_data *d, int64_t tile_x, int64_t tile_y);

/* Keeps the window centred on the base, and notes in the frame's description how it moved and where the base is. */
void relief_window_follow(relief_map *map, const double position[3]);

#endif
