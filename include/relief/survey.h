/* The survey keeps the cells that leave a mapper's window, and so covers the whole route.
 * It hands them back when the robot returns. All but the last 32 MB lie in a scratch file that has no name, and so goes
 * with the process. That is in the first of $TMPDIR, /var/tmp, /tmp, $HOME and "." to be on a disk.
 * Only the thread that is using the mapper may use its survey, even to read. */
#ifndef RELIEF_SURVEY_H
#define RELIEF_SURVEY_H

#include <relief/map.h>

typedef struct relief_survey relief_survey;

/* `map` must outlive the survey, and have no other. */
RELIEF_API relief_status relief_survey_create(relief_map *map, relief_survey **survey, relief_error *error);
RELIEF_API void relief_survey_destroy(relief_survey *survey);

/* Takes the cells that the newest frame pushed out of the window, and hands back those that it brought in again.
 * Call it after every frame, before reading the mapper's layers. */
RELIEF_API relief_status relief_survey_drain(relief_survey *survey, relief_error *error);

/* Takes a copy of the window too. Call it before reading; it changes nothing of what is mapped afterwards. */
RELIEF_API relief_status relief_survey_capture(relief_survey *survey, relief_error *error);

/* Cell (column, row) has its lowest corner at (column, row) times the resolution, in the odometry frame. */
typedef struct relief_region {
    int64_t column, row;
    int64_t width, height;
} relief_region;

RELIEF_API double relief_survey_resolution(const relief_survey *survey);

/* A region that holds every known cell; its width is 0 if there is none. */
RELIEF_API relief_region relief_survey_extent(const relief_survey *survey);

enum { RELIEF_REGION_CELLS = 64 };

/* Calls `visit` with regions of RELIEF_REGION_CELLS that together hold everything surveyed, in no particular order. */
RELIEF_API void relief_survey_regions(const relief_survey *survey, void (*visit)(relief_region region, void *context),
                                      void *context);

/* Writes a region of a layer to `values`, laid out like a relief_grid. Heights are in the newest pose's frame.
 * If the scratch file fails, the values are unknown, and every read fails until the next capture. */
RELIEF_API relief_status relief_survey_read(const relief_survey *survey, relief_layer layer, relief_region region,
                                            void *values, relief_error *error);

/* The same for a layer of relief/attributes.h, and the list of the mapper's attributes. */
RELIEF_API relief_status relief_survey_read_attribute(const relief_survey *survey, const char *name,
                                                      relief_region region, void *values, relief_error *error);
RELIEF_API const relief_attribute_config *relief_survey_attributes(const relief_survey *survey);

#endif
