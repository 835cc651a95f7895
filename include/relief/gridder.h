/* Fills a survey from a cloud that has no viewpoint, such as an airborne scan, in memory that does not grow with it.
 * Points may come in any order, which changes no byte. It runs on the CPU, in the thread that is using the survey. */
#ifndef RELIEF_GRIDDER_H
#define RELIEF_GRIDDER_H

#include <relief/survey.h>

typedef struct relief_gridder relief_gridder;

typedef enum relief_point_kind {
    RELIEF_POINT_UNSORTED, /* the gridder decides whether it is ground */
    RELIEF_POINT_GROUND,
    RELIEF_POINT_THING, /* it is not ground */
    RELIEF_POINT_NOISE
} relief_point_kind;

typedef struct relief_point {
    double position[3]; /* metres, with z up */
    relief_point_kind kind;
} relief_point;

/* False for NaN, for (0, 0, 0), and for what lies over 10^9 m along or 100 km up or down. */
RELIEF_API bool relief_point_is_valid(const relief_point *point);

/* The cells and limits are those of the survey's mapper, which must have had no frame. */
RELIEF_API relief_status relief_gridder_create(relief_survey *survey, relief_gridder **gridder, relief_error *error);
RELIEF_API void relief_gridder_destroy(relief_gridder *gridder);
RELIEF_API relief_status relief_gridder_add(relief_gridder *gridder, const relief_point *points, size_t count,
                                            relief_error *error);

/* Works out every layer and puts it in the survey. Call it once. `dropped` counts the points left out, by cause. */
RELIEF_API relief_status relief_gridder_finish(relief_gridder *gridder, uint64_t dropped[RELIEF_DROP_COUNT],
                                               relief_error *error);

/* Gives a gridded survey its attributes. Pass the same points again, with their fields, in calls of up to
 * RELIEF_MAX_POINTS. Each call counts like a frame, so the order of the points matters only between calls. */
RELIEF_API relief_status relief_survey_add_fields(relief_survey *survey, const relief_point *points, size_t count,
                                                  const relief_field fields[RELIEF_MAX_ATTRIBUTES],
                                                  relief_error *error);

#endif
