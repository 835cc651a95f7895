/* Poses that are missing by mistake must not be replaced by others. So any trace of a source counts against the lidar.
 */
#include "ros/discovery/lidar_poses.h"

#include "ros/discovery/frames.h"
#include "ros/tf/names.h"

static relief_status refuse_without_lidar(relief_error *error) {
    return FAIL(error, RELIEF_NO_RESULT, "only a lidar's own scans can find or refine poses, and there are none");
}

int relief_lidar_for_poses(const topic_cache *cache, const discovered_rig *rig) {
    bool is_refining = rig->uses_scans && has_given_poses(rig);
    for (int i = 0; i < rig_sensor_count(rig); i++) {
        if (rig->file.rig.sensors[i].config.type != RELIEF_SENSOR_LIDAR) continue;
        const char *frame = topic_of_sensor(cache, rig, i)->header.frame;
        /* LOAM and FAST-LIO name their world "camera_init". Given poses take a cloud from there back to the lidar. */
        bool is_in_world = is_world_name(frame) || relief_has_suffix(frame, "_init");
        if (!is_optical_name(frame) && (!is_in_world || is_refining)) return i;
    }
    return -1;
}

/* A PoseStamped that has come and was not chosen is of something else, such as a marker. */
static bool promises_poses(const cached_topic *topic) {
    if (topic->kind == KIND_ODOMETRY) return true;
    return topic->kind == KIND_POSE && !pose_count(&topic->poses) && !is_command_name(topic->name);
}

bool relief_expects_poses(const topic_cache *cache, const ros_settings *names) {
    if (*names->pose_topic || *names->odometry_frame) return true;
    for (int i = 0; i < topic_count(cache); i++)
        if (promises_poses(topic_at(cache, i))) return true;
    for (int i = 0; i < tf_frame_count(&cache->tree); i++) {
        const tf_frame *frame = tf_frame_at(&cache->tree, i);
        if (name_contains(basename(frame->name), "odom") || frame->history.has_travelled) return true;
    }
    return false;
}

/* Without a link to a base, the lidar itself is the base. A mount that the user gave says otherwise. */
relief_status relief_use_lidar_for_poses(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    rig->pose_source = POSES_FROM_LIDAR;
    rig->uses_scans = true;
    rig->tracked_lidar = relief_lidar_for_poses(cache, rig);
    if (rig->tracked_lidar < 0) return refuse_without_lidar(error);
    relief_find_base_frame(cache, rig);
    char *base = rig->file.ros.base_frame;
    if (!*base && !rig->file.sensors[rig->tracked_lidar].has_mount)
        memcpy(base, frame_of_sensor(cache, rig, rig->tracked_lidar), MAX_NAME_BYTES);
    return RELIEF_OK;
}

/* ---- The IMU ---- */

/* A Livox gives its IMU the frame of its points, and publishes no transform. */
static relief_status find_imu_mount(const topic_cache *cache, const discovered_rig *rig, const cached_topic *topic,
                                    double mount[7], relief_error *error) {
    const rig_file *file = &rig->file;
    const char *frame = topic->header.frame;
    if (!topic->readings)
        return FAIL(error, RELIEF_NO_RESULT, "no message with a turn rate and an acceleration was received on it");
    const double *known = has_imu_mount(&file->imu) ? file->imu.mount : NULL;
    if (!known && !rig->sensors[rig->tracked_lidar].is_transformed &&
        same_name(frame, topic_of_sensor(cache, rig, rig->tracked_lidar)->header.frame))
        known = file->rig.sensors[rig->tracked_lidar].config.mount;
    if (known) {
        memcpy(mount, known, sizeof file->imu.mount);
        return RELIEF_OK;
    }
    relief_pose pose = IDENTITY_POSE;
    bool is_base = *frame && same_name(frame, file->ros.base_frame);
    if (!is_base &&
        relief_tf_lookup_by_name(&cache->tree, frame, file->ros.base_frame, 0, TF_LATEST, &pose) != POSE_FOUND)
        return FAIL(
            error, RELIEF_NO_RESULT,
            "/tf does not link its frame, \"%s\", to the base. Give its place: --set imu.mount=[x,y,z,qx,qy,qz,qw]",
            frame);
    memcpy(mount, pose.position, sizeof pose.position);
    memcpy(mount + 3, pose.orientation, sizeof pose.orientation);
    return RELIEF_OK;
}

static relief_status use_imu(const topic_cache *cache, int topic, discovered_rig *rig, relief_error *error) {
    double mount[7];
    TRY(find_imu_mount(cache, rig, topic_at(cache, topic), mount, error));
    rig->imu_topic = topic;
    memcpy(rig->file.imu.mount, mount, sizeof mount);
    memcpy(rig->file.imu.topic, topic_at(cache, topic)->name, MAX_NAME_BYTES);
    return RELIEF_OK;
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* The IMU whose topic is named most like the lidar's is likely to be inside the lidar, and to share its clock. */
static void use_nearest_imu(const topic_cache *cache, discovered_rig *rig) {
    const char *lidar = topic_of_sensor(cache, rig, rig->tracked_lidar)->name;
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        if (topic->kind != KIND_IMU || relief_topics_is_of_other_robot(cache, topic)) continue;
        bool is_nearer = common_length(topic->name, lidar) > common_length(rig->file.imu.topic, lidar);
        relief_error cause;
        if ((rig->imu_topic == NO_TOPIC || is_nearer) && use_imu(cache, i, rig, &cause) != RELIEF_OK)
            note_left_out(rig, topic->name, cause.message);
    }
}

static relief_status choose_imu(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    const imu_source *imu = &rig->file.imu;
    if (*imu->rows || same_name(imu->topic, NO_IMU_TOPIC)) return RELIEF_OK;
    if (!*imu->topic) {
        use_nearest_imu(cache, rig);
        return RELIEF_OK;
    }
    int topic = relief_topics_find(cache, imu->topic);
    if (topic == NO_TOPIC || topic_at(cache, topic)->kind != KIND_IMU)
        return FAIL(error, RELIEF_NO_RESULT, "no Imu was received on %s, the imu.topic", imu->topic);
    TRY_AT(use_imu(cache, topic, rig, error), error, "the IMU on %s", imu->topic);
    return RELIEF_OK;
}

relief_status relief_choose_lidar_and_imu(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    const rig_file *file = &rig->file;
    /* Odometry that is running keeps what it started with. */
    if (!rig->active_sensors) {
        rig->tracked_lidar = relief_lidar_for_poses(cache, rig);
        if (rig->tracked_lidar < 0) return refuse_without_lidar(error);
        TRY(choose_imu(cache, rig, error));
    }
    relief_note_lidar_poses(&rig->notes, has_given_poses(rig), file->rig.sensors[rig->tracked_lidar].name,
                            rig->imu_topic == NO_TOPIC ? file->imu.rows : file->imu.topic);
    return RELIEF_OK;
}
