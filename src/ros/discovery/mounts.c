/* Finds a sensor's mount, and the frame in which its data arrives. */
#include "ros/discovery/mounts.h"

#include "base/c_locale.h"
#include "base/rotation.h"
#include "ros/tf/names.h"

/* The sine of 24 degrees. A camera that looks further up than this sees little but sky. */
#define SKYWARD 0.4

/* The sine of 6 degrees. A view within this of the horizon counts as level. */
#define LEVEL 0.1

/* The sine of 60 degrees. An image whose rows are steeper than this is on its side. */
#define ON_ITS_SIDE 0.87

/* Radians. Drivers put an optical frame this close to the standard rotation. An Azure Kinect's is 6 degrees off. */
#define OPTICAL_ROTATION_TOLERANCE 0.2

/* A lidar's own frame may lie between the odometry frame and the base, and a world frame may hang beside them.
 * So neither the name nor the place in the tree is enough alone. */
static bool is_world_frame(const tf_tree *tree, const ros_settings *names, const char *name) {
    if (!*name || same_name(name, names->base_frame)) return false;
    if (is_world_name(name) || same_name(name, names->odometry_frame)) return true;
    int base = relief_tf_find(tree, names->base_frame);
    int odometry = relief_tf_find(tree, names->odometry_frame);
    return relief_tf_is_under(tree, base, odometry) && relief_tf_is_under(tree, odometry, relief_tf_find(tree, name));
}

/* FAST-LIO's "body" lies above base_link, and is a frame of the robot as the base is. */
static bool is_body_above_base(const tf_tree *tree, const ros_settings *names, const char *frame) {
    if (!resembles_base_name(frame) || is_base_name(frame) || same_name(frame, names->base_frame)) return false;
    return relief_tf_is_under(tree, relief_tf_find(tree, names->base_frame), relief_tf_find(tree, frame));
}

/* Drivers and SLAM often publish a lidar's points in the base's frame or in a world frame. */
static relief_status classify_cloud_frame(const tf_tree *tree, const ros_settings *names, const char *frame,
                                          discovered_sensor *lidar, relief_error *error) {
    lidar->is_in_world = is_world_frame(tree, names, frame);
    bool is_in_base = *frame && (same_name(frame, names->base_frame) || is_base_name(frame));
    lidar->is_transformed = lidar->is_in_world || is_in_base || is_body_above_base(tree, names, frame);
    if (!lidar->is_transformed || same_name(frame, names->base_frame) || same_name(frame, names->odometry_frame))
        return RELIEF_OK;

    int base = relief_tf_find(tree, names->base_frame);
    if (relief_tf_chain(tree, relief_tf_find(tree, frame), base).is_connected) return RELIEF_OK;
    if (lidar->is_in_world)
        return FAIL(error, RELIEF_NO_RESULT, "/tf does not link its frame, \"%s\", to the base", frame);
    lidar->is_transformed = false;
    return RELIEF_OK;
}

static bool is_on_robot(const tf_tree *tree, int frame, int base) {
    if (relief_tf_is_under(tree, frame, base)) return true;
    tf_chain chain = relief_tf_chain(tree, frame, base);
    return chain.is_connected && !chain.is_dynamic && !is_world_name(tf_name(tree, frame));
}

/* Finds the frame on the robot that is named like a lidar. Gives NO_FRAME if two branches have one. */
static int find_lidar_frame(const tf_tree *tree, int base) {
    static const char *const lidar_words[] = {"lidar", "laser", "velodyne", "livox", "hesai", NULL};
    int found = NO_FRAME;
    for (int i = 0; i < tf_frame_count(tree); i++) {
        if (!name_contains_any(tf_name(tree, i), lidar_words) || !is_on_robot(tree, i, base)) continue;
        if (found != NO_FRAME && !relief_tf_is_under(tree, i, found) && !relief_tf_is_under(tree, found, i))
            return NO_FRAME;
        found = i;
    }
    return found;
}

typedef enum camera_axes { AXES_OPTICAL, AXES_BODY, AXES_UNKNOWN } camera_axes;

/* A driver hangs the optical frame under the camera's body, whatever it names it. */
static bool has_optical_rotation(const tf_tree *tree, int frame) {
    if (tf_parent(tree, frame) == NO_FRAME) return false;
    rotation standard = rotation_from(OPTICAL_IN_BODY.orientation);
    rotation actual = rotation_from(tf_frame_at(tree, frame)->latest.orientation);
    return length_of(rotation_log(composed(inverse_of(standard), actual))) < OPTICAL_ROTATION_TOLERANCE;
}

/* Images should name an optical frame, but simulators name the camera's body. Read as an optical frame, a body looks at
 * the sky, or lies on its side if it is pitched steeply down. A real camera can be mounted on its side too. */
static camera_axes find_camera_axes(const tf_tree *tree, int frame, const char *base, const relief_pose *mount) {
    const char *name = tf_name(tree, frame);
    /* Only the standard base is known to have z up. */
    if (!is_base_name(base) || is_optical_name(name) || has_optical_rotation(tree, frame)) return AXES_OPTICAL;
    rotation orientation = rotation_from(mount->orientation);
    double x_upward = rotated(orientation, unit_axis(0)).z;
    double z_upward = rotated(orientation, unit_axis(2)).z;
    if (z_upward > SKYWARD) return AXES_BODY;
    if (x_upward > -ON_ITS_SIDE || z_upward < -LEVEL) return AXES_OPTICAL;
    /* ROS ends the name of a body's frame with "_link". */
    return z_upward > LEVEL && relief_has_suffix(name, "_link") ? AXES_BODY : AXES_UNKNOWN;
}

static void append_mount_setting(relief_error *error, const char *sensor, const relief_pose *mount) {
    USE_C_LOCALE;
    const double *p = mount->position;
    const double *q = mount->orientation;
    relief_error_append(error, "--set sensors.%s.mount=[%.4f,%.4f,%.4f,%.6f,%.6f,%.6f,%.6f]", sensor, p[0], p[1], p[2],
                        q[0], q[1], q[2], q[3]);
}

/* Turns the mount of the frame that a camera's images name into the mount of its optical frame. */
static relief_status find_optical_mount(const tf_tree *tree, discovered_rig *rig, int sensor, int frame,
                                        relief_pose *mount, relief_error *error) {
    camera_axes axes = find_camera_axes(tree, frame, rig->file.ros.base_frame, mount);
    relief_pose mount_if_body = relief_pose_compose(mount, &OPTICAL_IN_BODY);
    rig->sensors[sensor].names_body_frame = axes == AXES_BODY;
    if (axes == AXES_BODY) *mount = mount_if_body;
    if (axes != AXES_UNKNOWN) return RELIEF_OK;

    const char *sensor_name = rig->file.rig.sensors[sensor].name;
    relief_error_set(error, "its frame, \"%s\", may be an optical one or not. If the camera lies on its side, give ",
                     tf_name(tree, frame));
    append_mount_setting(error, sensor_name, mount);
    relief_error_append(error, " and if it looks down, give ");
    append_mount_setting(error, sensor_name, &mount_if_body);
    return RELIEF_BAD_INPUT;
}

/* Without a transform, the mount is known only if the sensor is itself the base. */
static relief_status mount_without_tf(const discovered_rig *rig, int sensor, const char *frame, relief_pose *mount,
                                      relief_error *error) {
    const char *base = rig->file.ros.base_frame;
    *mount = IDENTITY_POSE;
    if (!has_given_poses(rig) && rig_sensor_count(rig) == 1) {
        bool is_camera = rig->file.rig.sensors[sensor].config.type == RELIEF_SENSOR_DEPTH;
        if (is_camera || is_optical_name(frame)) *mount = OPTICAL_IN_BODY;
        return RELIEF_OK;
    }
    if (*frame && same_name(frame, base)) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT,
                "/tf does not link its frame, \"%s\", to the base%s%s. Give its place: --set "
                "sensors.%s.mount=[x,y,z,qx,qy,qz,qw]",
                frame, *base ? ", " : "", base, rig->file.rig.sensors[sensor].name);
}

relief_status relief_find_mount(const topic_cache *cache, discovered_rig *rig, int sensor, relief_error *error) {
    const tf_tree *tree = &cache->tree;
    const ros_settings *names = &rig->file.ros;
    sensor_source *source = &rig->file.sensors[sensor];
    discovered_sensor *found = &rig->sensors[sensor];
    relief_sensor_config *config = &rig->file.rig.sensors[sensor].config;
    bool is_camera = config->type != RELIEF_SENSOR_LIDAR;
    if (!is_camera)
        TRY(classify_cloud_frame(tree, names, topic_of_sensor(cache, rig, sensor)->header.frame, found, error));
    if (source->has_mount) return RELIEF_OK;

    const char *frame_name = frame_of_sensor(cache, rig, sensor);
    int base = relief_tf_find(tree, names->base_frame);
    int frame = relief_tf_find(tree, frame_name);
    if (found->is_transformed && !*source->frame) {
        int lidar = find_lidar_frame(tree, base);
        /* With no frame for the lidar, the rays start at the origin of the body, or else of the base. */
        if (lidar == NO_FRAME && !is_body_above_base(tree, names, frame_name)) return RELIEF_OK;
        if (lidar != NO_FRAME) frame = lidar;
    }

    relief_pose mount;
    if (relief_tf_lookup(tree, frame, base, 0, TF_LATEST, &mount) == POSE_FOUND) {
        memcpy(source->frame, tf_name(tree, frame), MAX_NAME_BYTES);
        found->has_mount_in_tf = !found->is_transformed;
        if (is_camera) TRY(find_optical_mount(tree, rig, sensor, frame, &mount, error));
    } else {
        TRY(mount_without_tf(rig, sensor, frame_name, &mount, error));
    }
    memcpy(config->mount, mount.position, sizeof mount.position);
    memcpy(config->mount + 3, mount.orientation, sizeof mount.orientation);
    return RELIEF_OK;
}
