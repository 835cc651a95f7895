/* Chooses the source of the poses. The order is: the user's choice, /tf, an Odometry topic, a PoseStamped topic,
 * and last a lidar's scans. */
#include "ros/discovery/pose_source.h"

#include "ros/discovery/frames.h"
#include "ros/discovery/lidar_poses.h"
#include "ros/tf/names.h"

static void use_topic(const topic_cache *cache, int topic, discovered_rig *rig) {
    const cached_topic *poses = topic_at(cache, topic);
    ros_settings *names = &rig->file.ros;
    rig->pose_source = POSES_FROM_TOPIC;
    rig->pose_topic = topic;
    memcpy(names->pose_topic, poses->name, MAX_NAME_BYTES);
    memcpy(names->odometry_frame, poses->header.frame, MAX_NAME_BYTES);
    memcpy(rig->tracked_frame, poses->child_frame, MAX_NAME_BYTES);
    relief_find_base_frame(cache, rig);
}

static relief_status use_named_topic(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    const char *name = rig->file.ros.pose_topic;
    int topic = relief_topics_find(cache, name);
    if (topic == NO_TOPIC || !pose_count(&topic_at(cache, topic)->poses))
        return FAIL(error, RELIEF_NO_RESULT, "no Odometry or PoseStamped was received on %s, the ros.pose_topic", name);
    use_topic(cache, topic, rig);
    return RELIEF_OK;
}

/* A pose in one of the robot's own frames belongs to something that the robot sees, such as a marker. */
static bool may_be_robot_pose(const cached_topic *topic) {
    return pose_count(&topic->poses) && !is_command_name(topic->name) && !is_base_name(topic->header.frame) &&
           !is_optical_name(topic->header.frame);
}

/* Gives RELIEF_NO_RESULT, with no message, if there is no such topic. */
static relief_status use_only_topic_of(message_kind kind, const topic_cache *cache, discovered_rig *rig,
                                       relief_error *error) {
    relief_error list = {""};
    int found = NO_TOPIC;
    int count = 0;
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        if (topic->kind != kind || !may_be_robot_pose(topic)) continue;
        relief_error_append(&list, "%s%s", count ? ", " : "", topic->name);
        found = i;
        count++;
    }
    if (!count) return RELIEF_NO_RESULT;
    if (count > 1)
        return REFUSE(error, "the poses could come from any of %s; choose one, as with --set ros.pose_topic=%s",
                      list.message, topic_at(cache, found)->name);
    use_topic(cache, found, rig);
    return RELIEF_OK;
}

/* Robots that each have their own /tf topic use the same frame names, so their transforms can conflict. */
static relief_status use_tf(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    tf_chain chain = odometry_chain(cache, rig);
    rig->pose_source = POSES_FROM_TF;
    rig->poses_confirmed = chain.has_moved;
    if (!chain.conflict) return RELIEF_OK;
    const char *first = topic_at(cache, chain.conflict->first_topic)->name;
    const char *other = topic_at(cache, chain.conflict->other_topic)->name;
    return REFUSE(error, "both %s and %s move the frame \"%s\"; choose one, as with --set ros.pose_topic=%s", first,
                  other, chain.conflict->name, first);
}

static bool has_anything_travelled(const topic_cache *cache) {
    for (int i = 0; i < tf_frame_count(&cache->tree); i++)
        if (tf_frame_at(&cache->tree, i)->history.has_travelled) return true;
    for (int i = 0; i < topic_count(cache); i++)
        if (topic_at(cache, i)->kind == KIND_ODOMETRY && topic_at(cache, i)->poses.has_travelled) return true;
    return false;
}

static relief_status explain_missing_poses(const topic_cache *cache, const ros_settings *names, relief_error *error) {
    if (!*names->odometry_frame && !*names->base_frame && !cache->chosen_tf)
        return FAIL(error, RELIEF_NO_RESULT,
                    "there are no poses: no odometry in /tf, and no Odometry or PoseStamped. Give a file of them with "
                    "--set poses=FILE, or if the sensors stood still, say so with --still");
    const char *tf = cache->chosen_tf ? cache->chosen_tf : "/tf";
    const char *from = *names->odometry_frame ? names->odometry_frame : "an odometry frame";
    const char *to = *names->base_frame ? names->base_frame : "the sensors";
    return FAIL(error, RELIEF_NO_RESULT, "%s does not lead from %s to %s; see ros.odometry_frame and ros.base_frame",
                tf, from, to);
}

relief_status relief_choose_pose_source(const topic_cache *cache, const relief_recording_options *options,
                                        discovered_rig *rig, relief_error *error) {
    const ros_settings *names = &rig->file.ros;
    bool stands_still = options->stands_still;
    rig->poses_confirmed = true;
    rig->uses_scans = options->refines;
    if (options->ignores_poses) return relief_use_lidar_for_poses(cache, rig, error);
    if (stands_still || *rig->file.poses) {
        rig->pose_source = stands_still ? STANDING_STILL : POSES_FROM_FILE;
        relief_find_base_frame(cache, rig);
        return RELIEF_OK;
    }
    if (*names->pose_topic && !cache->chosen_tf) return use_named_topic(cache, rig, error);

    /* If the robot is known to have travelled, a transform that never changed is only there to connect the tree. */
    if (relief_find_odometry_in_tf(cache, has_anything_travelled(cache), rig)) return use_tf(cache, rig, error);
    if (!*names->odometry_frame && !cache->chosen_tf) {
        relief_status status = use_only_topic_of(KIND_ODOMETRY, cache, rig, error);
        if (status == RELIEF_NO_RESULT) status = use_only_topic_of(KIND_POSE, cache, rig, error);
        if (status != RELIEF_NO_RESULT) return status;
    }
    if (relief_find_odometry_in_tf(cache, false, rig)) return use_tf(cache, rig, error);

    bool has_lidar = relief_lidar_for_poses(cache, rig) >= 0;
    bool may_use_lidar = has_lidar && cache->awaits_no_poses;
    if (may_use_lidar && !options->refines && !relief_expects_poses(cache, names))
        return relief_use_lidar_for_poses(cache, rig, error);
    relief_status status = explain_missing_poses(cache, names, error);
    if (may_use_lidar && !options->refines)
        relief_error_append(error,
                            ". The robot seems to have odometry; --ignore-poses finds poses from the lidar instead");
    return status;
}
