/* Finds a sensor's mount, and the frame in which its data arrives. */
#include "ros/discovery/mounts.h"

#include "base/rotation.h"
#include "ros/tf/names.h"

/* The sine of 24 degrees. A camera that looks further up than this sees little but sky. */
#define MAX_UPWARD_VIEW 0.4

/* A lidar's own frame may lie between the odometry frame and the base, and a world frame may hang beside them.
 * So neither the name nor the place in the tree is enough alone. */
static bool is_world_frame(const tf_tree *tree, const ros_settings *names, const char *name) {
    if (!*name || same_name(name, names->base_frame)) return false;
    if (is_world_name(name) || same_name(name, names->odometry_frame)) return true;
    int base = relief_tf_find(tree, names->base_frame);
    int odometry = relief_tf_find(tree, names->odometry_frame);
    return relief_tf_is_under(tree, base, odometry) && relief_tf_is_under(tree, odometry, relief_tf_find(tree, name));
}

/* Drivers and SLAM often publish a lidar's points in the base's frame or in a world frame. */
static relief_status classify_cloud_frame(const tf_tree *tree, const ros_settings *names, const char *frame,
                                          discovered_sensor *lidar, relief_error *error) {
    lidar->is_in_world = is_world_frame(tree, names, frame);
    bool is_in_base = *frame && (same_name(frame, names->base_frame) || is_base_name(frame));
    lidar->is_transformed = lidar->is_in_world || is_in_base;
    if (!lidar->is_transformed || same_name(frame, names->base_frame) || same_name(frame, names->odometry_frame))
        return RELIEF_OK;

    int base = relief_tf_find(tree, names->base_frame);
    if (relief_tf_chain(tree, relief_tf_find(tree, frame), base).is_connected) return RELIEF_OK;
    if (lidar->is_in_world)
        return FAIL(error, RELIEF_NO_RESULT, "/tf does not link its frame, \"%s\", to the base", frame);
    lidar->is_transformed = false;
    return RELIEF_OK;
}

/* Finds the frame under the base that is named like a lidar. Gives NO_FRAME if two branches have one. */
static int find_lidar_frame(const tf_tree *tree, int base) {
    static const char *const lidar_words[] = {"lidar", "laser", "velodyne", "livox", "hesai", NULL};
    int found = NO_FRAME;
    for (int i = 0; i < tf_frame_count(tree); i++) {
        if (!name_contains_any(tf_name(tree, i), lidar_words) || !relief_tf_is_under(tree, i, base)) continue;
        if (found != NO_FRAME && !relief_tf_is_under(tree, i, found) && !relief_tf_is_under(tree, found, i))
            return NO_FRAME;
        found = i;
    }
    return found;
}

/* Simulators stamp images with the frame of the camera's body. Read as an optical frame, it would look at the sky. */
static bool is_camera_body_frame(const char *frame, const char *base, const relief_pose *mount) {
    if (!is_base_name(base) || is_optical_name(frame)) return false;
    vector z_axis = rotated(rotation_from(mount->orientation), unit_axis(2));
    return z_axis.z > MAX_UPWARD_VIEW;
}

/* Without a transform, the mount is known only if the sensor is itself the base. */
static relief_status mount_without_tf(const discovered_rig *rig, int sensor, const char *frame, relief_pose *mount,
                                      relief_error *error) {
    const char *base = rig->file.ros.base_frame;
    *mount = IDENTITY_POSE;
    if (rig->pose_source == STANDING_STILL && rig_sensor_count(rig) == 1) {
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
    bool is_camera = config->type == RELIEF_SENSOR_DEPTH;
    if (!is_camera)
        TRY(classify_cloud_frame(tree, names, topic_of_sensor(cache, rig, sensor)->header.frame, found, error));
    if (source->has_mount) return RELIEF_OK;

    const char *frame_name = frame_of_sensor(cache, rig, sensor);
    int base = relief_tf_find(tree, names->base_frame);
    int frame = relief_tf_find(tree, frame_name);
    if (found->is_transformed && !*source->frame) {
        frame = find_lidar_frame(tree, base);
        if (frame == NO_FRAME) return RELIEF_OK; /* The rays then start at the base's origin. */
    }

    relief_pose mount;
    if (relief_tf_lookup(tree, frame, base, 0, TF_LATEST, &mount) == POSE_FOUND) {
        memcpy(source->frame, tf_name(tree, frame), LONGEST_NAME);
        found->has_mount_in_tf = !found->is_transformed;
        found->names_body_frame = is_camera && is_camera_body_frame(frame_name, names->base_frame, &mount);
        if (found->names_body_frame) mount = relief_pose_compose(&mount, &OPTICAL_IN_BODY);
    } else {
        TRY(mount_without_tf(rig, sensor, frame_name, &mount, error));
    }
    memcpy(config->mount, mount.position, sizeof mount.position);
    memcpy(config->mount + 3, mount.orientation, sizeof mount.orientation);
    return RELIEF_OK;
}
