/* A route as a chain of places, each with the points that were seen from the next few metres. */
#ifndef RELIEF_LOOPS_PLACES_H
#define RELIEF_LOOPS_PLACES_H

#include "base/buffer.h"
#include "base/rotation.h"
#include "base/scratch.h"

#define PLACE_SPACING 4.0 /* metres; the odometry hardly drifts over so short a way */

enum { MAX_PLACE_POINTS = 8192 }; /* enough to show the surfaces within 30 m */

typedef float place_point[3];

/* A place's frame has its origin at the lidar. Its axes are the odometry frame's, levelled as well as was known then.
 */
typedef struct place {
    relief_pose frame; /* in the odometry frame, with the time of its first scan */
    vector up;         /* against gravity in the odometry frame, as known then */
    double metres;     /* along the route */
    double drift;      /* metres by which the odometry may have erred since the place before */
    size_t point_count;
    uint64_t stored_at; /* bytes into the chain's file */
} place;

/* A struct of all zeros is an empty chain. */
typedef struct place_chain {
    buffer places;
    scratch_file file; /* holds the points, so that a long route needs little memory */
    uint64_t file_bytes;
} place_chain;

static inline size_t place_count(const place_chain *chain) { return chain->places.size / sizeof(place); }
static inline place *place_at(const place_chain *chain, size_t index) { return (place *)chain->places.data + index; }

/* The pose of the place `to` in the frame of the place `from`, by the odometry. */
relief_pose relief_places_step(const place_chain *chain, size_t from, size_t to);

/* Both take as many points as the place counts. */
relief_status relief_places_store(place_chain *chain, size_t index, const place_point *points, relief_error *error);
relief_status relief_places_load(const place_chain *chain, size_t index, place_point *points, relief_error *error);

void relief_places_free(place_chain *chain);

#endif
