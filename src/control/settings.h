/* Derives the constants of the rollouts from the controller's settings. */
#ifndef RELIEF_CONTROL_SETTINGS_H
#define RELIEF_CONTROL_SETTINGS_H

#include "control/kernels/problem.h"

/* Fills in the part of the problem that never changes. */
void relief_control_init_problem(const relief_control_config *config, mppi_problem *p);

#endif
