/* A lidar goes along straight legs among boxes, while its odometry drifts. Its scans are given to a loop closer. */
#ifndef RELIEF_TESTS_LOOPS_BOX_ROUTE_H
#define RELIEF_TESTS_LOOPS_BOX_ROUTE_H

#include <stdlib.h>
#include <time.h>

#include "base/buffer.h"
#include "base/pose.h"
#include "loops/loop_closer.h"
#include "poses/pose_history.h"

#define SCAN_SPACING 1.01 /* metres */
#define LIDAR_RANGE 25.0  /* metres */
#define LIDAR_HEIGHT 1.0  /* metres */

typedef struct solid {
    double low[3], high[3];
} solid;

typedef struct box_route {
    buffer boxes; /* of solid */
    vector slip;  /* metres that the odometry gains in a metre, along the world's axes */
    vector twist; /* radians that it gains in a metre */
    unsigned seed;
    buffer truth;        /* of relief_pose, one a scan; a scan's time is its number */
    buffer odometry;     /* the same, as believed */
    buffer near;         /* of solid: those in range of the newest scan */
    double cast_seconds; /* of the processor, spent on casting rays */
    loop_closer *closer;
} box_route;

static inline size_t scan_count(const box_route *route) { return route->truth.size / sizeof(relief_pose); }
static inline relief_pose *pose_in(const buffer *poses, size_t scan) { return (relief_pose *)poses->data + scan; }

static inline double random_in(box_route *route, double low, double high) {
    return low + (high - low) * rand_r(&route->seed) / RAND_MAX;
}

static inline void append_or_abort(buffer *list, const void *item, size_t bytes) {
    if (relief_buffer_append(list, item, bytes, NULL) != RELIEF_OK) abort();
}

static inline void add_solid(box_route *route, solid box) { append_or_abort(&route->boxes, &box, sizeof box); }

static inline void add_post(box_route *route, double x, double y, double half_width, double height) {
    add_solid(route, (solid){{x - half_width, y - half_width, 0}, {x + half_width, y + half_width, height}});
}

static inline double distance_to_box(const solid *box, const double eye[3], const double inverse_ray[3]) {
    double enter = 0;
    double leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double a = (box->low[axis] - eye[axis]) * inverse_ray[axis];
        double b = (box->high[axis] - eye[axis]) * inverse_ray[axis];
        enter = max_double(enter, min_double(a, b));
        leave = min_double(leave, max_double(a, b));
    }
    return enter > 0 && enter < leave ? enter : INFINITY;
}

static inline void find_near_boxes(box_route *route, const double eye[3]) {
    const solid *boxes = route->boxes.data;
    route->near.size = 0;
    for (size_t i = 0; i < route->boxes.size / sizeof *boxes; i++) {
        double x = clamp_double(eye[0], boxes[i].low[0], boxes[i].high[0]) - eye[0];
        double y = clamp_double(eye[1], boxes[i].low[1], boxes[i].high[1]) - eye[1];
        if (x * x + y * y < LIDAR_RANGE * LIDAR_RANGE) append_or_abort(&route->near, &boxes[i], sizeof *boxes);
    }
}

/* The base is the lidar, and never turns. Most rays are nearly level, so that the points spread far. */
static inline size_t cast_scan(void *context, float (*points)[3], size_t capacity) {
    box_route *route = context;
    clock_t start = clock();
    const double *eye = pose_in(&route->truth, scan_count(route) - 1)->position;
    find_near_boxes(route, eye);
    const solid *boxes = route->near.data;
    size_t count = 0;
    for (size_t i = 0; i < capacity; i++) {
        double azimuth = random_in(route, 0, 2 * PI);
        vector ray = vector_of(cos(azimuth), sin(azimuth), random_in(route, -0.25, 0.25));
        double inverse_ray[3] = {1 / ray.x, 1 / ray.y, 1 / ray.z};
        double range = INFINITY;
        for (size_t k = 0; k < route->near.size / sizeof *boxes; k++)
            range = min_double(range, distance_to_box(&boxes[k], eye, inverse_ray));
        if (range < LIDAR_RANGE) store_floats(scaled(ray, range + random_in(route, -0.02, 0.02)), points[count++]);
    }
    route->cast_seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
    return count;
}

static inline relief_status add_scan_at(box_route *route, vector position, relief_error *failure) {
    size_t scan = scan_count(route);
    relief_pose truth = {(double)scan, {position.x, position.y, position.z}, {0, 0, 0, 1}};
    relief_pose believed = truth;
    if (scan) {
        vector way = minus(position, vector_from(pose_in(&route->truth, scan - 1)->position));
        relief_pose step = {0};
        store_vector(plus(way, scaled(route->slip, length_of(way))), step.position);
        store_rotation(rotation_exp(scaled(route->twist, length_of(way))), step.orientation);
        believed = relief_pose_compose(pose_in(&route->odometry, scan - 1), &step);
        believed.time = truth.time;
    }
    append_or_abort(&route->truth, &truth, sizeof truth);
    append_or_abort(&route->odometry, &believed, sizeof believed);
    placed_scan placed = {.pose = believed, .up = {0, 0, 1}, .get_points = cast_scan, .context = route};
    return relief_loops_add(route->closer, &placed, failure);
}

/* `corners` are on the floor. The closer is finished afterwards. */
static inline relief_status follow_corners(box_route *route, const vector *corners, int count, relief_error *failure) {
    static const double mount[7] = {0, 0, 0, 0, 0, 0, 1};
    TRY(relief_loops_create(mount, RELIEF_SIMD_AUTO, &route->closer, failure));
    for (int i = 0; i + 1 < count; i++) {
        vector leg = minus(corners[i + 1], corners[i]);
        int scans = (int)(length_of(leg) / SCAN_SPACING);
        vector start = plus(corners[i], vector_of(0, 0, LIDAR_HEIGHT));
        for (int k = 0; k < scans; k++)
            TRY(add_scan_at(route, plus(start, scaled(leg, (double)k / scans)), failure));
    }
    return relief_loops_finish(route->closer, false, failure);
}

static inline void free_route(box_route *route) {
    relief_loops_destroy(route->closer);
    relief_buffer_free(&route->boxes);
    relief_buffer_free(&route->near);
    relief_buffer_free(&route->truth);
    relief_buffer_free(&route->odometry);
}

#endif
