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
    float along = clamp_float(share, 0, 1) * (float)(count - 1);
    int stop = min_int((int)along, count - 2);
    return relief_blend(stops[stop], stops[stop + 1], along - (float)stop);
}

relief_status relief_canvas_create(canvas *c, int width, int height, colour background, relief_error *error) {
    *c = (canvas){malloc(sizeof(colour) * width * height), width, height, {0, 0, width, height}};
    if (!c->pixels) return OUT_OF_MEMORY(error);
    relief_canvas_fill(c, 0, 0, width, height, background);
    return RELIEF_OK;
}

void relief_canvas_fill(canvas *c, int x, int y, int width, int height, colour fill) {
    for (int row = max_int(y, c->clip.top); row < min_int(y + height, c->clip.bottom); row++)
        for (int column = max_int(x, c->clip.left); column < min_int(x + width, c->clip.right); column++)
            c->pixels[row * c->width + column] = fill;
}

/* The pixels that may be drawn, within `reach` of the rectangle between two corners. */
static pixel_box pixels_near(const canvas *c, spot a, spot b, float reach) {
    float left = (float)c->clip.left, top = (float)c->clip.top, right = (float)c->clip.right,
          bottom = (float)c->clip.bottom;
    return (pixel_box){(int)clamp_float(min_float(a.x, b.x) - reach, left, right),
                       (int)clamp_float(min_float(a.y, b.y) - reach, top, bottom),
                       (int)clamp_float(max_float(a.x, b.x) + reach + 1, left, right),
                       (int)clamp_float(max_float(a.y, b.y) + reach + 1, top, bottom)};
}

static void tint(canvas *c, int column, int row, colour ink, float cover) {
    colour *pixel = &c->pixels[row * c->width + column];
    if (cover > 0) *pixel = relief_blend(*pixel, ink, cover);
}

void relief_canvas_line(canvas *c, spot from, spot to, float thickness, colour ink) {
    float reach = 0.5f * thickness + 0.5f, dx = to.x - from.x, dy = to.y - from.y, length2 = dx * dx + dy * dy + 1e-9f;
    pixel_box box = pixels_near(c, from, to, reach);
    for (int row = box.top; row < box.bottom; row++) {
        float y = (float)row + 0.5f - from.y;
        pixel_box span = box;
        if (fabsf(dy) > 1) { /* a long slanting line touches little of its box */
            spot above = {from.x + dx * clamp_float((y - reach) / dy, 0, 1), 0};
            spot below = {from.x + dx * clamp_float((y + reach) / dy, 0, 1), 0};
            span = pixels_near(c, above, below, reach);
        }
        for (int column = span.left; column < span.right; column++) {
            float x = (float)column + 0.5f - from.x, along = clamp_float((x * dx + y * dy) / length2, 0, 1);
            tint(c, column, row, ink, min_float(reach - sqrtf(squared(x - along * dx) + squared(y - along * dy)), 1));
        }
    }
}

void relief_canvas_ring(canvas *c, spot centre, float inner, float outer, colour ink, float opacity) {
    pixel_box box = pixels_near(c, centre, centre, outer + 0.5f);
    for (int row = box.top; row < box.bottom; row++)
        for (int column = box.left; column < box.right; column++) {
            float distance = sqrtf(squared((float)column + 0.5f - centre.x) + squared((float)row + 0.5f - centre.y));
            float hole = inner > 0 ? clamp_float(inner + 0.5f - distance, 0, 1) : 0;
            tint(c, column, row, ink, opacity * (clamp_float(outer + 0.5f - distance, 0, 1) - hole));
        }
}

double relief_round_length(double most) {
    double power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}
