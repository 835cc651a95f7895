/* Recognises columns that seem to hold the sensor's pose or the target's id under a name that is not read. Ignoring
 * such a column would give a wrong track, and guessing could too: a heading may be measured clockwise from north. */
#ifndef RELIEF_FORMATS_TRACK_CSV_LOOK_ALIKES_H
#define RELIEF_FORMATS_TRACK_CSV_LOOK_ALIKES_H

#include <stdbool.h>

typedef enum look_alike { LIKE_NOTHING, LIKE_SENSOR_POSITION, LIKE_SENSOR_YAW, LIKE_TARGET_ID } look_alike;

look_alike relief_look_alike_of(const char *column_name);

#endif
