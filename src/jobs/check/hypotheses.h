/* A hypothesis is one way to read the poses and a sensor's settings: as they are given, or with a usual mistake undone.
 */
#ifndef RELIEF_JOBS_CHECK_HYPOTHESES_H
#define RELIEF_JOBS_CHECK_HYPOTHESES_H

#include <relief/rig.h>

#include "jobs/check/affine.h"

typedef enum hypothesis_kind {
    AS_GIVEN,
    WRONG_WORLD_AXES, /* these alone leave frames in agreement with each other */
    WRONG_POSES,
    WRONG_MOUNT,
    WRONG_DEPTH_SCALE,
    WRONG_INTRINSICS,
} hypothesis_kind;

/* The steps that undo a mistake in the poses, in the order in which they are taken. */
typedef struct pose_correction {
    int quaternion_shift; /* places by which the four numbers move to the left */
    bool inverts_pose, inverts_orientation;
    double unit;       /* metres in one unit of a position; 0 means 1 */
    vector world_turn; /* a rotation vector, from the given world to one whose z is up */
    bool turns_base;   /* the base has the same odd axes as the world */
} pose_correction;

typedef struct hypothesis {
    hypothesis_kind kind;
    pose_correction poses;
    affine sensor_to_base; /* for the points as the given settings make them */
    double depth_scale;    /* metres a unit */
    char advice[160];      /* the cause and the cure */
} hypothesis;

enum { MAX_HYPOTHESES = 32 };

/* The first is AS_GIVEN. Those about the poses follow, and are the same for every sensor. */
typedef struct hypothesis_list {
    int count;
    hypothesis items[MAX_HYPOTHESES];
} hypothesis_list;

void relief_list_hypotheses(const relief_sensor_config *sensor, const relief_frame *frame, hypothesis_list *list);

/* Gives the base's pose in the world, as the hypothesis reads it. */
affine relief_hypothesis_base(const hypothesis *reading, const relief_pose *pose);

static inline affine sensor_to_world(const hypothesis *reading, const relief_pose *pose) {
    return affine_composed(relief_hypothesis_base(reading, pose), reading->sensor_to_base);
}

static inline bool blames_poses(const hypothesis *reading) {
    return reading->kind == WRONG_WORLD_AXES || reading->kind == WRONG_POSES;
}

#endif
