/* Tells a cloud's ground from the reflections under it and from the tops of things, by each cell's lowest point. */
#ifndef RELIEF_CLOUD_GROUND_FILTER_H
#define RELIEF_CLOUD_GROUND_FILTER_H

#include "cloud/workspace.h"

/* Gives a floor to each cell that lies far under those around it. It returns whether there is such a cell. */
bool relief_find_pits(workspace *w, tile_box box);

/* Writes the ground and its weight where the lowest point is ground, and not the top of a thing. */
void relief_choose_ground(workspace *w, tile_box box);

#endif
