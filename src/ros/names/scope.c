/* A node in a namespace looks there first. It looks outside only where no other robot could be meant, since a map
 * made from another robot's sensors would be wrong, and would look right. */
#include "ros/names/scope.h"

#include "base/portable.h"
#include "ros/tf/names.h"

/* A namespace that has one of these topics holds a robot. The longer of two that end alike stands first. */
static const char *const SIGNS_OF_A_ROBOT[] = {"/platform/odom", "/odometry/filtered", "/odom", "/odometry",
                                               "/cmd_vel",       "/joint_states",      "/tf",   "/robot_description"};

typedef struct robot_namespace {
    ros_name space;
    unsigned signs; /* a bit for each that it has */
} robot_namespace;

/* Topics of one role can stand in for each other. The other kinds of message are each a role of their own. */
enum { ROLE_RANGES, ROLE_POSES, ROLE_TRANSFORMS, ROLE_STATIC_TRANSFORMS, FIRST_OTHER_ROLE };

static bool is_static(const char *topic) { return relief_has_suffix(topic, "_static"); }

static uint64_t role_bit(const char *topic, message_kind kind) {
    if (is_range_kind(kind)) return 1U << ROLE_RANGES;
    if (is_pose_kind(kind)) return 1U << ROLE_POSES;
    if (kind == KIND_TRANSFORMS) return 1U << (is_static(topic) ? ROLE_STATIC_TRANSFORMS : ROLE_TRANSFORMS);
    return (uint64_t)1 << (FIRST_OTHER_ROLE + kind);
}

static size_t robot_count(const topic_scope *scope) { return scope->robots.size / sizeof(robot_namespace); }
static robot_namespace *robot_at(const topic_scope *scope, size_t i) {
    return (robot_namespace *)scope->robots.data + i;
}

static robot_namespace *find_robot(const topic_scope *scope, const char *space) {
    for (size_t i = 0; i < robot_count(scope); i++)
        if (same_name(robot_at(scope, i)->space, space)) return robot_at(scope, i);
    return NULL;
}

void relief_scope_free(topic_scope *scope) {
    relief_buffer_free(&scope->named);
    relief_buffer_free(&scope->robots);
}

relief_status relief_scope_name(topic_scope *scope, const char *topic, relief_error *error) {
    ros_name name = "";
    append_to_name(name, topic);
    return relief_buffer_append(&scope->named, name, sizeof name, error);
}

relief_status relief_scope_see(topic_scope *scope, const char *topic, message_kind kind, relief_error *error) {
    if (kind != KIND_OTHER && relief_is_in_namespace(topic, scope->names->space))
        scope->own_roles |= role_bit(topic, kind);
    for (int i = 0; i < LENGTH(SIGNS_OF_A_ROBOT); i++) {
        if (!relief_has_suffix(topic, SIGNS_OF_A_ROBOT[i])) continue;
        robot_namespace added = {.signs = 1U << i};
        memcpy(added.space, topic, strlen(topic) - strlen(SIGNS_OF_A_ROBOT[i]));
        /* Robots may share the root's /tf. */
        if (same_name(topic, "/tf")) return RELIEF_OK;
        robot_namespace *known = find_robot(scope, added.space);
        if (!known) return relief_buffer_append(&scope->robots, &added, sizeof added, error);
        known->signs |= added.signs;
        break;
    }
    return RELIEF_OK;
}

/* A namespace around the node's, such as the root, holds another robot only if both have the same sign. Otherwise it
 * may hold those drivers of this robot that were started without the namespace. */
static bool is_other_robot(const topic_scope *scope, const robot_namespace *robot) {
    const char *own_space = scope->names->space;
    if (same_name(robot->space, own_space) || relief_is_in_namespace(robot->space, own_space)) return false;
    if (!relief_is_in_namespace(own_space, robot->space)) return true;
    const robot_namespace *own = find_robot(scope, own_space);
    return own && (own->signs & robot->signs);
}

static size_t folder_length(const char *topic) { return (size_t)(basename(topic) - topic); }

/* A camera's calibration lies beside its images, or one level above a transport such as .../compressedDepth. */
static bool is_named(const topic_scope *scope, const char *topic, message_kind kind) {
    for (size_t at = 0; at < scope->named.size; at += sizeof(ros_name)) {
        const char *named = (const char *)scope->named.data + at;
        if (same_name(named, topic)) return true;
        if (kind == KIND_CAMERA_INFO && strncmp(named, topic, folder_length(topic)) == 0) return true;
    }
    return false;
}

/* Tells whether the topic lies directly in the root, or in another namespace around the node's. */
static bool is_above_node(const topic_scope *scope, const char *topic) {
    return strncmp(scope->names->space, topic, folder_length(topic)) == 0;
}

static topic_standing judge_transforms(const topic_scope *scope, const char *topic) {
    const char *usual_name = is_static(topic) ? "/tf_static" : "/tf";
    if (relief_is_remapped(scope->names, usual_name)) {
        ros_name chosen;
        relief_resolve_name(scope->names, usual_name, chosen);
        return same_name(topic, chosen) ? TOPIC_OWN : TOPIC_FOREIGN;
    }
    if (relief_is_in_namespace(topic, scope->names->space)) return TOPIC_OWN;
    bool has_own = scope->own_roles & role_bit(topic, KIND_TRANSFORMS);
    return is_above_node(scope, topic) && !has_own ? TOPIC_FALLBACK : TOPIC_FOREIGN;
}

topic_standing relief_scope_judge(const topic_scope *scope, const char *topic, message_kind kind) {
    if (is_named(scope, topic, kind)) return TOPIC_OWN;
    if (kind == KIND_TRANSFORMS) return judge_transforms(scope, topic);
    if (relief_is_in_namespace(topic, scope->names->space)) return TOPIC_OWN;
    bool is_alone = true;
    for (size_t i = 0; i < robot_count(scope); i++) {
        if (!is_other_robot(scope, robot_at(scope, i))) continue;
        if (relief_is_in_namespace(topic, robot_at(scope, i)->space)) return TOPIC_FOREIGN;
        is_alone = false;
    }
    if (!is_alone || (scope->own_roles & role_bit(topic, kind))) return TOPIC_DOUBTFUL;
    /* If this robot's topics have a namespace, then /front/points might be those of a robot named "front". */
    return is_above_node(scope, topic) || !scope->own_roles ? TOPIC_FALLBACK : TOPIC_DOUBTFUL;
}
