/* A frame's raw returns, where the mapper put them and with what became of each. They show a wrong mount at a glance.
 * Threads are as in relief/map.h. */
#ifndef RELIEF_RETURNS_H
#define RELIEF_RETURNS_H

#include <relief/map.h>

/* A return's fate is the relief_drop that says why it was dropped, or one of these if it was used. */
enum { RELIEF_FATE_GROUND = RELIEF_DROP_COUNT, RELIEF_FATE_ABOVE_GROUND, RELIEF_FATE_COUNT };

RELIEF_API relief_label relief_fate_label(int fate);

/* A lidar's point, or a small block of a camera's pixels. */
typedef struct relief_return {
    float offset[3]; /* metres from the position of the frame's pose, along the axes of the odometry frame */
    int fate;
} relief_return;

/* Has the next frame traced: up to `capacity` of its returns, spread evenly. This changes nothing in the map, and other
 * frames pay nothing for it. It takes memory the first time. */
RELIEF_API relief_status relief_map_trace_next_frame(relief_map *map, size_t capacity, relief_error *error);

/* Gives the returns of the newest frame, which must have been traced. `returns` has room for that `capacity`.
 * Those without a reading are left out. */
RELIEF_API relief_status relief_map_returns(relief_map *map, relief_return *returns, size_t *count,
                                            relief_error *error);

#endif
