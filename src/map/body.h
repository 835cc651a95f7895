/* What a sensor has learnt of the robot's own body, and the working memory for that. kernels/body does the learning.
 *
 * The sensor's view is cut into bins that are fixed to the robot. A part of the robot gives the same range in the same
 * bin wherever the robot goes. Each time that the base has moved on by BODY_CHECK_STEP, a "check" compares the ranges.
 */
#ifndef RELIEF_MAP_BODY_H
#define RELIEF_MAP_BODY_H

#include <relief/map.h>

#include "base/rotation.h"

enum {
    BODY_SIDE = 64, /* Rows and columns of bins. */
    BODY_BINS = BODY_SIDE * BODY_SIDE,
    BODY_SECTORS = 16, /* Groups of bins. Each is masked by its own box, so that the gaps between parts stay open. */
    BODY_POSES = 32,   /* Checks whose poses are kept. */
    BODY_SLICES = 8,   /* Steps of BODY_TOLERANCE behind the nearest return in a bin, for parts that are seen end on. */
    BOX_FACES = 6
};

/* ---- What lasts, and is saved ---- */

typedef struct body_bin {
    uint8_t range;  /* In 255ths of BODY_REACH, or 0 for nothing that near. */
    uint8_t age;    /* Checks in a row that found the same range again, or RECOGNISED. */
    uint8_t misses; /* Once it is recognised, frames in a row that did not. */
    uint8_t slices; /* A bit for each slice behind `range` that has had a return at all of those checks. */
} body_bin;

enum { RECOGNISED = UINT8_MAX };

typedef struct body_pose {
    double position[3]; /* Metres, in the odometry frame. */
    double attitude[4];
} body_pose;

/* A box that threads can grow together. Its faces are -x, -y, -z, x, y and z of the base, and each holds how far out
 * from the sensor it lies. All are 0 in an empty box. */
typedef struct shared_box {
    uint32_t faces[BOX_FACES];
} shared_box;

typedef struct body_state {
    body_bin bins[BODY_BINS];
    shared_box boxes[BODY_SECTORS];  /* Around the bins that are recognised. */
    shared_box erased[BODY_SECTORS]; /* The largest boxes whose trail has been taken off the map. */
    body_pose poses[BODY_POSES];     /* The base at the latest checks, newest first. */
    uint32_t pose_count;
} body_state;

/* ---- What lasts for one frame ---- */

/* Where the base was, in the window. */
typedef struct trail_pose {
    float origin[3];  /* Metres from the window's corner, and a raw height. */
    float axes[3][3]; /* The base's x, y and z axes. */
} trail_pose;

/* Only plan_body_frame changes this. */
typedef struct body_plan {
    bool is_check;
    bool is_circling;    /* The latest turn has been a steady one. */
    int needed_age;      /* The fewest of the latest checks that span enough of a turn. */
    float track[3];      /* The direction of travel in the sensor's frame, or zeros. */
    float to_base[3][3]; /* The base's axes in the sensor's frame. */
    int box_count;
    relief_box boxes[BODY_SECTORS];
    relief_box bounds; /* Around all the boxes. */
    int trail_count;   /* 0 unless there is a trail to erase. */
    float trail_reach; /* Metres from the base that the boxes reach. */
    trail_pose trail[BODY_POSES + 1];
} body_plan;

typedef struct body_scratch {
    body_plan plan;
    uint32_t deepest;           /* The bits of how far the frame's lowest return lies under the sensor, in metres. */
    uint32_t pixels[BODY_BINS]; /* The nearest return in each bin. A frame leaves them zeroed. */
    uint64_t slices[BODY_BINS / 8]; /* For each bin, a byte of the slices that have a return. The same holds. */
} body_scratch;

/* ---- Boxes ---- */

/* A face holds millimetres, plus an offset that keeps it positive. */
#define FACE_UNIT 0.001f
#define FACE_OFFSET 16.0f

PORTABLE uint32_t face_at(float metres) { return (uint32_t)((metres + FACE_OFFSET) / FACE_UNIT) + 1; }

/* The box in the base frame, for a sensor at `position`. It must not be empty. */
PORTABLE relief_box box_in_base(const shared_box *shared, vector position) {
    relief_box box;
    for (int k = 0; k < 3; k++) {
        float origin = (float)dot(position, unit_axis(k));
        box.min[k] = origin - ((float)shared->faces[k] * FACE_UNIT - FACE_OFFSET);
        box.max[k] = origin + ((float)shared->faces[k + 3] * FACE_UNIT - FACE_OFFSET);
    }
    return box;
}

/* Grows `box` to hold `other`. Returns whether it had to. */
PORTABLE bool grow_box(shared_box *box, const shared_box *other) {
    bool grew = false;
    for (int k = 0; k < BOX_FACES; k++) {
        grew |= other->faces[k] > box->faces[k];
        box->faces[k] = max_uint32(box->faces[k], other->faces[k]);
    }
    return grew;
}

#endif
