/* What the report and the live view both tell the page, beside the tiles: the labels, the limits and the route. */
#ifndef RELIEF_VIEW_MAP_FACTS_H
#define RELIEF_VIEW_MAP_FACTS_H

#include <relief/survey.h>

#include "base/buffer.h"
#include "base/json.h"

/* This is MapFacts in page/types.d.ts. It takes ownership of `pyramid`. */
json_t *relief_describe_map(const relief_robot *robot, json_t *pyramid);

#define MIN_ROUTE_SPACING 0.2 /* metres; closer points would add no visible detail */

typedef struct route_point {
    double x;
    double y;
    double elevation; /* NaN where unknown */
} route_point;

typedef struct route_thinning {
    double spacing; /* metres */
    bool has_begun;
    relief_placement last;
} route_thinning;

/* Appends the route's next point to `points`, with the survey's elevation, unless it lies too near the last. */
relief_status relief_thin_route(route_thinning *thinning, const relief_survey *survey, relief_placement at,
                                buffer *points, relief_error *error);

#endif
