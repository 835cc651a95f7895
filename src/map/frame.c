#include "map/frame.h"

#include <stdlib.h>

#include "base/pose.h"
#include "map/attributes.h"
#include "map/output.h"
#include "map/returns.h"
#include "map/window.h"

/* A pose that moves further than any robot could has jumped, and what the window holds no longer fits it. */
static frame_motion motion_to(const relief_map *map, const relief_pose *pose) {
    if (map->frames == 0) return (frame_motion){.first = true};
    frame_motion motion = {.step = translation_between(&map->pose, pose),
                           .angle = angle_between(&map->pose, pose),
                           .seconds = fabs(pose->time - map->pose.time)};
    double distance = hypot(motion.step.x, motion.step.y);
    double max_jump = map->config.map.max_jump;
    bool displaced = distance > max_jump + MAX_BASE_SPEED * motion.seconds ||
                     motion.angle > MAX_TURN_JUMP + MAX_BASE_TURN_RATE * motion.seconds;
    motion.height_jump = !displaced && fabs(motion.step.z) > max_jump + distance;
    motion.restart = displaced || motion.height_jump;
    return motion;
}

bool relief_map_has_jumped(const relief_map *map, const relief_pose *pose) { return motion_to(map, pose).restart; }

/* The weight of a frame. It fades so fast while the robot stands that its sum over any stop is bounded. So a sensor's
 * bias cannot creep into the map. */
static float update_freshness(relief_map *map, const relief_pose *pose) {
    bool moved = map->frames == 0 || metres_between(&map->rest_pose, pose) > STILL_DISTANCE ||
                 angle_between(&map->rest_pose, pose) > STILL_ANGLE;
    if (moved) {
        map->rest_pose = *pose;
        map->rest_pose.time = map->seconds;
    }
    float share = (float)(FRESH_SECONDS / fmax(map->seconds - map->rest_pose.time, FRESH_SECONDS));
    return share * share * share;
}

/* Only tilt shows in heights, so the mount's errors turn about the two axes of the base that lie nearest to level. */
static void choose_mount_axes(sensor_model *model, rotation attitude) {
    int upright = 2;
    for (int axis = 0; axis < 2; axis++)
        if (fabs(rotated(attitude, unit_axis(axis)).z) > fabs(rotated(attitude, unit_axis(upright)).z)) upright = axis;
    for (int k = 0; k < 2; k++)
        model->mount_axes[k] = unit_axis((upright + 1 + k) % 3);
}

/* Widens `low` and `high` to hold the far corners of a camera's frustum. All are in cells from the camera. */
static void bound_frustum(const map_sensor *camera, rotation facing, double range, double low[2], double high[2]) {
    for (int corner = 0; corner < 4; corner++) {
        float x = corner & 1 ? camera->ray_low[0] : camera->ray_high[0];
        float y = corner & 2 ? camera->ray_low[1] : camera->ray_high[1];
        vector ray = scaled(rotated(facing, vector_of(x, y, 1)), range);
        low[0] = fmin(low[0], ray.x);
        low[1] = fmin(low[1], ray.y);
        high[0] = fmax(high[0], ray.x);
        high[1] = fmax(high[1], ray.y);
    }
}

static int tile_within_window(const map_model *model, double cells) {
    return (int)fmin(fmax(cells, 0), model->side) / TILE;
}

/* The view holds the tiles under a camera's frustum or within a lidar's range, and those under the robot. */
static void find_view(map_data *d, const map_sensor *source) {
    const map_model *model = &d->model;
    double range = source->model.max_range / model->resolution;
    double margin = range;
    double longest_ray = range;
    double low[2] = {0, 0};
    double high[2] = {0, 0};
    if (source->model.is_camera) {
        margin = VIEW_MARGIN * range;
        longest_ray = range * sqrtf(1 + source->model.widest_ray);
        bound_frustum(source, composed(d->frame.attitude, d->frame.sensor.facing), range, low, high);
    }
    vector base = d->frame.base;
    vector origin = plus(base, scaled(rotated(d->frame.attitude, d->frame.sensor.position), 1 / model->resolution));
    double robot_radius = 0.5 * hypotf(model->robot.footprint[0], model->robot.footprint[1]) / model->resolution + 1;
    d->frame.view = (tile_box){
        .x0 = tile_within_window(model, fmin(origin.x + low[0] - margin, base.x - robot_radius)),
        .y0 = tile_within_window(model, fmin(origin.y + low[1] - margin, base.y - robot_radius)),
        .x1 = tile_within_window(model, fmax(origin.x + high[0] + margin, base.x + robot_radius) + TILE),
        .y1 = tile_within_window(model, fmax(origin.y + high[1] + margin, base.y + robot_radius) + TILE),
    };
    d->frame.ray_rings = (int)fmin(longest_ray + 2, RAY_RINGS - 1);
}

/* Gives the sensor the mount on `base` that leaves it where `pose` and the rig's mount put it. */
static void move_mount(sensor_model *sensor, const relief_pose *pose, const relief_pose *base) {
    rotation to_base = inverse_of(rotation_from(base->orientation));
    rotation turn = composed(to_base, rotation_from(pose->orientation));
    sensor->position = plus(rotated(to_base, translation_between(base, pose)), rotated(turn, sensor->position));
    sensor->facing = composed(turn, sensor->facing);
}

relief_status relief_map_run_frame(relief_map *map, int sensor_index, const frame_input *input, const relief_pose *pose,
                                   const relief_pose *base, bool on_device, relief_error *error) {
    map_data *d = &map->data;
    map_sensor *source = &map->sensors[sensor_index];
    TRY(relief_map_begin_trace(map, &source->model, input, error));
    d->frame.input = *input;
    d->frame.motion = motion_to(map, base);
    map->seconds += d->frame.motion.seconds;
    d->frame.motion.freshness = update_freshness(map, pose);
    d->frame.attitude = rotation_from(base->orientation);
    relief_window_follow(map, base->position);
    d->frame.number = source->frames;
    if (source->frames == 0) choose_mount_axes(&source->model, d->frame.attitude);
    d->frame.sensor = source->model;
    if (base != pose) move_mount(&d->frame.sensor, pose, base);
    find_view(d, source);

    map->backend->calls->run_frame(map->backend, d, on_device);
    if (map->attributes) relief_attributes_run(map, FOLLOW_FRAME);
    source->frames++;
    map->frames++;
    map->pose = *base;
    relief_outputs_expire(map);
    return map->backend->calls->failure(map->backend, error);
}
