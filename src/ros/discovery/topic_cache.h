/* What has been received so far, from a bag or the network: each topic's first valid message, and the recent poses. */
#ifndef RELIEF_ROS_DISCOVERY_TOPIC_CACHE_H
#define RELIEF_ROS_DISCOVERY_TOPIC_CACHE_H

#include "formats/rig/rig_file.h"
#include "ros/messages/camera_info.h"
#include "ros/messages/range.h"
#include "ros/tf/tree.h"

enum { NO_TOPIC = -1 };

typedef struct cached_topic {
    char name[MAX_NAME_BYTES];
    message_kind kind;
    wire_format format;
    char unreadable[2 * MAX_NAME_BYTES]; /* why Relief can take no ranges from its messages, or empty */

    bool has_message; /* a valid message has filled those of the fields below that its kind has */
    ros_header header;
    char child_frame[MAX_NAME_BYTES];
    char encoding[MAX_ENCODING_BYTES];
    int width, height; /* of a depth image or a picture; 0 for any other image */
    bool is_picture;   /* the user named it for a sensor of type image */
    uint64_t returns;  /* pixels or points */
    uint64_t readings; /* those of them that hold a range; 1 for an IMU's message that can be used */
    camera_info camera;
    float depth_units; /* metres */
    pose_history poses;
} cached_topic;

typedef struct topic_cache {
    buffer topics; /* of cached_topic, indexed in the order in which they were added */
    tf_tree tree;
    range_message sample;  /* the memory into which first messages are decoded */
    buffer scratch;        /* for decompression */
    const char *chosen_tf; /* the /tf topic of the robot that the user chose among several, or NULL */
    bool awaits_no_poses;  /* the owner of the cache knows that no other source of poses will turn up */
    const rig_file *given; /* the user's settings, or NULL */
} topic_cache;

static inline int topic_count(const topic_cache *cache) { return (int)(cache->topics.size / sizeof(cached_topic)); }
static inline cached_topic *topic_at(const topic_cache *cache, int topic) {
    return (cached_topic *)cache->topics.data + topic;
}

/* Gives the length of the name without the last level, such as "/zstd", that a transport plugin added to it. */
size_t relief_base_topic_length(const cached_topic *topic);

void relief_topics_free(topic_cache *cache);
relief_status relief_topics_add(topic_cache *cache, const char *name, const char *type, wire_format format,
                                relief_error *error);

/* Gives NO_TOPIC if there is none of a kind that Relief knows. The leading slash is optional. */
int relief_topics_find(const topic_cache *cache, const char *name);

/* Tells whether the topic is in the namespace of another robot than the chosen one. */
bool relief_topics_is_of_other_robot(const topic_cache *cache, const cached_topic *topic);

/* Tells whether another message on the topic would add anything to the cache. */
bool relief_topics_needs(const topic_cache *cache, int topic);

relief_status relief_topics_receive(topic_cache *cache, int topic, bytes message, relief_error *error);

/* Call this before reading a bag again from its start. The tree keeps its shape. */
void relief_topics_clear_poses(topic_cache *cache);

#endif
