/* An sRGB colour, and mixtures of colours. */
#ifndef RELIEF_VIEW_COLOUR_H
#define RELIEF_VIEW_COLOUR_H

#include "base/portable.h"

typedef struct colour {
    uint8_t red;
    uint8_t green;
    uint8_t blue;
} colour;

static inline uint8_t mix_channel(uint8_t from, uint8_t to, float fraction) {
    return (uint8_t)lrintf((float)from + (float)(to - from) * fraction);
}

/* A fraction of 0 gives `from`, and 1 gives `to`. */
static inline colour mix_colours(colour from, colour to, float fraction) {
    return (colour){mix_channel(from.red, to.red, fraction), mix_channel(from.green, to.green, fraction),
                    mix_channel(from.blue, to.blue, fraction)};
}

#endif
