/* The true vehicle: four wheels on the world's ground. It shares no code with the controller's model of it. */
#ifndef RELIEF_SIM_ROVER_H
#define RELIEF_SIM_ROVER_H

#include <relief/control.h>

#include "sim/world.h"

typedef struct sim_rover {
    relief_vehicle_state state;
    double height, pitch, roll; /* metres, and radians: nose up, and left side down */
    double load_transfer;       /* at 1, one side's wheels lift */
    double travelled;           /* metres */
} sim_rover;

sim_rover sim_place_rover(const sim_world *world, const relief_control_config *build, relief_placement at);

/* Carries out a command for some seconds. Its actuators lag, and have the limits that `build` states. */
void sim_move_rover(sim_rover *rover, const sim_world *world, const relief_control_config *build,
                    const relief_command *command, double seconds);

relief_pose sim_rover_pose(const sim_rover *rover);

/* Metres from a footprint to where a box is at `time`; 0 if they touch. */
double sim_gap(const double footprint[2], relief_placement at, const sim_box *box, double time);

#endif
