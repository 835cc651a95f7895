/* The true vehicle: four wheels on the world's ground. It shares no code with the controller's model of it. */
#ifndef RELIEF_SIM_ROVER_H
#define RELIEF_SIM_ROVER_H

#include <relief/control.h>

#include "sim/world.h"

typedef struct sim_rover {
    relief_vehicle_state state;
    double height;        /* metres */
    double pitch;         /* radians; positive with the nose up */
    double roll;          /* radians; positive with the left side down */
    double load_transfer; /* the lateral load transfer ratio; at 1, the wheels of one side lift */
    double yaw_rate;      /* rad/s of a differential rover; 0 for a steered one */
    double travelled;     /* metres */
} sim_rover;

sim_rover sim_place_rover(const sim_world *world, const relief_control_config *config, relief_placement at);

/* Follows a command for some seconds. The actuators lag, and have the limits that `config` gives. */
void sim_move_rover(sim_rover *rover, const sim_world *world, const relief_control_config *config,
                    const relief_command *command, double seconds);

/* The same for a rover that turns by driving its two sides at different speeds. Its wheels slip, so that it turns less
 * than it is told. */
void sim_move_differential_rover(sim_rover *rover, const sim_world *world, const relief_control_config *config,
                                 double speed, double yaw_rate, double seconds);

relief_pose sim_rover_pose(const sim_rover *rover);

/* The distance in metres from a footprint to a box at `time`. It is 0 if they touch. */
double sim_gap(const double footprint[2], relief_placement at, const sim_box *box, double time);

#endif
