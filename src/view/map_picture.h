#ifndef RELIEF_VIEW_MAP_PICTURE_H
#define RELIEF_VIEW_MAP_PICTURE_H

#include <relief/survey.h>

#include "view/canvas.h"

/* Shaded relief beside cost, north up, with the route, legends and a scale. The survey must not be empty. */
relief_status relief_draw_map(const relief_survey *survey, const relief_placement *route, size_t route_length,
                              canvas *picture, relief_error *error);

#endif
