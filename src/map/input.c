/* Checks the images, scans and poses that the user hands in. */
#include <relief/attributes.h>
#include <relief/rig.h>

#include "base/pose.h"
#include "map/attribute_input.h"
#include "map/frame.h"
#include "map/path.h"

/* Seconds. The motion towards a scan's other pose is taken over at most this long, so that its turn is small. */
#define OTHER_POSE_SECONDS 0.1

static relief_status check_pose(const relief_pose *pose, relief_error *error) {
    if (!isfinite(pose->time) || !(length_of(vector_from(pose->position)) < MAX_POSITION))
        return REFUSE(error, "the pose's time or position is not a usable number");
    if (!is_unit_quaternion(pose->orientation)) return REFUSE(error, "the pose's orientation is not a unit quaternion");
    return RELIEF_OK;
}

static relief_status check_call(const relief_map *map, int index, relief_sensor_type type, bool on_device,
                                const relief_pose *pose, relief_error *error) {
    bool exists = index >= 0 && index < map->data.model.sensor_count;
    /* A depth camera may take pictures too. */
    if (!exists || !(map->sensors[index].config.type == type ||
                     (type == RELIEF_SENSOR_IMAGE && map->sensors[index].model.is_camera)))
        return REFUSE(error, "sensor %d is not a %s of this mapper", index,
                      type == RELIEF_SENSOR_LIDAR ? "lidar" : "camera");
    if (on_device && !map->backend->is_device) return REFUSE(error, "a frame in device memory needs the CUDA back end");
    return check_pose(pose, error);
}

static relief_status check_trajectory(const relief_trajectory *trajectory, double stamp, relief_error *error) {
    const relief_pose *poses = trajectory->poses;
    if (trajectory->count < 2 || trajectory->count > RELIEF_MAX_TRAJECTORY_POSES)
        return REFUSE(error, "the trajectory has %d poses, but needs from 2 to %d", trajectory->count,
                      RELIEF_MAX_TRAJECTORY_POSES);
    for (int i = 0; i < trajectory->count; i++) {
        TRY_AT(check_pose(&poses[i], error), error, "pose %d of the trajectory", i);
        if (i > 0 && poses[i].time <= poses[i - 1].time)
            return REFUSE(error, "pose %d of the trajectory is not later than the one before", i);
    }
    if (stamp < poses[0].time || stamp > poses[trajectory->count - 1].time)
        return REFUSE(error, "the trajectory does not include the frame's time of %.3f s", stamp);
    return RELIEF_OK;
}

/* `trajectory` may be NULL. */
static relief_status describe_path(const sensor_model *sensor, const relief_trajectory *trajectory, double stamp,
                                   frame_input *input, relief_error *error) {
    if (!trajectory) return RELIEF_OK;
    TRY(check_trajectory(trajectory, stamp, error));
    relief_sensor_path(sensor, trajectory, stamp, &input->path);
    return RELIEF_OK;
}

static relief_status describe_image(const map_sensor *camera, const relief_depth_image *image, frame_input *input,
                                    relief_error *error) {
    const sensor_model *model = &camera->model;
    if (image->width != model->width || image->height != model->height)
        return REFUSE(error, "the image is %d x %d pixels, but the camera's are %d x %d", image->width, image->height,
                      model->width, model->height);
    bool is_float = image->format == RELIEF_DEPTH_F32;
    if (!is_float && image->format != RELIEF_DEPTH_U16) return REFUSE(error, "the image's format is unknown");
    size_t pixel_bytes = is_float ? sizeof(float) : sizeof(uint16_t);
    size_t packed_row_bytes = pixel_bytes * model->width;
    size_t stride = image->row_bytes ? image->row_bytes : packed_row_bytes;
    if (!image->pixels || stride < packed_row_bytes || ((uintptr_t)image->pixels | stride) % pixel_bytes)
        return REFUSE(error, "the image's rows are missing, too short or misaligned");

    /* Kernels turn floats into 16 bits. The unit leaves room for twice the range, since far returns still clear. */
    float float_scale = max_float(MIN_FLOAT_DEPTH_UNIT, 2 * model->max_range / UINT16_MAX);
    *input = (frame_input){.data = image->pixels,
                           .stride = stride,
                           .is_float_image = is_float,
                           .depth_scale = is_float ? float_scale : camera->config.depth_scale};
    return RELIEF_OK;
}

static relief_status add_image(relief_map *map, int camera, const relief_depth_image *image, const relief_pose *pose,
                               const relief_pose *base, const relief_trajectory *trajectory, relief_error *error) {
    TRY(check_call(map, camera, RELIEF_SENSOR_DEPTH, image->on_device, pose, error));
    TRY_AT(check_pose(base, error), error, "the frame's base");
    frame_input input;
    TRY(describe_image(&map->sensors[camera], image, &input, error));

    const sensor_model *model = &map->sensors[camera].model;
    TRY(describe_path(model, trajectory, pose->time, &input, error));
    int read_pixels = model->image_columns * model->block_width * model->image_rows * model->block_height;
    map->returns = (uint32_t)(model->width * model->height);
    map->unread_pixels = map->returns - read_pixels;
    return relief_map_run_frame(map, camera, &input, pose, base, image->on_device, error);
}

/* A scan without a trajectory moves at the constant rate that takes it to its other pose. */
static relief_status describe_constant_motion(const sensor_model *lidar, const relief_pose *pose,
                                              const relief_pose *other, frame_input *input, relief_error *error) {
    TRY(check_pose(other, error));
    if (other->time == pose->time) return REFUSE(error, "deskewing needs a second pose, at another time");
    double seconds = clamp_double(other->time - pose->time, -OTHER_POSE_SECONDS, OTHER_POSE_SECONDS);
    relief_trajectory trajectory = {.count = 2, .poses = {*pose, *pose}};
    trajectory.poses[seconds > 0] = relief_pose_interpolate(pose, other, pose->time + seconds);
    return describe_path(lidar, &trajectory, pose->time, input, error);
}

static relief_status describe_times(const relief_cloud *cloud, frame_input *input, relief_error *error) {
    size_t time_bytes = cloud->time.format == RELIEF_TIME_F64 ? sizeof(double) : sizeof(float);
    if (cloud->time.format > RELIEF_TIME_F64 || cloud->time.offset > cloud->point_bytes - time_bytes)
        return REFUSE(error, "the points' time has an unknown format, or lies outside a point");
    input->time_format = cloud->time.format;
    input->time_offset = cloud->time.offset;
    input->time_scale = cloud->time.scale;
    input->time_shift = cloud->time.shift;
    return RELIEF_OK;
}

static relief_status describe_points(const relief_cloud *cloud, frame_input *input, relief_error *error) {
    if (!cloud->points) return REFUSE(error, "the scan's points are missing");
    const size_t *offsets = cloud->xyz_offsets;
    bool has_offsets = offsets[0] || offsets[1] || offsets[2];
    for (size_t k = 0; k < 3; k++) {
        input->xyz_offsets[k] = has_offsets ? offsets[k] : k * sizeof(float);
        if (cloud->point_bytes < 3 * sizeof(float) || input->xyz_offsets[k] > cloud->point_bytes - sizeof(float))
            return REFUSE(error, "a point of %zu bytes does not hold its x, y and z", cloud->point_bytes);
    }
    return RELIEF_OK;
}

static relief_status add_scan(relief_map *map, int lidar, const relief_cloud *cloud, const relief_pose *pose,
                              const relief_trajectory *trajectory, relief_error *error) {
    TRY(check_call(map, lidar, RELIEF_SENSOR_LIDAR, cloud->on_device, pose, error));
    if (cloud->count > map->point_capacity)
        return REFUSE(error, "the scan has %zu points, but there is room for %zu: call relief_map_reserve_points",
                      cloud->count, map->point_capacity);

    frame_input input = {.data = cloud->points, .stride = cloud->point_bytes, .count = (int)cloud->count};
    if (cloud->count) TRY(describe_points(cloud, &input, error));
    const sensor_model *model = &map->sensors[lidar].model;
    TRY(describe_path(model, trajectory, pose->time, &input, error));
    if (cloud->count && cloud->time.format != RELIEF_TIME_NONE) {
        TRY(describe_times(cloud, &input, error));
        if (!trajectory) TRY(describe_constant_motion(model, pose, &cloud->time.other_pose, &input, error));
    }
    if (input.path.knot_count == 0) input.time_format = RELIEF_TIME_NONE;

    relief_field fields[RELIEF_MAX_ATTRIBUTES];
    TRY(relief_check_fields(&map->config.attributes, cloud->fields, fields, error));

    map->returns = (uint32_t)cloud->count;
    map->unread_pixels = 0;
    TRY(relief_map_run_frame(map, lidar, &input, pose, pose, cloud->on_device, error));
    return relief_add_fields(map, cloud, fields, error);
}

relief_status relief_map_add_depth(relief_map *map, int camera, const relief_depth_image *image,
                                   const relief_pose *pose, relief_error *error) {
    return add_image(map, camera, image, pose, pose, NULL, error);
}

relief_status relief_map_add_cloud(relief_map *map, int lidar, const relief_cloud *cloud, const relief_pose *pose,
                                   relief_error *error) {
    return add_scan(map, lidar, cloud, pose, NULL, error);
}

static relief_status add_picture(relief_map *map, int camera, const relief_picture *picture, const relief_pose *pose,
                                 const relief_pose *base, relief_error *error) {
    TRY(check_call(map, camera, RELIEF_SENSOR_IMAGE, picture->on_device, pose, error));
    TRY_AT(check_pose(base, error), error, "the frame's base");
    return relief_add_picture(map, &map->sensors[camera], picture, pose, base, error);
}

relief_status relief_map_add_picture(relief_map *map, int camera, const relief_picture *picture,
                                     const relief_pose *pose, relief_error *error) {
    return add_picture(map, camera, picture, pose, pose, error);
}

relief_status relief_map_add_frame(relief_map *map, const relief_frame *frame, relief_error *error) {
    const relief_pose *base = frame->has_moved_mount ? &frame->base : &frame->pose;
    if (frame->picture.pixels) return add_picture(map, frame->sensor, &frame->picture, &frame->pose, base, error);
    const relief_trajectory *trajectory = frame->trajectory.count ? &frame->trajectory : NULL;
    if (frame->image.pixels) return add_image(map, frame->sensor, &frame->image, &frame->pose, base, trajectory, error);
    TRY(relief_map_reserve_points(map, frame->cloud.count, error));
    return add_scan(map, frame->sensor, &frame->cloud, &frame->pose, trajectory, error);
}
