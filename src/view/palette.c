#include "view/palette.h"

#include <relief/map.h>

#include "base/portable.h"

colour relief_height_colour(float share) {
    static const colour stops[] = {{38, 84, 124}, {52, 140, 140}, {130, 180, 110}, {224, 208, 140}, {255, 246, 230}};
    return relief_ramp(stops, LENGTH(stops), share);
}

colour relief_grade_colour(float share) {
    static const colour stops[] = {{255, 253, 240}, {254, 214, 110}, {243, 140, 50}, {200, 55, 45}};
    return relief_ramp(stops, LENGTH(stops), share);
}

colour relief_cost_colour(uint8_t cost) {
    if (cost == RELIEF_COST_LETHAL) return LETHAL;
    if (cost == RELIEF_COST_UNKNOWN) return UNKNOWN;
    return relief_grade_colour((float)cost / RELIEF_COST_MAX_GRADED);
}

colour relief_series_colour(size_t index) {
    /* Okabe and Ito's set, without the yellow that is lost on paper. */
    static const colour hues[] = {{0, 114, 178}, {213, 94, 0},   {0, 158, 115}, {204, 121, 167},
                                  {230, 159, 0}, {86, 180, 233}, {60, 60, 60}};
    size_t shade = index / LENGTH(hues) % 3;
    return relief_blend(hues[index % LENGTH(hues)], shade == 1 ? BLACK : WHITE, shade ? 0.35f : 0);
}
