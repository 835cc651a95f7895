/* The C side of calls.py, which loads it. Its objects have the settings of those there, and get the same input. */
#include <relief/relief.h>
#include <string.h>

#include "../bench.h"

#define EXPORT __attribute__((visibility("default")))

enum { LIDAR, CAMERA };

static relief_map *map;
static relief_odometry *odometry;
static relief_planner *planner;
static relief_navigator *navigator;
static relief_footholds *finder;
static relief_tracker *tracker;
static relief_track_batch *batch;
static relief_fleet *fleet;
static relief_track_config track_config;

static relief_pose pose_at(double time) { return (relief_pose){.time = time, .orientation = {0, 0, 0, 1}}; }

static relief_cloud cloud_of(const float *points, size_t count) {
    return (relief_cloud){.points = points, .count = count, .point_bytes = 3 * sizeof(float)};
}

static void create_fleet(const double (*starts)[2], size_t count) {
    relief_fleet_robot *robots = allocate(count, sizeof *robots);
    for (size_t i = 0; i < count; i++) {
        robots[i] = relief_fleet_default_robot();
        for (int axis = 0; axis < 2; axis++) {
            robots[i].start[axis] = starts[i][axis];
            robots[i].goal[axis] = -starts[i][axis];
        }
    }
    relief_fleet_config config = relief_fleet_default_config();
    check(relief_fleet_create(&config, &(relief_fleet_scene){.robots = robots, .robot_count = count}, &fleet, &error));
    free(robots);
}

EXPORT void create(const char *rig_file, const double (*starts)[2], size_t robots, size_t tracks) {
    static relief_rig rig;
    relief_recording_options options = {.config_file = rig_file};
    check(relief_read_rig(&options, &rig, &(relief_robot_description){0}, &error));
    check(relief_map_create_for_rig(&rig, &map, &error));

    relief_odometry_config odometry_config;
    check(relief_read_odometry_config(&options, &odometry_config, &error));
    check(relief_odometry_create(&odometry_config, &odometry, &error));

    relief_plan_setup setup = {relief_plan_default_config(), relief_terrain_default_options()};
    check(relief_read_plan_setup(NULL, &options, &setup, &error));
    check(relief_planner_create(&setup.config, &planner, &error));

    relief_footholds_config footholds_config = relief_footholds_default_config();
    check(relief_footholds_create(&footholds_config, &finder, &error));

    track_config = relief_track_default_config();
    track_config.sigma_range = 0.1;
    track_config.sigma_bearing = 0.002;
    check(relief_tracker_create(&track_config, &tracker, &error));
    relief_track_config ekf = track_config;
    ekf.model = RELIEF_TRACK_EKF;
    check(relief_track_batch_create(&ekf, tracks, &batch, &error));
    create_fleet(starts, robots);
}

EXPORT void create_navigator(const char *rig_file, double goal_x) {
    relief_navigator_config config = relief_navigator_default_config();
    check(relief_read_navigator_config(&(relief_recording_options){.config_file = rig_file}, &config, &error));
    config.planning = RELIEF_PLANNING_IN_LINE;
    check(relief_navigator_create(&config, map, NULL, &navigator, &error));
    check(relief_navigator_set_goals(navigator, &(relief_placement){goal_x, 0, 0}, 1, &error));
}

EXPORT void destroy(void) {
    relief_navigator_destroy(navigator);
    navigator = NULL;
    relief_map_destroy(map);
    relief_odometry_destroy(odometry);
    relief_planner_destroy(planner);
    relief_footholds_destroy(finder);
    relief_tracker_destroy(tracker);
    relief_track_batch_destroy(batch);
    relief_fleet_destroy(fleet);
}

EXPORT void add_cloud(double time, const float *points, size_t count) {
    relief_frame frame = {.sensor = LIDAR, .pose = pose_at(time), .cloud = cloud_of(points, count)};
    check(relief_map_add_cloud(map, LIDAR, &frame.cloud, &frame.pose, &error));
    if (!navigator) return;
    check(relief_navigator_add_frame(navigator, &frame, &error));
    check(relief_navigator_add_odometry(navigator, &frame.pose, &error));
}

EXPORT void add_depth(double time, const uint16_t *pixels, size_t width, size_t height) {
    relief_pose pose = pose_at(time);
    relief_depth_image image = {.pixels = pixels, .width = (int)width, .height = (int)height};
    check(relief_map_add_depth(map, CAMERA, &image, &pose, &error));
}

/* Python's array outlives the next frame, so this side copies the layer too. */
EXPORT void copy_slope(float *copy) {
    relief_grid slope = relief_map_layer(map, RELIEF_LAYER_SLOPE);
    memcpy(copy, slope.values, sizeof *copy * slope.width * slope.height);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the query writes to the heights.
EXPORT void heights_at(const double *xy, size_t count, double *heights) {
    check(relief_map_surfaces_at(map, &(relief_surface_query){xy, count, heights, NULL}, &error));
}

EXPORT void add_scan(double time, const float *points, size_t count) {
    relief_cloud cloud = cloud_of(points, count);
    check(relief_odometry_add_scan(odometry, &cloud, time, &(relief_odometry_result){0}, &error));
}

EXPORT void plan(double goal_x) {
    relief_terrain terrain = {relief_map_layer(map, RELIEF_LAYER_COST),
                              relief_map_layer(map, RELIEF_LAYER_NORMAL_X).values,
                              relief_map_layer(map, RELIEF_LAYER_NORMAL_Y).values};
    relief_plan_request request = {.start = {0, 0, 0}, .goal = {goal_x, 0, 0}};
    check(relief_plan(planner, &terrain, &request, &(relief_path){0}, &error));
}

EXPORT void command(double time) { check(relief_navigate(navigator, time, &(relief_navigation){0}, &error)); }

EXPORT void find_footholds(void) { check(relief_footholds_find(finder, map, &(relief_foothold_set){0}, &error)); }

EXPORT void scan_heights(size_t calls) {
    relief_height_scan_config config = relief_height_scan_default_config(RELIEF_SCAN_ISAAC_LAB);
    relief_pose pose = pose_at(0);
    float values[17 * 11];
    uint8_t known[17 * 11];
    for (size_t i = 0; i < calls; i++) {
        relief_grid elevation = relief_map_layer(map, RELIEF_LAYER_ELEVATION);
        check(relief_height_scan(&config, &elevation, &pose, values, known, &error));
    }
}

EXPORT void add_readings(const relief_reading *readings, size_t calls) {
    relief_estimate estimate;
    for (size_t i = 0; i < calls; i++)
        check(relief_tracker_add(tracker, &readings[i], &estimate, &error));
}

EXPORT void track(const relief_reading *readings, size_t count, relief_estimate *estimates) {
    check(relief_track_filter(&track_config, readings, count, estimates, &error));
}

EXPORT void add_sweep(double time, const double *ranges, const double *bearings) {
    check(relief_track_batch_add(batch, &(relief_sweep){.time = time, .ranges = ranges, .bearings = bearings}, &error));
}

EXPORT void step_fleet(void) { check(relief_fleet_step(fleet, &error)); }
