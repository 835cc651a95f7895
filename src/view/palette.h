/* The colours that all pictures and reports share. */
#ifndef RELIEF_VIEW_PALETTE_H
#define RELIEF_VIEW_PALETTE_H

#include "view/colour.h"

static const colour PAPER = {250, 250, 248};     /* the background */
static const colour INK = {40, 44, 52};          /* text and outlines */
static const colour FAINT_INK = {140, 146, 156}; /* less important marks */
static const colour BLACK = {0, 0, 0};
static const colour WHITE = {255, 255, 255};
static const colour UNKNOWN = {196, 200, 206};
static const colour LETHAL = {70, 10, 70};
static const colour ROUTE = {0, 100, 230};

/* Two colour maps, for fractions from 0 to 1. Their lightness changes steadily, so they can be read in grey too. */
colour relief_height_colour(float fraction);
colour relief_grade_colour(float fraction);

/* The colour of any value in a cost grid, including lethal and unknown. */
colour relief_cost_colour(uint8_t cost);

/* Colour-blind readers can tell the first seven apart. Later indices repeat them darker, and then lighter. */
enum { SERIES_HUES = 7, SERIES_SHADES = 3 };
colour relief_series_colour(size_t index);

#endif
