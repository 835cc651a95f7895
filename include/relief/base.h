/* What every part of Relief shares: errors, poses and tables of settings.
 * Units are metres, seconds and radians unless a name says otherwise. x is forward, y left and z up. */
#ifndef RELIEF_BASE_H
#define RELIEF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RELIEF_VERSION "0.1.0"

#ifdef __cplusplus
#define RELIEF_API extern "C" __attribute__((visibility("default")))
#else
#define RELIEF_API __attribute__((visibility("default")))
#endif

typedef enum relief_status {
    RELIEF_OK,
    RELIEF_BAD_INPUT,    /* an argument, a setting or a file is wrong */
    RELIEF_NO_MEMORY,    /* an allocation failed */
    RELIEF_UNAVAILABLE,  /* this machine or build lacks what was asked for, or the GPU failed */
    RELIEF_WRITE_FAILED, /* output could not be written */
    RELIEF_NO_RESULT     /* the input was sound, but the job cannot be done with it */
} relief_status;

/* Filled in by a call that fails. Every call accepts NULL in its place. */
typedef struct relief_error {
    char message[1024];
} relief_error;

/* The robot's base in the odometry frame, whose z axis points against gravity. */
typedef struct relief_pose {
    double time;           /* seconds, from any epoch */
    double position[3];    /* metres; UTM coordinates lose nothing */
    double orientation[4]; /* a unit quaternion: x, y, z, w */
} relief_pose;

/* The pose at `time`, moving and turning at a constant rate from `before` to `after`. */
RELIEF_API relief_pose relief_pose_interpolate(const relief_pose *before, const relief_pose *after, double time);

/* Interpolates in poses sorted by time. False if `time` lies outside them: a pose is never extrapolated. */
RELIEF_API bool relief_pose_at(const relief_pose *poses, size_t count, double time, relief_pose *pose);

typedef enum relief_backend { RELIEF_BACKEND_CPU, RELIEF_BACKEND_CUDA } relief_backend;

/* Every choice gives the same bytes; only the speed differs. */
typedef enum relief_simd {
    RELIEF_SIMD_AUTO, /* the widest that the processor has */
    RELIEF_SIMD_SSE2,
    RELIEF_SIMD_AVX2,
    RELIEF_SIMD_AVX512,
    RELIEF_SIMD_NEON
} relief_simd;

typedef enum relief_setting_type {
    RELIEF_SETTING_FLOAT,
    RELIEF_SETTING_DOUBLE,
    RELIEF_SETTING_INT,
    RELIEF_SETTING_CHOICE /* an enum, whose values are named by `choices` */
} relief_setting_type;

/* One field of a configuration struct. A table of them ends with a NULL name. */
typedef struct relief_setting {
    const char *name; /* as written in rig.yaml, with dots between levels */
    size_t offset;
    relief_setting_type type;
    int count; /* how many numbers it holds */
    double low, high;
    const char *unit, *help;
    const char *const *choices; /* ends with NULL */
} relief_setting;

RELIEF_API double relief_setting_get(const relief_setting *setting, const void *config, int index);

/* Stores one of the setting's numbers, if it lies within the setting's limits. */
RELIEF_API relief_status relief_setting_set(const relief_setting *setting, void *config, int index, double value,
                                            relief_error *error);

#endif
