/* The MPPI update: from the costs of the rollouts to a control sequence and a command. */
#ifndef RELIEF_CONTROL_OPTIMISER_H
#define RELIEF_CONTROL_OPTIMISER_H

#include "control/kernels/problem.h"

typedef struct mppi_optimiser {
    const relief_control_config *config;
    const mppi_problem *problem;
    const relief_grid *cost; /* The window's. */
    control_sequence solution;
    relief_placement prediction[RELIEF_MAX_STEPS];
} mppi_optimiser;

/* Updates the solution and its prediction, and fills in the command. Returns false if no sequence is safe. */
bool relief_optimiser_solve(mppi_optimiser *optimiser, const float *costs, relief_command *command);

#endif
