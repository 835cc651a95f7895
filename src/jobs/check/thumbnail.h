/* A thumbnail is a small summary of one frame: a coarse range image, and a few points with their normals. */
#ifndef RELIEF_JOBS_CHECK_THUMBNAIL_H
#define RELIEF_JOBS_CHECK_THUMBNAIL_H

#include <relief/rig.h>

#include "base/rotation.h"

enum {
    /* The image covers all directions, in cells of 2 to 5 degrees. So a lidar of 16 beams leaves no row empty. */
    THUMBNAIL_COLUMNS = 128,
    THUMBNAIL_ROWS = 48,
    MAX_SAMPLED_RETURNS = 5000, /* of one frame; a few for each cell that a usual sensor covers */
    MAX_PROBES = 512,           /* a wall that fills a twentieth of the view still gets some tens of them */
};

/* A point that is looked up in other thumbnails, in the sensor's frame. */
typedef struct probe {
    vector point;
    vector normal; /* faces the sensor, and has any length; zero if the point has too few neighbours */
} probe;

/* The ranges in a cell and the eight around it, in metres. Both are 0 unless returns lie on every side of the cell. */
typedef struct range_span {
    float min, max;
} range_span;

typedef struct thumbnail {
    relief_pose pose;
    bool is_optical; /* the sensor looks along z with y down; otherwise its z is up */
    int return_count, probe_count;
    float returns[MAX_SAMPLED_RETURNS][3];
    probe probes[MAX_PROBES];
    float ranges[THUMBNAIL_ROWS][THUMBNAIL_COLUMNS];    /* of one return in each cell; 0 for an empty cell */
    int16_t indices[THUMBNAIL_ROWS][THUMBNAIL_COLUMNS]; /* of that return */
    range_span spans[THUMBNAIL_ROWS][THUMBNAIL_COLUMNS];
} thumbnail;

/* The frame must be in host memory. */
void relief_thumbnail_make(const relief_frame *frame, const relief_sensor_config *sensor, thumbnail *made);

typedef enum probe_result {
    PROBE_UNSEEN,      /* the frame has no returns around that direction */
    PROBE_ON_SURFACE,  /* the frame saw something there */
    PROBE_HIDDEN,      /* it saw something nearer */
    PROBE_SEEN_THROUGH /* it saw something further, so the place was empty */
} probe_result;

static inline bool is_misfit(probe_result result) { return result == PROBE_HIDDEN || result == PROBE_SEEN_THROUGH; }

/* Says what the frame saw at a point of its sensor's frame. */
probe_result relief_thumbnail_probe(const thumbnail *frame, vector point);

/* A stricter test than PROBE_ON_SURFACE: whether the return in the probe's direction lies on the probe's plane. */
bool relief_thumbnail_has_plane(const thumbnail *frame, probe plane);

/* The direction in the sensor's frame that is up when the sensor is held in the usual way. */
static inline vector thumbnail_up(const thumbnail *frame) {
    return frame->is_optical ? vector_of(0, -1, 0) : vector_of(0, 0, 1);
}

#endif
