/* The interacting multiple-model (IMM) filter of Blom and Bar-Shalom (1988). */
#ifndef RELIEF_TRACK_IMM_H
#define RELIEF_TRACK_IMM_H

#include "track/belief.h"

/* Copies `track->states[0]` to all the modes, and gives each its prior probability. */
void relief_imm_start(belief *track);

void relief_imm_predict(belief *track, double dt);

/* Returns false, and changes nothing, if the reading is an outlier. */
bool relief_imm_update(belief *track, const filter_params *params, const relief_reading *reading);

/* The number of the state's elements that a mode uses. */
int relief_imm_mode_dims(int mode);

/* The mode that describes the same motion when time runs backwards. A left turn becomes a right turn. */
int relief_imm_reversed_mode(int mode);

/* A mode's prior probability, not normalised. For a turning mode it is a density over the turn rate. */
double relief_imm_mode_prior(const belief *track, int mode);

#endif
