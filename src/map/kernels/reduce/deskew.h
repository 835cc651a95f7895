/* Moves each of a lidar's points to where the lidar would have seen it from its pose at the frame's stamp. */
#ifndef RELIEF_KERNELS_REDUCE_DESKEW_H
#define RELIEF_KERNELS_REDUCE_DESKEW_H

#include "map/kernels/align/path.h"
#include "map/kernels/median.h"
#include "map/kernels/reduce/returns.h"

PORTABLE float float_at(const uint8_t *bytes) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

PORTABLE float seconds_of_point(const frame_input *input, const uint8_t *point) {
    double value;
    if (input->time_format == RELIEF_TIME_F64) {
        memcpy(&value, point + input->time_offset, sizeof value);
    } else {
        uint32_t word;
        memcpy(&word, point + input->time_offset, sizeof word);
        value = input->time_format == RELIEF_TIME_U32 ? (double)word : (double)float_from_bits(word);
    }
    return (float)(value * input->time_scale + input->time_shift);
}

KERNEL void read_times(const frame_input *input, const uint8_t *points, int count, float *seconds) {
    /* The commonest layout is spelt out, so that it is read a vector at a time. */
    bool is_seconds = input->time_format == RELIEF_TIME_F32 && input->time_scale == 1 && input->time_shift == 0;
    if (is_seconds && input->stride == 16 && input->time_offset == 12) {
        VECTORISED for (int i = 0; i < count; i++) { seconds[i] = float_at(points + 16 * (size_t)i + 12); }
        return;
    }
    for (int i = 0; i < count; i++)
        seconds[i] = seconds_of_point(input, points + (size_t)i * input->stride);
}

/* The lidar's motion at each point's time. A span's points mostly lie in one or two segments of the path, so going
 * through those is faster than looking each point up. */
KERNEL void interpolate_path(const sensor_path *path, const float *seconds, int count, float earliest, float latest,
                             float motion[PATH_COMPONENTS][RETURN_SPAN]) {
    int first = segment_at(path, earliest);
    int last = segment_at(path, latest);
    for (int segment = first; segment <= last; segment++) {
        path_knot start = path->knots[segment];
        float rates[PATH_COMPONENTS];
        UNROLLED for (int k = 0; k < PATH_COMPONENTS; k++) { rates[k] = rate_in_segment(path->knots + segment, k); }
        VECTORISED for (int i = 0; i < count; i++) {
            float since = seconds[i] - start.seconds;
            UNROLLED for (int k = 0; k < PATH_COMPONENTS; k++) {
                float value = start.motion[k] + since * rates[k];
                motion[k][i] = segment == first ? value : blend(since >= 0, value, motion[k][i]);
            }
        }
    }
}

KERNEL void move_points(const float motion[PATH_COMPONENTS][RETURN_SPAN], return_span *span, int count) {
    VECTORISED for (int i = 0; i < count; i++) {
        float x = span->x[i];
        float y = span->y[i];
        float z = span->z[i];
        /* A Gibbs vector g turns p into p + 2 (g x p + g x (g x p)) / (1 + g . g). */
        float gx = motion[PATH_TURN][i];
        float gy = motion[PATH_TURN + 1][i];
        float gz = motion[PATH_TURN + 2][i];
        float cx = gy * z - gz * y;
        float cy = gz * x - gx * z;
        float cz = gx * y - gy * x;
        float factor = 2 / (1 + gx * gx + gy * gy + gz * gz);
        span->x[i] = x + factor * (cx + gy * cz - gz * cy) + motion[PATH_SHIFT][i];
        span->y[i] = y + factor * (cy + gz * cx - gx * cz) + motion[PATH_SHIFT + 1][i];
        span->z[i] = z + factor * (cz + gx * cy - gy * cx) + motion[PATH_SHIFT + 2][i];
    }
}

KERNEL void deskew(const map_data *d, const uint8_t *points, return_span *span, int count) {
    const frame_input *input = &d->frame.input;
    float seconds[RETURN_SPAN];
    read_times(input, points, count, seconds);

    /* The least and greatest times are found as integers, since compilers do not vectorise that for floats. */
    float time_offset = d->scratch.placement->time_offset;
    int least = INT32_MAX;
    int greatest = INT32_MIN;
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_sound = fabsf(seconds[i]) <= MAX_SWEEP_SECONDS;
        span->status[i] = is_sound ? span->status[i] : (int)RELIEF_DROP_INVALID;
        float since_stamp = blend(is_sound, seconds[i], 0);
        least = min_int(least, sortable((int)float_bits(since_stamp)));
        greatest = max_int(greatest, sortable((int)float_bits(since_stamp)));
        seconds[i] = since_stamp + time_offset;
    }
    float earliest = float_from_bits((uint32_t)sortable(least));
    float latest = float_from_bits((uint32_t)sortable(greatest));
    shared_max(d, &d->scratch.statistics->seconds_before_stamp, float_bits(max_float(-earliest, 0)));
    shared_max(d, &d->scratch.statistics->seconds_after_stamp, float_bits(max_float(latest, 0)));

    float motion[PATH_COMPONENTS][RETURN_SPAN];
    interpolate_path(&input->path, seconds, count, earliest + time_offset, latest + time_offset, motion);
    move_points(motion, span, count);
}

#endif
