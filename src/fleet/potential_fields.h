/* The method RELIEF_FLEET_FIELDS: classic artificial potential fields. Nothing in it prevents contact. */
#ifndef RELIEF_FLEET_POTENTIAL_FIELDS_H
#define RELIEF_FLEET_POTENTIAL_FIELDS_H

#include "fleet/state.h"

/* Sets the robot's `command` and `is_waiting`. */
void relief_potential_fields_steer(const relief_fleet *fleet, robot *self, neighbours others);

#endif
