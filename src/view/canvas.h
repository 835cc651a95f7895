/* A picture in memory, with smooth lines and lettering. Pixel (0, 0) is at the top left. */
#ifndef RELIEF_VIEW_CANVAS_H
#define RELIEF_VIEW_CANVAS_H

#include "base/error.h"

typedef struct colour {
    uint8_t red, green, blue;
} colour;

typedef struct pixel_box {
    int left, top, right, bottom; /* the last two lie just outside it */
} pixel_box;

typedef struct canvas {
    colour *pixels; /* the owner frees them */
    int width, height;
    pixel_box clip; /* nothing is drawn outside it; at first it is the whole canvas */
} canvas;

typedef struct spot {
    float x, y;
} spot;

colour relief_blend(colour from, colour to, float share);

/* The colour `share` of the way along evenly spaced stops. */
colour relief_ramp(const colour *stops, int count, float share);

relief_status relief_canvas_create(canvas *c, int width, int height, colour background, relief_error *error);
void relief_canvas_fill(canvas *c, int x, int y, int width, int height, colour fill);
void relief_canvas_line(canvas *c, spot from, spot to, float thickness, colour ink);

/* Fills what lies between two radii: a disc, if the inner one is 0. `opacity` runs from 0 to 1. */
void relief_canvas_ring(canvas *c, spot centre, float inner, float outer, colour ink, float opacity);

/* The longest of 1, 2 and 5 times a power of ten that is at most `most`: for scales and ticks. */
double relief_round_length(double most);

enum { LETTER_WIDTH = 10 };

/* ASCII letters, digits and common signs; anything else shows as '?'. `start` lies on the baseline. */
void relief_canvas_text(canvas *c, spot start, colour ink, const char *text);

#endif
