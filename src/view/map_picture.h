/* The picture in a map folder: shaded elevation beside cost, with the route, legends and a scale bar. */
#ifndef RELIEF_VIEW_MAP_PICTURE_H
#define RELIEF_VIEW_MAP_PICTURE_H

#include <relief/survey.h>

#include "view/canvas.h"

/* The survey must not be empty. After success, call relief_canvas_free. */
relief_status relief_draw_map(const relief_survey *survey, const relief_placement *route, size_t route_length,
                              canvas *picture, relief_error *error);

#endif
