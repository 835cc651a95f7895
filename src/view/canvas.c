#include "view/canvas.h"

#include <stdlib.h>

#include "base/portable.h"

static uint8_t mixed(uint8_t from, uint8_t to, float share) {
    return (uint8_t)lrintf((float)from + (float)(to - from) * share);
}

colour relief_blend(colour from, colour to, float share) {
    return (colour){mixed(from.red, to.red, share), mixed(from.green, to.green, share),
                    mixed(from.blue, to.blue, share)};
}

colour relief_ramp(const colour *stops, int count, float share) {
    float along = clamped(share, 0, 1) * (float)(count - 1);
    int stop = min_int((int)along, count - 2);
    return relief_blend(stops[stop], stops[stop + 1], along - (float)stop);
}

relief_status relief_canvas_create(canvas *c, int width, int height, colour background, relief_error *error) {
    *c = (canvas){malloc(sizeof(colour) * width * height), width, height};
    if (!c->pixels) return OUT_OF_MEMORY(error);
    relief_canvas_fill(c, 0, 0, width, height, background);
    return RELIEF_OK;
}

void relief_canvas_fill(canvas *c, int x, int y, int width, int height, colour fill) {
    for (int row = max_int(y, 0); row < min_int(y + height, c->height); row++)
        for (int column = max_int(x, 0); column < min_int(x + width, c->width); column++)
            c->pixels[row * c->width + column] = fill;
}

void relief_canvas_line(canvas *c, spot from, spot to, float thickness, colour ink) {
    float reach = 0.5f * thickness + 0.5f, dx = to.x - from.x, dy = to.y - from.y, length2 = dx * dx + dy * dy + 1e-9f;
    int left = (int)clamped(lesser(from.x, to.x) - reach, 0, (float)c->width),
        right = (int)clamped(greater(from.x, to.x) + reach + 1, 0, (float)c->width);
    int top = (int)clamped(lesser(from.y, to.y) - reach, 0, (float)c->height),
        bottom = (int)clamped(greater(from.y, to.y) + reach + 1, 0, (float)c->height);
    for (int row = top; row < bottom; row++)
        for (int column = left; column < right; column++) {
            float x = (float)column + 0.5f - from.x, y = (float)row + 0.5f - from.y,
                  along = clamped((x * dx + y * dy) / length2, 0, 1);
            float cover = lesser(reach - sqrtf(squared(x - along * dx) + squared(y - along * dy)), 1);
            colour *pixel = &c->pixels[row * c->width + column];
            if (cover > 0) *pixel = relief_blend(*pixel, ink, cover);
        }
}
