/* Checks the controller's settings, and derives the constants of the rollouts from them. */
#ifndef RELIEF_CONTROL_SETTINGS_H
#define RELIEF_CONTROL_SETTINGS_H

#include "control/kernels/problem.h"

relief_status relief_control_check_config(const relief_control_config *config, relief_error *error);

/* Fills in the part of the problem that never changes. */
void relief_control_init_problem(const relief_control_config *config, mppi_problem *p);

#endif
