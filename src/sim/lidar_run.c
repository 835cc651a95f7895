/* Builds scenes of boxes, moves a base through them, and casts its lidar's rays. */
#include "sim/lidar_run.h"

#include "base/random.h"
#include "base/rotation.h"

#define RANGE_NOISE 0.015f
#define GYROSCOPE_NOISE 0.002    /* rad/s in each sample */
#define ACCELEROMETER_NOISE 0.02 /* m/s^2 */
#define GRAVITY 9.80665
#define STRIDE_RATE 13 /* rad/s */

enum { POSES_A_SWEEP = 200 };

void sim_run_add_box(sim_lidar_run *run, double x0, double x1, double y0, double y1, double z0, double z1) {
    if (run->box_count == SIM_RUN_BOXES) return;
    run->boxes[run->box_count++] = (relief_box){{(float)x0, (float)y0, (float)z0}, {(float)x1, (float)y1, (float)z1}};
}

sim_lidar_run sim_open_field(uint64_t seed) {
    sim_lidar_run run = {.seed = seed,
                         .speed = 1.5,
                         .start_seconds = 1,
                         .rays = 5000,
                         .low = -20 * DEGREE,
                         .high = 20 * DEGREE,
                         .width = 2 * PI,
                         .range = 50,
                         .is_swept = true,
                         .lidar_mount = {0.2, 0, 0.8, 0, 0, 0.6, 0.8},
                         .imu_mount = {-0.3, 0.1, 0.4, 0.8, 0.6, 0, 0}};
    sim_run_add_box(&run, -5000, 5000, -5000, 5000, -1, 0);
    return run;
}

sim_lidar_run sim_lidar_yard(uint64_t seed) {
    enum { RADIUS = 8, THINGS = 24 };
    sim_lidar_run run = sim_open_field(seed);
    run.curvature = 1.0 / RADIUS;
    uint64_t key = random_key(seed, 0);
    for (uint32_t i = 0; i < THINGS; i++) {
        float bearing = random_uniform(key, 4 * i);
        float out = i % 6 ? random_within(key, 4 * i + 1, 13, 22) : random_within(key, 4 * i + 1, 0, 3);
        double half = i % 2 ? 0.15 : random_within(key, 4 * i + 2, 0.5f, 2);
        double x = out * cosine_of_turns(bearing);
        double y = RADIUS + out * sine_of_turns(bearing);
        sim_run_add_box(&run, x - half, x + half, y - half, y + half, 0, random_within(key, 4 * i + 3, 2, 7));
    }
    return run;
}

sim_lidar_run sim_corridor(uint64_t seed) {
    sim_lidar_run run = sim_open_field(seed);
    sim_run_add_box(&run, -5000, 5000, -2, -1.4, 0, 3);
    sim_run_add_box(&run, -5000, 5000, 1.6, 2, 0, 3);
    sim_run_add_box(&run, -5000, 5000, -2, 2, 2.6, 3);
    return run;
}

relief_odometry_config sim_odometry_config(const sim_lidar_run *run) {
    relief_odometry_config config = relief_odometry_default_config();
    memcpy(config.lidar.mount, run->lidar_mount, sizeof run->lidar_mount);
    memcpy(config.imu.mount, run->imu_mount, sizeof run->imu_mount);
    return config;
}

/* By the Taylor series, in double precision, since the IMU differentiates the path twice. */
static double sine(double angle) {
    double x = wrapped_angle(angle);
    double sum = 1;
    for (int n = 26; n > 0; n -= 2)
        sum = 1 - sum * x * x / (n * (n + 1));
    return x * sum;
}

static double cosine(double angle) { return sine(angle + PI / 2); }

static rotation about(int axis, double angle) {
    return normalised(scaled(unit_axis(axis), sine(angle / 2)), cosine(angle / 2));
}

relief_pose sim_run_pose(const sim_lidar_run *run, double time) {
    double pace = 1; /* as a share of the full speed */
    double metres = run->speed * (time - run->start_seconds / 2);
    if (run->start_seconds > 0 && time < run->start_seconds) {
        double s = max_double(time / run->start_seconds, 0);
        pace = s * s * (3 - 2 * s);
        metres = run->speed * run->start_seconds * s * s * s * (1 - s / 2);
    }
    double bend = run->curvature * metres;
    vector along = run->curvature == 0 ? vector_of(metres, 0, 0)
                                       : scaled(vector_of(sine(bend), 1 - cosine(bend), 0), 1 / run->curvature);
    double trot = run->trot * pace;
    along.z = trot * 0.02 * sine(2 * STRIDE_RATE * time);
    rotation sway = composed(about(1, run->lean + trot * 3 * DEGREE * sine(STRIDE_RATE * time)),
                             about(0, trot * 2 * DEGREE * sine(STRIDE_RATE * time + 1)));
    relief_pose pose = {.time = time};
    store_vector(rotated(about(2, run->heading), along), pose.position);
    store_rotation(composed(about(2, run->heading + bend + run->spin * metres), sway), pose.orientation);
    return pose;
}

static vector sensor_at(const sim_lidar_run *run, const double mount[7], double time, rotation *turn) {
    relief_pose base = sim_run_pose(run, time);
    *turn = composed(rotation_from(base.orientation), rotation_from(mount + 3));
    return plus(vector_from(base.position), rotated(rotation_from(base.orientation), vector_from(mount)));
}

static uint64_t key_at(const sim_lidar_run *run, double time, int stream) {
    return random_key(random_key(run->seed, stream), (uint64_t)(int64_t)(time * 1e6));
}

relief_imu_sample sim_run_imu(const sim_lidar_run *run, double time) {
    const double step = 0.001;
    rotation turns[3];
    vector places[3];
    for (int i = 0; i < 3; i++)
        places[i] = sensor_at(run, run->imu_mount, time + (i - 1) * step, &turns[i]);
    rotation turned = composed(inverse_of(turns[0]), turns[2]);
    vector force = scaled(minus(plus(places[0], places[2]), scaled(places[1], 2)), 1 / (step * step));
    relief_imu_sample sample = {.time = time};
    store_vector(scaled(turned.axis, 1 / (turned.w * step)), sample.angular_velocity);
    store_vector(rotated(inverse_of(turns[1]), plus(force, vector_of(0, 0, GRAVITY))), sample.acceleration);
    for (uint32_t axis = 0; axis < 3; axis++) {
        gaussian_pair noise = random_gaussians(key_at(run, time, 1), axis);
        sample.angular_velocity[axis] += run->gyroscope_bias[axis] + GYROSCOPE_NOISE * noise.first;
        sample.acceleration[axis] += run->accelerometer_bias[axis] + ACCELEROMETER_NOISE * noise.second;
    }
    return sample;
}

static float nearest_hit(const sim_lidar_run *run, vector origin, vector ray) {
    float from[3];
    float slowness[3];
    store_floats(origin, from);
    store_floats(ray, slowness);
    for (int axis = 0; axis < 3; axis++)
        slowness[axis] = 1 / (slowness[axis] == 0 ? 1e-20f : slowness[axis]);
    float nearest = INFINITY;
    for (const relief_box *box = run->boxes; box < run->boxes + run->box_count; box++) {
        float enter = 0;
        float leave = nearest;
        for (int axis = 0; axis < 3; axis++) {
            float low = (box->min[axis] - from[axis]) * slowness[axis];
            float high = (box->max[axis] - from[axis]) * slowness[axis];
            enter = max_float(enter, min_float(low, high));
            leave = min_float(leave, max_float(low, high));
        }
        if (enter < leave) nearest = enter;
    }
    return nearest;
}

relief_cloud sim_run_scan(const sim_lidar_run *run, double stamp, float (*points)[4]) {
    relief_cloud cloud = {.points = points, .point_bytes = sizeof *points};
    cloud.time.format = run->is_swept ? RELIEF_TIME_F32 : RELIEF_TIME_NONE;
    cloud.time.offset = 3 * sizeof(float);
    cloud.time.scale = 1;
    uint64_t pattern_key = key_at(run, stamp, 2);
    uint64_t noise_key = key_at(run, stamp, 3);
    for (int part = 0; part < POSES_A_SWEEP; part++) {
        double delay = run->is_swept ? run->first_time + SIM_SWEEP_SECONDS * part / POSES_A_SWEEP : 0;
        rotation turn;
        vector origin = sensor_at(run, run->lidar_mount, stamp + delay, &turn);
        for (int i = run->rays * part / POSES_A_SWEEP; i < run->rays * (part + 1) / POSES_A_SWEEP; i++) {
            double share = run->beams ? (double)(i % run->beams) / (run->beams - 1) : random_uniform(pattern_key, i);
            float up = (float)((run->low + share * (run->high - run->low)) / (2 * PI));
            float around = (float)(((double)i / run->rays - 0.5) * run->width / (2 * PI));
            vector ray = vector_of(cosine_of_turns(up) * cosine_of_turns(around),
                                   cosine_of_turns(up) * sine_of_turns(around), sine_of_turns(up));
            float range = nearest_hit(run, origin, rotated(turn, ray));
            if (range > run->range) continue;
            store_floats(scaled(ray, range + RANGE_NOISE * random_gaussians(noise_key, i).first), points[cloud.count]);
            points[cloud.count++][3] = (float)delay;
        }
    }
    return cloud;
}
