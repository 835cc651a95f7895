/* Checks a frame, and describes it to the back end. */
#include <stdlib.h>

#include "base/pose.h"
#include "map/mapper.h"

#define TOP_SPEED 15.0 /* m/s, and next rad/s: a pose that moves faster has jumped */
#define TOP_TURN_RATE 6.0
#define LARGEST_TURN_JUMP 0.5 /* radians */
#define STILL_DISTANCE 0.03
#define STILL_ANGLE (1 * DEGREE)
#define FRESH_SECONDS 2.0
#define VIEW_MARGIN 0.12           /* of the range, for errors of the mount and the attitude */
#define FINEST_FLOAT_DEPTH 2.5e-4f /* metres a unit, when a float image becomes a 16-bit one */

static relief_status check_pose(const relief_pose *pose, relief_error *error) {
    if (!isfinite(pose->time) || !(length_of(vector_from(pose->position)) < FURTHEST_POSITION))
        return REFUSE(error, "the pose's time or position is not a usable number");
    if (!is_unit_quaternion(pose->orientation)) return REFUSE(error, "the pose's orientation is not a unit quaternion");
    return RELIEF_OK;
}

static relief_status check_call(const relief_map *map, int index, relief_sensor_type type, bool on_device,
                                const relief_pose *pose, relief_error *error) {
    if (index < 0 || index >= map->data.model.sensor_count || map->sensors[index].config.type != type)
        return REFUSE(error, "sensor %d is not a %s of this mapper", index,
                      type == RELIEF_SENSOR_DEPTH ? "camera" : "lidar");
    if (on_device && !map->backend->is_device) return REFUSE(error, "a frame in device memory needs the CUDA back end");
    return check_pose(pose, error);
}

static frame_motion motion_to(const relief_map *map, const relief_pose *pose) {
    if (map->frames == 0) return (frame_motion){.first = true};
    frame_motion motion = {.step = translation_between(&map->pose, pose),
                           .angle = angle_between(&map->pose, pose),
                           .seconds = fabs(pose->time - map->pose.time)};
    double distance = hypot(motion.step.x, motion.step.y), allowed = map->config.map.max_jump;
    bool displaced = distance > allowed + TOP_SPEED * motion.seconds ||
                     motion.angle > LARGEST_TURN_JUMP + TOP_TURN_RATE * motion.seconds;
    motion.height_jump = !displaced && fabs(motion.step.z) > allowed + distance;
    motion.restart = displaced || motion.height_jump;
    return motion;
}

/* Its sum over any stop is bounded, so a sensor's bias cannot creep into the map. */
static float freshness_at(relief_map *map, const relief_pose *pose) {
    bool moved = map->frames == 0 || metres_between(&map->rest, pose) > STILL_DISTANCE ||
                 angle_between(&map->rest, pose) > STILL_ANGLE;
    if (moved) map->rest = *pose, map->rest.time = map->seconds;
    float fresh = (float)(FRESH_SECONDS / fmax(map->seconds - map->rest.time, FRESH_SECONDS));
    return fresh * fresh * fresh;
}

/* Only tilt shows in heights, so the mount's errors turn about the two axes of the base that lie nearest to level. */
static void choose_mount_axes(sensor_model *model, rotation attitude) {
    int upright = 2;
    for (int axis = 0; axis < 2; axis++)
        if (fabs(rotated(attitude, unit_axis(axis)).z) > fabs(rotated(attitude, unit_axis(upright)).z)) upright = axis;
    for (int k = 0; k < 2; k++)
        model->mount_axes[k] = unit_axis((upright + 1 + k) % 3);
}

/* The tiles under a camera's frustum, or within a lidar's range, and those under the robot. */
static void find_view(map_data *d, const sensor *s) {
    double range = s->model.max_range / d->model.resolution, margin = range, low[2] = {0, 0}, high[2] = {0, 0};
    double reach = range;
    if (s->model.is_camera) {
        rotation facing = composed(d->frame.attitude, s->model.facing);
        margin = VIEW_MARGIN * range, reach = range * sqrtf(1 + s->model.widest_ray);
        for (int corner = 0; corner < 4; corner++) {
            vector ray =
                vector_of(corner & 1 ? s->ray_low[0] : s->ray_high[0], corner & 2 ? s->ray_low[1] : s->ray_high[1], 1);
            ray = scaled(rotated(facing, ray), range);
            low[0] = fmin(low[0], ray.x), high[0] = fmax(high[0], ray.x);
            low[1] = fmin(low[1], ray.y), high[1] = fmax(high[1], ray.y);
        }
    }
    vector eye = plus(d->frame.base, scaled(rotated(d->frame.attitude, s->model.position), 1 / d->model.resolution));
    double robot = 0.5 * hypotf(d->model.robot.footprint[0], d->model.robot.footprint[1]) / d->model.resolution + 1;
    double edges[4] = {fmin(eye.x + low[0] - margin, d->frame.base.x - robot),
                       fmin(eye.y + low[1] - margin, d->frame.base.y - robot),
                       fmax(eye.x + high[0] + margin, d->frame.base.x + robot) + TILE,
                       fmax(eye.y + high[1] + margin, d->frame.base.y + robot) + TILE};
    int tiles[4];
    for (int k = 0; k < 4; k++)
        tiles[k] = (int)fmin(fmax(edges[k], 0), d->model.side) / TILE;
    d->frame.view = (tile_box){tiles[0], tiles[1], tiles[2], tiles[3]};
    d->frame.ray_rings = (int)fmin(reach + 2, RAY_RINGS - 1);
}

/* What has just left the view may still fade, so the tiles of this second's views and the last's stay in work. */
static void keep_recent_views(relief_map *map) {
    map_data *d = &map->data;
    tile_box *recent = map->recent_views;
    for (int k = 0; k < 2; k++) {
        int x = (int)(d->frame.window_before.at[0] - d->state.window.at[0]),
            y = (int)(d->frame.window_before.at[1] - d->state.window.at[1]);
        bool stays = map->frames > 0 && abs(x) < d->model.tiles && abs(y) < d->model.tiles && !d->frame.motion.restart;
        recent[k] =
            stays ? (tile_box){recent[k].x0 + x, recent[k].y0 + y, recent[k].x1 + x, recent[k].y1 + y} : d->frame.view;
    }
    if (floor(map->seconds) != floor(map->seconds - d->frame.motion.seconds))
        recent[1] = recent[0], recent[0] = d->frame.view;
    recent[0] = box_around(recent[0], d->frame.view);
    d->frame.recent = box_grown(d, box_around(recent[0], recent[1]), 0);
}

static void run_frame(relief_map *map, int index, const relief_pose *pose, bool on_device) {
    map_data *d = &map->data;
    sensor *s = &map->sensors[index];
    d->frame.motion = motion_to(map, pose);
    map->seconds += d->frame.motion.seconds;
    d->frame.motion.freshness = freshness_at(map, pose);
    d->frame.clock = (uint32_t)(uint64_t)fmod(1000 * map->seconds + 1, 0x1p32);
    d->frame.attitude = rotation_from(pose->orientation);
    relief_window_follow(map, pose->position);
    d->frame.number = s->frames;
    if (s->frames == 0) choose_mount_axes(&s->model, d->frame.attitude);
    d->frame.sensor = s->model;
    find_view(d, s);
    keep_recent_views(map);

    map->backend->calls->run_frame(map->backend, d, on_device);
    s->frames++, map->pose = *pose, map->frames++;
    relief_layers_expire(map);
}

relief_status relief_map_add_depth(relief_map *map, int camera, const relief_depth_image *image,
                                   const relief_pose *pose, relief_error *error) {
    TRY(check_call(map, camera, RELIEF_SENSOR_DEPTH, image->on_device, pose, error));
    const sensor *s = &map->sensors[camera];
    const sensor_model *m = &s->model;
    if (image->width != m->width || image->height != m->height)
        return REFUSE(error, "the image is %d x %d pixels, but the camera's are %d x %d", image->width, image->height,
                      m->width, m->height);
    bool is_float = image->format == RELIEF_DEPTH_F32;
    if (!is_float && image->format != RELIEF_DEPTH_U16) return REFUSE(error, "the image's format is unknown");
    size_t pixel = is_float ? sizeof(float) : sizeof(uint16_t),
           stride = image->row_bytes ? image->row_bytes : pixel * m->width;
    if (!image->pixels || stride < pixel * m->width || ((uintptr_t)image->pixels | stride) % pixel)
        return REFUSE(error, "the image's rows are missing, too short or misaligned");

    map->data.frame.input = (frame_input){
        .data = image->pixels,
        .stride = stride,
        .is_float_image = is_float,
        .depth_scale = is_float ? max_float(FINEST_FLOAT_DEPTH, 2 * m->max_range / UINT16_MAX) : s->config.depth_scale};
    map->returns = (uint32_t)(m->width * m->height);
    map->unread_pixels = map->returns - m->image_columns * m->block_width * m->image_rows * m->block_height;
    run_frame(map, camera, pose, image->on_device);
    return map->backend->calls->failure(map->backend, error);
}

/* The lidar's spin and velocity during the sweep, in its own frame. */
static relief_status describe_sweep(const sensor_model *lidar, const relief_cloud *cloud, const relief_pose *pose,
                                    frame_input *input, relief_error *error) {
    const relief_pose *other = &cloud->time.other_pose;
    size_t time_bytes = cloud->time.format == RELIEF_TIME_F64 ? sizeof(double) : sizeof(float);
    if (cloud->time.format > RELIEF_TIME_F64 || cloud->time.offset > cloud->point_bytes - time_bytes)
        return REFUSE(error, "the points' time has an unknown format, or lies outside a point");
    TRY(check_pose(other, error));
    if (other->time == pose->time) return REFUSE(error, "deskewing needs a second pose, at another time");

    double rate = 1 / (other->time - pose->time);
    vector spin = scaled(rotation_log(rotation_between(pose, other)), rate);
    vector move = rotated(inverse_of(rotation_from(pose->orientation)), translation_between(pose, other));
    vector velocity = plus(scaled(move, rate), cross(spin, lidar->position));
    spin = rotated(inverse_of(lidar->facing), spin), velocity = rotated(inverse_of(lidar->facing), velocity);
    for (int k = 0; k < 3; k++)
        input->spin[k] = (float)dot(spin, unit_axis(k)), input->velocity[k] = (float)dot(velocity, unit_axis(k));
    input->time_format = cloud->time.format, input->time_offset = cloud->time.offset;
    input->time_scale = cloud->time.scale, input->time_shift = cloud->time.shift;
    return RELIEF_OK;
}

relief_status relief_map_add_cloud(relief_map *map, int lidar, const relief_cloud *cloud, const relief_pose *pose,
                                   relief_error *error) {
    TRY(check_call(map, lidar, RELIEF_SENSOR_LIDAR, cloud->on_device, pose, error));
    if (cloud->count > map->point_room)
        return REFUSE(error, "the scan has %zu points, but there is room for %zu: call relief_map_reserve_points",
                      cloud->count, map->point_room);
    if (cloud->count && !cloud->points) return REFUSE(error, "the scan's points are missing");

    frame_input input = {.data = cloud->points, .stride = cloud->point_bytes, .count = (int)cloud->count};
    const size_t *given = cloud->xyz_offsets;
    for (size_t k = 0; k < 3 && cloud->count; k++) {
        input.xyz_offsets[k] = given[0] || given[1] || given[2] ? given[k] : k * sizeof(float);
        if (cloud->point_bytes < 3 * sizeof(float) || input.xyz_offsets[k] > cloud->point_bytes - sizeof(float))
            return REFUSE(error, "a point of %zu bytes does not hold its x, y and z", cloud->point_bytes);
    }
    if (cloud->count && cloud->time.format != RELIEF_TIME_NONE)
        TRY(describe_sweep(&map->sensors[lidar].model, cloud, pose, &input, error));

    map->data.frame.input = input;
    map->returns = (uint32_t)cloud->count, map->unread_pixels = 0;
    run_frame(map, lidar, pose, cloud->on_device);
    return map->backend->calls->failure(map->backend, error);
}
