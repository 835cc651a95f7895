/* A synthetic map and path, on which the controller is timed and its back ends are compared. */
#ifndef RELIEF_SIM_CONTROL_SCENE_H
#define RELIEF_SIM_CONTROL_SCENE_H

#include "sim/rover.h"

enum { SIM_SCENE_POSES = 400 };

typedef struct sim_control_scene {
    sim_world world;
    relief_terrain terrain;
    relief_path_pose path[SIM_SCENE_POSES];
} sim_control_scene;

/* The exact terrain of a world, in a square centred on (0, 0). Pits and boxes over 0.2 m high are lethal. The cost of
 * a lower box grows with its height. Free the terrain with sim_free_terrain. */
relief_status sim_true_terrain(const sim_world *world, int cells, double resolution, relief_terrain *terrain,
                               relief_error *error);
void sim_free_terrain(relief_terrain *terrain);

/* Rolling ground, with rocks on and beside a winding path of 40 m. Unknown cells get denser away from the path. */
relief_status sim_make_control_scene(uint64_t seed, int cells, double resolution, sim_control_scene *scene,
                                     relief_error *error);

#endif
