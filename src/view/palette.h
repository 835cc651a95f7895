/* The colours that every picture shares. */
#ifndef RELIEF_VIEW_PALETTE_H
#define RELIEF_VIEW_PALETTE_H

#include "view/canvas.h"

static const colour PAPER = {250, 250, 248}, INK = {40, 44, 52}, FAINT_INK = {140, 146, 156};
static const colour BLACK = {0, 0, 0}, WHITE = {255, 255, 255};
static const colour UNKNOWN = {196, 200, 206}, LETHAL = {70, 10, 70}, ROUTE = {0, 100, 230};

/* Both ramps change steadily in lightness, so they read without colour too. `share` runs from 0 to 1. */
colour relief_height_colour(float share);
colour relief_grade_colour(float share);

/* Of any value of a cost grid, lethal and unknown too. */
colour relief_cost_colour(uint8_t cost);

/* For one of several things. The first seven stay apart for colour-blind readers; later ones repeat them in shades. */
colour relief_series_colour(size_t index);

#endif
