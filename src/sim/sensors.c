/* What the simulated cameras and lidars record. */
#include "base/random.h"
#include "sim/drive.h"

enum { RIPPLE_PIXELS = 24, STRAY_ODDS = 8192, POINT_FLOATS = 4 };
#define CAMERA_REACH 12.0
#define LIDAR_REACH 30.0

/* From 0 up to 1; the same for the same key. */
static double uniform(uint64_t key) { return (double)(int64_t)(random_mix(key) >> 11) * 0x1p-53; }

/* Nearly normal, with a variance of 1. */
static double bell(uint64_t key) {
    return 2 *
           (uniform(random_step(key, 0)) + uniform(random_step(key * 3, 1)) + uniform(random_step(key * 5, 2)) - 1.5);
}

/* Stereo noise is shared between neighbouring pixels. */
static double ripple(uint64_t key, int u, int v) {
    double across = (double)(u % RIPPLE_PIXELS) / RIPPLE_PIXELS, down = (double)(v % RIPPLE_PIXELS) / RIPPLE_PIXELS,
           sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++) {
            double knot =
                uniform(random_step(~key, (uint64_t)(v / RIPPLE_PIXELS + j) * 4096 + u / RIPPLE_PIXELS + i)) - 0.5;
            sum += knot * (i ? across : 1 - across) * (j ? down : 1 - down);
        }
    return 5 * sum;
}

static double with_strays(const sim_drive *drive, uint64_t key, double range) {
    double chance = uniform(key * 7) * STRAY_ODDS;
    return chance < drive->noise ? range * (0.4 + 0.9 * chance) : range;
}

typedef struct viewpoint {
    vector origin;
    rotation facing;
} viewpoint;

static viewpoint viewpoint_at(const sim_drive *drive, int sensor, double time) {
    relief_pose pose = sim_true_pose(drive, time);
    const double *mount = drive->rig.sensors[sensor].config.mount;
    rotation base = rotation_from(pose.orientation),
             sag = small_rotation(vector_of(0, drive->sensors[sensor].pitch_error, 0));
    return (viewpoint){plus(vector_from(pose.position), rotated(base, vector_from(mount))),
                       composed(base, composed(sag, rotation_from(mount + 3)))};
}

static void render_image(const sim_drive *drive, uint64_t key, uint16_t *pixels, relief_frame *frame) {
    const relief_sensor_config *c = &drive->rig.sensors[frame->sensor].config;
    viewpoint eye = viewpoint_at(drive, frame->sensor, frame->pose.time);
    for (int v = 0, i = 0; v < c->height; v++)
        for (int u = 0; u < c->width; u++, i++) {
            vector ray = vector_of(((float)u - c->intrinsics.cx) / c->intrinsics.fx,
                                   ((float)v - c->intrinsics.cy) / c->intrinsics.fy, 1);
            double z = sim_cast(&drive->world, frame->pose.time, eye.origin, rotated(eye.facing, ray), CAMERA_REACH);
            if (z < INFINITY)
                z += drive->noise * 0.002 * z * z * (0.9 * ripple(key, u, v) + 0.4 * bell(random_step(key, i)));
            pixels[i] = z < INFINITY ? (uint16_t)lrint(with_strays(drive, random_step(key, i), z) / c->depth_scale) : 0;
        }
    frame->image = (relief_depth_image){.pixels = pixels, .width = c->width, .height = c->height};
}

/* All round, from 40 degrees down to 17 up, and never the same rays twice. */
static void render_scan(const sim_drive *drive, uint64_t key, float *points, relief_frame *frame) {
    const sim_sensor *lidar = &drive->sensors[frame->sensor];
    viewpoint eye = viewpoint_at(drive, frame->sensor, frame->pose.time);
    for (int i = 0; i < lidar->points; i++) {
        double share = (i + uniform(key)) / lidar->points, after = lidar->sweep * share;
        double spiral = i * 0.6180339887 + uniform(~key), lift = (-40 + 57 * (spiral - floor(spiral))) / 360;
        vector ray = vector_of(sim_wave(share + 0.25) * sim_wave(lift + 0.25), sim_wave(share) * sim_wave(lift + 0.25),
                               sim_wave(lift));
        if (lidar->sweep > 0) eye = viewpoint_at(drive, frame->sensor, frame->pose.time + after);
        double range =
            sim_cast(&drive->world, frame->pose.time + after, eye.origin, rotated(eye.facing, ray), LIDAR_REACH);
        vector hit =
            scaled(ray, range < INFINITY ? with_strays(drive, random_step(key, i),
                                                       range + drive->noise * 0.015 * bell(random_step(key, i)))
                                         : 0);
        float *point = points + (size_t)i * POINT_FLOATS;
        point[0] = (float)hit.x, point[1] = (float)hit.y, point[2] = (float)hit.z, point[3] = (float)after;
    }
    frame->cloud =
        (relief_cloud){.points = points, .count = (size_t)lidar->points, .point_bytes = sizeof(float[POINT_FLOATS])};
    if (lidar->sweep == 0) return;
    frame->cloud.time.format = RELIEF_TIME_F32, frame->cloud.time.offset = 3 * sizeof(float),
    frame->cloud.time.scale = 1;
    frame->cloud.time.other_pose = sim_odometry(drive, frame->pose.time + lidar->sweep);
}

size_t sim_frame_bytes(const sim_drive *drive) {
    size_t most = 1;
    for (int i = 0; i < drive->rig.sensor_count; i++) {
        const relief_sensor_config *c = &drive->rig.sensors[i].config;
        size_t bytes = sizeof(uint16_t) * c->width * c->height + sizeof(float[POINT_FLOATS]) * drive->sensors[i].points;
        if (bytes > most) most = bytes;
    }
    return most;
}

void sim_render_frame(sim_drive *drive, int sensor, double time, void *memory, relief_frame *frame) {
    *frame = (relief_frame){.sensor = sensor, .pose = sim_odometry(drive, time)};
    uint64_t number = drive->frames_made[sensor]++ * RELIEF_MAX_SENSORS + sensor;
    uint64_t key = (uint64_t)(uniform(random_step(drive->seed << 40, number)) * 0x1p63);
    if (drive->rig.sensors[sensor].config.type == RELIEF_SENSOR_DEPTH)
        render_image(drive, key, memory, frame);
    else
        render_scan(drive, key, memory, frame);
}

bool sim_next_frame(sim_drive *drive, void *memory, relief_frame *frame) {
    double soonest = INFINITY;
    int sensor = 0;
    for (int i = 0; i < drive->rig.sensor_count; i++) {
        double time = ((double)drive->frames_made[i] + 0.1 * i) / drive->sensors[i].rate;
        if (time < soonest) soonest = time, sensor = i;
    }
    if (soonest >= drive->seconds) return false;
    sim_render_frame(drive, sensor, soonest, memory, frame);
    return true;
}
