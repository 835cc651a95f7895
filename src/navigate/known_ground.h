/* All that is known of the ground around the robot, as the tiles that one plan reads. */
#ifndef RELIEF_NAVIGATE_KNOWN_GROUND_H
#define RELIEF_NAVIGATE_KNOWN_GROUND_H

#include "base/buffer.h"
#include "navigate/local_map.h"

typedef struct known_ground {
    relief_tiled_terrain terrain;
    buffer table; /* The pointers of `terrain`. */
    buffer tiles;
    int side; /* Tiles along a side of the table. */
} known_ground;

/* Takes the tiles within `range` metres of `at` along both axes: from the window, and else from `survey`, which may be
 * NULL. Only the mapper's thread may call this. */
relief_status relief_known_ground_gather(known_ground *ground, const local_map *local, relief_survey *survey,
                                         relief_placement at, double range, relief_error *error);
void relief_known_ground_free(known_ground *ground);

/* Closes the unknown cells of a disc to the planner, and with `closes_all` the drivable ones too. */
void relief_known_ground_close(known_ground *ground, disc area, bool closes_all);

/* Makes all closed cells unknown. */
void relief_known_ground_reopen(known_ground *ground);

/* Makes the unknown and the closed cells under the robot drivable. */
void relief_known_ground_clear_under(known_ground *ground, const navigator_model *model, relief_placement base);

#endif
