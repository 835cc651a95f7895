/* What the names of topics and frames tell. REP 105 gives the usual names of frames. */
#ifndef RELIEF_ROS_TF_NAMES_H
#define RELIEF_ROS_TF_NAMES_H

#include <string.h>

#include "formats/text/text.h"

static inline bool same_name(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* Letter case is ignored. */
static inline bool name_contains(const char *name, const char *word) { return strcasestr(name, word) != NULL; }

/* `words` ends with NULL. */
static inline bool name_contains_any(const char *name, const char *const *words) {
    for (; *words; words++)
        if (name_contains(name, *words)) return true;
    return false;
}

static inline const char *without_leading_slash(const char *name) { return *name == '/' ? name + 1 : name; }

/* Any namespace may stand before the name. */
static inline bool is_base_name(const char *frame) {
    return same_name(basename(frame), "base_link") || same_name(basename(frame), "base_footprint");
}

/* Parts of a robot have such names too. A Velodyne stands on velodyne_base_link. */
static inline bool resembles_base_name(const char *frame) {
    const char *name = basename(frame);
    return same_name(name, "base") || same_name(name, "body") || same_name(name, "trunk") ||
           same_name(name, "chassis") || relief_has_suffix(name, "base_link") ||
           relief_has_suffix(name, "base_footprint");
}

static inline bool is_world_name(const char *frame) {
    return name_contains(basename(frame), "odom") || relief_has_suffix(frame, "map") ||
           relief_has_suffix(frame, "world");
}

/* A pose on such a topic says where the robot should go. */
static inline bool is_command_name(const char *topic) {
    static const char *const commands[] = {"goal", "target", "setpoint", NULL};
    return name_contains_any(topic, commands);
}

static inline bool is_optical_name(const char *frame) { return name_contains(frame, "optical"); }

#endif
