/* The mapper's and the sensors' settings: their defaults, limits and help. */
#include <relief/attributes.h>

#include "base/pool.h"
#include "base/setting.h"
#include "map/mapper.h"

/* A cell's column must fit its bits, and the robot's tile needs a neighbour on each side. */
enum { MAX_WINDOW_CELLS = 1 << CELL_BITS, MIN_WINDOW_CELLS = 3 * TILE };

relief_map_config relief_map_default_config(void) {
    return (relief_map_config){
        .robot = {.height = 1.5f, .max_step = 0.2f, .max_slope_deg = 25, .max_roughness = 0.1f, .base_height = NAN},
        .map = {.resolution = 0.1, .size = 20, .max_jump = 1},
        .inflation = {.inscribed = 0.4f, .radius = 1},
        .compute = {.threads = 1},
    };
}

relief_sensor_config relief_sensor_default_config(relief_sensor_type type) {
    bool is_camera = type == RELIEF_SENSOR_DEPTH;
    float max_range_without_depth = type == RELIEF_SENSOR_IMAGE ? 15 : 100;
    return (relief_sensor_config){
        .type = type,
        .mount = {0, 0, 0, 0, 0, 0, 1},
        .mount_sigma_deg = 2,
        .min_range = 0.3f,
        .max_range = is_camera ? 5.5f : max_range_without_depth,
        .noise = {.constant = is_camera ? 0.001f : 0.02f, .quadratic = is_camera ? 0.002f : 0, .angular_deg = 0.02f},
        .intrinsics = {NAN, NAN, NAN, NAN},
        .depth_scale = 0.001f,
    };
}

#define CONFIG relief_map_config
static const relief_setting map_settings[] = {
    NUMBER(robot.height, FLOAT, 0.1, 10, "m", "whatever hangs lower than this is lethal"),
    NUMBER(robot.max_step, FLOAT, 0.02, 2, "m", "a step this high is lethal"),
    NUMBER(robot.max_slope_deg, FLOAT, 1, 70, "degrees", "a slope this steep is lethal"),
    NUMBER(robot.max_roughness, FLOAT, 0.005, 2, "m", "this much scatter about the local plane is lethal"),
    NUMBER(robot.max_grass, FLOAT, 0, MAX_GROWTH_HEIGHT, "m", "soft growth up to this height is drivable"),
    NUMBER(robot.max_stair_deg, FLOAT, 0, 60, "degrees",
           "regular stairs up to this steep are drivable, if their risers are under max_step"),
    NUMBERS(robot.footprint, FLOAT, 2, 0, 20, "m", "length and width, centred on the base"),
    NUMBER(robot.base_height, FLOAT, -10, 10, "m",
           "from the ground up to the base; with the footprint, gives the ground under the robot"),
    NUMBER(map.resolution, DOUBLE, 0.02, 10, "m", "the side of a cell"),
    NUMBER(map.size, DOUBLE, 1, 4096, "m", "the side of the window that slides with the robot"),
    NUMBER(map.max_jump, FLOAT, 0.01, 20, "m", "a pose that jumps further drops the window"),
    CHOICE(map.corrections, RELIEF_CORRECTIONS_NONE,
           "none uses poses, mounts and stamps exactly as given, for odometry that is better than the map",
           NAMES("all", "none")),
    NUMBER(inflation.inscribed, FLOAT, 0, 50, "m", "the robot's centre must stay this far from lethal cells"),
    NUMBER(inflation.radius, FLOAT, 0, 50, "m", "the inflated cost fades out at this distance"),
    BACKEND_SETTING("where frames are mapped"),
    SIMD_SETTING,
    NUMBER(compute.threads, INT, 1, POOL_MAX_THREADS, "", "CPU threads"),
    {0},
};
#undef CONFIG

#define CONFIG relief_sensor_config
static const relief_setting sensor_settings[] = {
    CHOICE(type, RELIEF_SENSOR_IMAGE, "the kind of sensor; an image paints a layer, by default out to 15 m",
           NAMES("depth", "lidar", "image")),
    NUMBERS(mount, DOUBLE, 7, -100, 100, "", "x, y, z, qx, qy, qz, qw in the base frame; a camera looks along its z"),
    NUMBER(mount_sigma_deg, FLOAT, 0, 10, "degrees", "how far off the mount's pitch and roll may be; 0 trusts them"),
    NUMBER(min_range, FLOAT, 0, 1000, "m", "nearer returns are dropped"),
    NUMBER(max_range, FLOAT, 0.1, 1000, "m", "further returns only clear what they pass"),
    NUMBER(noise.constant, FLOAT, 0, 1, "m", "range noise at any range"),
    NUMBER(noise.quadratic, FLOAT, 0, 1, "m per square m", "range noise that grows with the square of the range"),
    NUMBER(noise.angular_deg, FLOAT, 0, 5, "degrees", "noise in the direction of a ray"),
    NUMBER(width, INT, 0, 4096, "pixels", "of a camera's image; a recording supplies it"),
    NUMBER(height, INT, 0, 4096, "pixels", "likewise"),
    NUMBER(intrinsics.fx, FLOAT, 0, 100000, "pixels", "a camera's focal length along rows"),
    NUMBER(intrinsics.fy, FLOAT, 0, 100000, "pixels", "and along columns"),
    NUMBER(intrinsics.cx, FLOAT, -10000, 10000, "pixels", "the principal point's column"),
    NUMBER(intrinsics.cy, FLOAT, -10000, 10000, "pixels", "and its row"),
    NUMBERS(distortion, FLOAT, 5, -100, 100, "", "Brown-Conrady k1, k2, p1, p2, k3"),
    NUMBER(depth_scale, FLOAT, 0.00001, 0.1, "m", "one unit of a 16-bit image"),
    CHOICE(reducer, RELIEF_REDUCER_CENTROID, "how a camera's pixels become one sample a voxel",
           NAMES("mean", "centroid")),
    {0},
};
#undef CONFIG

const relief_setting *relief_map_settings(void) { return map_settings; }
const relief_setting *relief_sensor_settings(void) { return sensor_settings; }

static relief_status check_body(const relief_robot *robot, relief_error *error) {
    if (robot->body_count < 0 || robot->body_count > RELIEF_MAX_BODY_BOXES)
        return REFUSE(error, "robot.body has %d boxes, but may have at most %d", robot->body_count,
                      RELIEF_MAX_BODY_BOXES);
    for (int i = 0; i < robot->body_count; i++) {
        const relief_box *box = &robot->body[i];
        for (int axis = 0; axis < 3; axis++)
            if (!(box->min[axis] < box->max[axis]))
                return REFUSE(error, "box %d of robot.body has a min that is not below its max in %c", i + 1,
                              "xyz"[axis]);
    }
    return RELIEF_OK;
}

relief_status relief_map_check_config(const relief_map_config *config, relief_error *error) {
    relief_map_config defaults = relief_map_default_config();
    TRY(relief_check_limits(map_settings, config, &defaults, error));
    double cells = config->map.size / config->map.resolution;
    double reach = config->inflation.radius / config->map.resolution;
    if (cells < MIN_WINDOW_CELLS || cells > MAX_WINDOW_CELLS)
        return REFUSE(error, "map.size over map.resolution is %.0f cells, but must be from %d to %d", cells,
                      MIN_WINDOW_CELLS, MAX_WINDOW_CELLS);
    if (config->inflation.inscribed > config->inflation.radius)
        return REFUSE(error, "inflation.inscribed is %g m, which is more than inflation.radius",
                      config->inflation.inscribed);
    if (reach > FAR_FROM_LETHAL - 1)
        return REFUSE(error, "inflation.radius is %.0f cells, but may be at most %d", reach, FAR_FROM_LETHAL - 1);
    TRY(relief_attribute_check_config(&config->attributes, error));
    return check_body(&config->robot, error);
}

relief_status relief_sensor_check_config(const relief_sensor_config *config, relief_error *error) {
    relief_sensor_config defaults = relief_sensor_default_config(config->type);
    TRY(relief_check_limits(sensor_settings, config, &defaults, error));
    if (!is_unit_quaternion(config->mount + 3))
        return REFUSE(error, "the last four numbers of mount must be a unit quaternion: qx, qy, qz, qw");
    if (config->min_range >= config->max_range)
        return REFUSE(error, "min_range is %g m, which is not below max_range", config->min_range);
    if (config->type == RELIEF_SENSOR_LIDAR) return RELIEF_OK;
    if (!(config->intrinsics.fx >= 1 && config->intrinsics.fy >= 1) ||
        isnan(config->intrinsics.cx + config->intrinsics.cy))
        return REFUSE(error, "a camera needs intrinsics: fx, fy, cx and cy, in pixels");
    if (config->width < 2 || config->height < 2)
        return REFUSE(error, "a camera needs a width and height of 2 pixels or more");
    return RELIEF_OK;
}
