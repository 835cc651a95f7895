/* The nominal control sequences, to which the rollouts add their noise. */
#ifndef RELIEF_CONTROL_NOMINAL_H
#define RELIEF_CONTROL_NOMINAL_H

#include "control/kernels/problem.h"

/* Fills `p->nominal`. `previous` is the last solution, which is now `age` steps old, or NULL. */
void relief_nominal_update(mppi_problem *p, const control_sequence *previous, int age);

#endif
