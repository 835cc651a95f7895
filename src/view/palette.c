#include "view/palette.h"

#include <relief/map.h>

#define SHADE_STRENGTH 0.35f /* the fraction of black or white in a repeated hue; the hue stays recognisable */

/* Interpolates between evenly spaced colours. */
static colour interpolate(const colour *stops, int count, float fraction) {
    float position = clamp_float(fraction, 0, 1) * (float)(count - 1);
    int stop = min_int((int)position, count - 2);
    return mix_colours(stops[stop], stops[stop + 1], position - (float)stop);
}

colour relief_height_colour(float fraction) {
    static const colour stops[] = {{38, 84, 124}, {52, 140, 140}, {130, 180, 110}, {224, 208, 140}, {255, 246, 230}};
    return interpolate(stops, LENGTH(stops), fraction);
}

colour relief_grade_colour(float fraction) {
    static const colour stops[] = {{255, 253, 240}, {254, 214, 110}, {243, 140, 50}, {200, 55, 45}};
    return interpolate(stops, LENGTH(stops), fraction);
}

colour relief_cost_colour(uint8_t cost) {
    if (cost == RELIEF_COST_LETHAL) return LETHAL;
    if (cost == RELIEF_COST_UNKNOWN) return UNKNOWN;
    return relief_grade_colour((float)cost / RELIEF_COST_MAX_GRADED);
}

colour relief_series_colour(size_t index) {
    /* This is Okabe and Ito's set, without its yellow, which is hard to see on white. */
    static const colour hues[SERIES_HUES] = {{0, 114, 178}, {213, 94, 0},   {0, 158, 115}, {204, 121, 167},
                                             {230, 159, 0}, {86, 180, 233}, {60, 60, 60}};
    colour hue = hues[index % SERIES_HUES];
    size_t shade = index / SERIES_HUES % SERIES_SHADES;
    if (shade == 0) return hue;
    return mix_colours(hue, shade == 1 ? BLACK : WHITE, SHADE_STRENGTH);
}
