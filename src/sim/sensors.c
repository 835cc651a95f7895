/* Renders the frames of the simulated depth cameras and lidars, with their noise. */
#include "base/random.h"
#include "sim/drive.h"

#define CAMERA_RANGE 12.0 /* metres */
#define LIDAR_RANGE 30.0  /* metres */
#define STEREO_SIGMA                                                                                                   \
    0.002                 /* metres at a depth of 1 m; as in a stereo camera, it grows with the square of the depth    \
                           */
#define LIDAR_SIGMA 0.015 /* metres, at any range */

/* The weights of a camera's two kinds of noise. Their squares add up to about 1. */
#define CORRELATED_WEIGHT 0.9
#define WHITE_WEIGHT 0.4

#define GOLDEN_RATIO 0.6180339887 /* Its multiples spread the lidar's elevations evenly. */

enum {
    CORRELATION_PIXELS = 24, /* Stereo matching shares its errors over about this distance. */
    OUTLIER_ODDS = 8192,     /* One return in this many is dust or a reflection. */
    LOWEST_ELEVATION_DEG = -40,
    ELEVATION_SPAN_DEG = 57,
    POINT_FLOATS = 4 /* x, y, z and time */
};

/* In [0, 1). The same key gives the same number. */
static double uniform(uint64_t key) { return (double)(int64_t)(random_mix(key) >> 11) * 0x1p-53; }

/* The sum of three uniform numbers is nearly Gaussian. It is scaled to a variance of 1. */
static double white_noise(uint64_t key) {
    double sum = uniform(random_step(key, 0)) + uniform(random_step(key * 3, 1)) + uniform(random_step(key * 5, 2));
    return 2 * (sum - 1.5);
}

/* Interpolates between random values on a coarse grid. It is scaled to a variance of about 1. */
static double correlated_noise(uint64_t key, int u, int v) {
    double u_fraction = (double)(u % CORRELATION_PIXELS) / CORRELATION_PIXELS;
    double v_fraction = (double)(v % CORRELATION_PIXELS) / CORRELATION_PIXELS;
    double sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++) {
            uint64_t node = (uint64_t)(v / CORRELATION_PIXELS + j) * 4096 + u / CORRELATION_PIXELS + i;
            double value = uniform(random_step(~key, node)) - 0.5;
            sum += value * (i ? u_fraction : 1 - u_fraction) * (j ? v_fraction : 1 - v_fraction);
        }
    return 5 * sum;
}

/* At the usual noise, an outlier lies between 0.4 and 1.3 times the true range. */
static double with_outliers(const sim_drive *drive, uint64_t key, double range) {
    double chance = uniform(key * 7) * OUTLIER_ODDS;
    return chance < drive->noise ? range * (0.4 + 0.9 * chance) : range;
}

typedef struct sensor_pose {
    vector origin;
    rotation orientation;
} sensor_pose;

static sensor_pose true_sensor_pose(const sim_drive *drive, int sensor, double time) {
    relief_pose pose = sim_true_pose(drive, time);
    const double *mount = drive->rig.sensors[sensor].config.mount;
    rotation base = rotation_from(pose.orientation);
    rotation mount_error = small_rotation(vector_of(0, drive->sensors[sensor].pitch_error, 0));
    return (sensor_pose){plus(vector_from(pose.position), rotated(base, vector_from(mount))),
                         composed(base, composed(mount_error, rotation_from(mount + 3)))};
}

static double noisy_depth(const sim_drive *drive, uint64_t key, int u, int v, int pixel, double depth) {
    uint64_t pixel_key = random_step(key, pixel);
    double noise = CORRELATED_WEIGHT * correlated_noise(key, u, v) + WHITE_WEIGHT * white_noise(pixel_key);
    return with_outliers(drive, pixel_key, depth + drive->noise * STEREO_SIGMA * depth * depth * noise);
}

static void render_image(const sim_drive *drive, uint64_t key, uint16_t *pixels, relief_frame *frame) {
    const relief_sensor_config *config = &drive->rig.sensors[frame->sensor].config;
    sensor_pose camera = true_sensor_pose(drive, frame->sensor, frame->pose.time);
    for (int v = 0; v < config->height; v++)
        for (int u = 0; u < config->width; u++) {
            int pixel = v * config->width + u;
            vector ray = vector_of(((float)u - config->intrinsics.cx) / config->intrinsics.fx,
                                   ((float)v - config->intrinsics.cy) / config->intrinsics.fy, 1);
            vector direction = rotated(camera.orientation, ray);
            double depth = sim_cast(&drive->world, frame->pose.time, camera.origin, direction, CAMERA_RANGE);
            double measured = depth < INFINITY ? noisy_depth(drive, key, u, v, pixel, depth) : 0;
            pixels[pixel] = (uint16_t)lrint(measured / config->depth_scale);
        }
    frame->image = (relief_depth_image){.pixels = pixels, .width = config->width, .height = config->height};
}

static double noisy_range(const sim_drive *drive, uint64_t point_key, double range) {
    return with_outliers(drive, point_key, range + drive->noise * LIDAR_SIGMA * white_noise(point_key));
}

/* The angles are in turns. A quarter turn makes sim_wave a cosine. */
static vector lidar_ray(double azimuth, double elevation) {
    double horizontal = sim_wave(elevation + 0.25);
    return vector_of(sim_wave(azimuth + 0.25) * horizontal, sim_wave(azimuth) * horizontal, sim_wave(elevation));
}

/* The lidar sees all round. Its pattern does not repeat from one scan to the next. */
static void render_scan(const sim_drive *drive, uint64_t key, float *points, relief_frame *frame) {
    const sim_sensor *lidar = &drive->sensors[frame->sensor];
    sensor_pose pose = true_sensor_pose(drive, frame->sensor, frame->pose.time);
    for (int i = 0; i < lidar->points; i++) {
        double azimuth = (i + uniform(key)) / lidar->points;
        double phase = i * GOLDEN_RATIO + uniform(~key);
        vector ray = lidar_ray(azimuth, (LOWEST_ELEVATION_DEG + ELEVATION_SPAN_DEG * (phase - floor(phase))) / 360);
        double time_offset = lidar->sweep * azimuth;
        double time = frame->pose.time + time_offset;
        if (lidar->sweep > 0) pose = true_sensor_pose(drive, frame->sensor, time);
        double range = sim_cast(&drive->world, time, pose.origin, rotated(pose.orientation, ray), LIDAR_RANGE);
        vector hit = scaled(ray, range < INFINITY ? noisy_range(drive, random_step(key, i), range) : 0);
        float *point = points + (size_t)i * POINT_FLOATS;
        point[0] = (float)hit.x;
        point[1] = (float)hit.y;
        point[2] = (float)hit.z;
        point[3] = (float)time_offset;
    }
    frame->cloud =
        (relief_cloud){.points = points, .count = (size_t)lidar->points, .point_bytes = sizeof(float[POINT_FLOATS])};
    if (lidar->sweep == 0) return;
    frame->cloud.time.format = RELIEF_TIME_F32;
    frame->cloud.time.offset = 3 * sizeof(float);
    frame->cloud.time.scale = 1;
    frame->cloud.time.other_pose = sim_odometry(drive, frame->pose.time + lidar->sweep);
}

size_t sim_frame_bytes(const sim_drive *drive) {
    size_t largest = 1;
    for (int i = 0; i < drive->rig.sensor_count; i++) {
        const relief_sensor_config *config = &drive->rig.sensors[i].config;
        size_t bytes =
            sizeof(uint16_t) * config->width * config->height + sizeof(float[POINT_FLOATS]) * drive->sensors[i].points;
        if (bytes > largest) largest = bytes;
    }
    return largest;
}

void sim_render_frame(sim_drive *drive, int sensor, double time, void *memory, relief_frame *frame) {
    *frame = (relief_frame){.sensor = sensor, .pose = sim_odometry(drive, time)};
    uint64_t number = drive->frames_made[sensor] * RELIEF_MAX_SENSORS + sensor;
    drive->frames_made[sensor]++;
    uint64_t key = (uint64_t)(uniform(random_step(drive->seed << 40, number)) * 0x1p63);
    if (drive->rig.sensors[sensor].config.type == RELIEF_SENSOR_DEPTH)
        render_image(drive, key, memory, frame);
    else
        render_scan(drive, key, memory, frame);
}

bool sim_next_frame(sim_drive *drive, void *memory, relief_frame *frame) {
    double next_time = INFINITY;
    int next_sensor = 0;
    for (int i = 0; i < drive->rig.sensor_count; i++) {
        /* Real sensors are not synchronised, so each starts a tenth of its period later than the previous one. */
        double time = ((double)drive->frames_made[i] + 0.1 * i) / drive->sensors[i].rate;
        if (time < next_time) {
            next_time = time;
            next_sensor = i;
        }
    }
    if (next_time >= drive->seconds) return false;
    sim_render_frame(drive, next_sensor, next_time, memory, frame);
    return true;
}
