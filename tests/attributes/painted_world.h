/* A simulated robot in a world whose every place has a known class, number and colour. */
#ifndef RELIEF_TESTS_ATTRIBUTES_PAINTED_WORLD_H
#define RELIEF_TESTS_ATTRIBUTES_PAINTED_WORLD_H

#include <relief/attributes.h>

#include "support.h"

enum { TERRAIN, WARMTH, TINT };                                    /* the attributes */
enum { UNLABELLED, ROAD = 40, MUD = 33, WATER = 31, THING = 259 }; /* the classes */
enum { MUD_COST = 180, SCAN_POINTS = 20000, PICTURE_WIDTH = 320, PICTURE_HEIGHT = 200 };

static const area POND = {3, 1, 5, 2.4};
static const area MIRE = {3, -2.4, 5, -1};

static inline bool is_in(area a, double x, double y) { return x >= a.x0 && x < a.x1 && y >= a.y0 && y < a.y1; }

static inline int class_of_ground(double x, double y) {
    if (is_in(POND, x, y)) return WATER;
    return is_in(MIRE, x, y) ? MUD : ROAD;
}

static inline int class_of_place(const sim_world *world, vector at) {
    return at.z > sim_ground(world, at.x, at.y) + 0.01 ? THING : class_of_ground(at.x, at.y);
}

static inline float warmth_at(double x, double y) { return (float)(20 + x - 2 * y); }

static inline relief_attribute_config three_attributes(void) {
    return (relief_attribute_config){
        .count = 3,
        .list = {{.name = "terrain", .type = RELIEF_ATTRIBUTE_CLASS},
                 {.name = "warmth"},
                 {.name = "tint", .type = RELIEF_ATTRIBUTE_COLOUR}},
        .class_count = 3,
        .classes = {{.id = WATER, .cost = RELIEF_COST_LETHAL},
                    {.id = MUD, .cost = MUD_COST},
                    {.id = UNLABELLED, .is_ignored = true}},
    };
}

typedef struct painted_robot {
    sim_drive drive;
    relief_rig rig; /* the drive's, and a camera for pictures */
    relief_map *map;
    relief_survey *survey;
    relief_frame frame;
    double time;
    float points[SCAN_POINTS][4];
    uint16_t classes[SCAN_POINTS];
    double warmths[SCAN_POINTS];
    uint8_t tints[SCAN_POINTS][3];
    uint16_t pixels[PICTURE_HEIGHT][PICTURE_WIDTH];
} painted_robot;

enum { SCANNER, PAINTER }; /* its sensors */

/* The caller may change the rig before start_robot. The camera sits at the base's origin, a metre up. */
static inline painted_robot *new_robot(sim_world world) {
    painted_robot *robot = calloc(1, sizeof *robot);
    assert_non_null(robot);
    robot->drive = sim_default_drive();
    robot->drive.world = world;
    robot->drive.noise = 0;
    robot->drive.rig.config.map.size = 12.8;
    robot->drive.rig.config.attributes = three_attributes();
    sim_add_lidar(&robot->drive, SCAN_POINTS);
    sim_drive with_camera = robot->drive;
    sim_add_camera(&with_camera, PICTURE_WIDTH, PICTURE_HEIGHT, 0);
    robot->rig = with_camera.rig;
    relief_sensor_config *camera = &robot->rig.sensors[PAINTER].config;
    camera->type = RELIEF_SENSOR_IMAGE;
    camera->mount[0] = 0;
    camera->max_range = 15;
    return robot;
}

static inline painted_robot *start_robot(painted_robot *robot) {
    assert_ok(relief_map_create_for_rig(&robot->rig, &robot->map, &error));
    assert_ok(relief_survey_create(robot->map, &robot->survey, &error));
    return robot;
}

static inline void free_robot(painted_robot *robot) {
    relief_survey_destroy(robot->survey);
    relief_map_destroy(robot->map);
    free(robot);
}

static inline relief_pose pose_on_ground(const painted_robot *robot, double x, double y) {
    return (relief_pose){robot->time, {x, y, sim_ground(&robot->drive.world, x, y)}, {0, 0, 0, 1}};
}

/* Renders a scan with all three fields, and does not map it. */
static inline void render_scan(painted_robot *robot, double x, double y) {
    robot->time += 0.1;
    relief_pose pose = pose_on_ground(robot, x, y);
    robot->drive.steered = &pose;
    robot->drive.seed++;
    robot->drive.frames_made[SCANNER]++;
    sim_render_frame(&robot->drive, SCANNER, robot->time, robot->points, &robot->frame);
    robot->drive.steered = NULL;
    relief_cloud *cloud = &robot->frame.cloud;
    vector origin = plus(vector_from(pose.position), vector_from(robot->rig.sensors[SCANNER].config.mount));
    for (size_t i = 0; i < cloud->count; i++) {
        const float *point = (const float *)((const char *)cloud->points + i * cloud->point_bytes);
        vector at = plus(origin, vector_of(point[0], point[1], point[2]));
        robot->classes[i] = (uint16_t)class_of_place(&robot->drive.world, at);
        robot->warmths[i] = warmth_at(at.x, at.y);
        memcpy(robot->tints[i], (uint8_t[]){7, 100, (uint8_t)robot->classes[i]}, 3);
    }
    cloud->fields[TERRAIN] = (relief_field){.values = robot->classes, .format = RELIEF_FORMAT_U16};
    cloud->fields[WARMTH] = (relief_field){.values = robot->warmths, .format = RELIEF_FORMAT_F64};
    cloud->fields[TINT] = (relief_field){.values = robot->tints, .format = RELIEF_FORMAT_BGR8};
}

static inline void map_scan(painted_robot *robot) {
    assert_ok(relief_map_add_frame(robot->map, &robot->frame, &error));
    assert_ok(relief_survey_drain(robot->survey, &error));
}

typedef enum scan_kind { LABELLED, PLAIN, BLIND } scan_kind;

/* Scans every 0.2 m along y = `y`. A plain scan has no fields, and a blind one no points. */
static inline void scan_along(painted_robot *robot, double from, double to, double y, scan_kind kind) {
    long steps = lround(fabs(to - from) / 0.2);
    for (long i = 0; i <= steps; i++) {
        double x = from + (double)i * copysign(0.2, to - from);
        if (kind == BLIND) {
            robot->time += 0.1;
            robot->frame = (relief_frame){.pose = pose_on_ground(robot, x, y)};
        } else {
            render_scan(robot, x, y);
        }
        if (kind == PLAIN) memset(robot->frame.cloud.fields, 0, sizeof robot->frame.cloud.fields);
        map_scan(robot);
    }
}

/* Renders the classes as the camera sees them from the newest pose, which must not be turned. */
static inline relief_picture render_picture(painted_robot *robot) {
    const relief_sensor_config *camera = &robot->rig.sensors[PAINTER].config;
    vector origin = plus(vector_from(robot->frame.pose.position), vector_from(camera->mount));
    for (int row = 0; row < PICTURE_HEIGHT; row++) {
        for (int column = 0; column < PICTURE_WIDTH; column++) {
            double seen_x = ((double)column - camera->intrinsics.cx) / camera->intrinsics.fx;
            double seen_y = ((double)row - camera->intrinsics.cy) / camera->intrinsics.fy;
            /* Radial distortion is undone by iteration. */
            double scale = 1;
            for (int i = 0; i < 12 && camera->distortion[0] != 0; i++)
                scale = 1 / (1 + camera->distortion[0] * (seen_x * seen_x + seen_y * seen_y) * scale * scale);
            vector ray = rotated(rotation_from(camera->mount + 3), vector_of(seen_x * scale, seen_y * scale, 1));
            double depth = sim_cast(&robot->drive.world, robot->time, origin, ray, 30);
            bool is_sky = isinf(depth);
            robot->pixels[row][column] =
                (uint16_t)(is_sky ? UNLABELLED : class_of_place(&robot->drive.world, plus(origin, scaled(ray, depth))));
        }
    }
    return (relief_picture){
        .pixels = robot->pixels, .width = PICTURE_WIDTH, .height = PICTURE_HEIGHT, .format = RELIEF_FORMAT_U16};
}

static inline size_t index_in(relief_grid grid, double x, double y) {
    assert_non_null(grid.values);
    double column = (x - grid.origin[0]) / grid.resolution;
    double row = (y - grid.origin[1]) / grid.resolution;
    assert_between(column, 0, grid.width - 0.01);
    assert_between(row, 0, grid.height - 0.01);
    return (size_t)row * grid.width + (size_t)column;
}

static inline float attribute_at(relief_map *map, const char *name, double x, double y) {
    relief_grid grid = relief_map_attribute(map, name);
    return ((const float *)grid.values)[index_in(grid, x, y)];
}

static inline int byte_at(relief_map *map, relief_layer layer, double x, double y) {
    relief_grid grid = relief_map_layer(map, layer);
    return ((const uint8_t *)grid.values)[index_in(grid, x, y)];
}

/* Runs what follows for the centre (x, y) of each cell of an area whose edges are whole cells of 0.1 m. */
#define FOR_CELLS(a)                                                                                                   \
    for (long row = lround((a).y0 * 10); row < lround((a).y1 * 10); row++)                                             \
        for (long column = lround((a).x0 * 10), once = 1; column < lround((a).x1 * 10); column++, once = 1)            \
            for (double x = 0.1 * (double)column + 0.05, y = 0.1 * (double)row + 0.05; once; once = 0)

/* The share of an area's cells that have a class. */
static inline double share_of_class(relief_map *map, area a, int id) {
    int cells = 0;
    int matching = 0;
    FOR_CELLS(a) {
        cells++;
        matching += attribute_at(map, "terrain", x, y) == (float)id;
    }
    return (double)matching / cells;
}

static inline double share_of_byte(relief_map *map, relief_layer layer, area a, int value) {
    int cells = 0;
    int matching = 0;
    FOR_CELLS(a) {
        cells++;
        matching += byte_at(map, layer, x, y) == value;
    }
    return (double)matching / cells;
}

#endif
