/* Subscribes to every topic that Relief can use, for as long as it is of use. */
#include "jobs/node/subscriptions.h"

#include <string.h>

/* Queue depths, in messages. A late frame is worth little, but every pose may be needed for interpolation. */
enum { SENSOR_QUEUE_DEPTH = 8, POSE_QUEUE_DEPTH = 512 };

typedef struct node_subscription {
    ros_subscription ros;
    int topic; /* its index in the topic cache */
} node_subscription;

static int subscription_count(const relief_node *node) {
    return (int)(node->subscriptions.size / sizeof(node_subscription));
}

static node_subscription *subscription_at(const relief_node *node, int index) {
    return (node_subscription *)node->subscriptions.data + index;
}

/* A topic gets a second subscription only when one publisher of its type latches and another does not. */
static bool needs_subscription(const relief_node *node, int topic, const publisher_info *publisher) {
    for (int i = 0; i < subscription_count(node); i++) {
        const node_subscription *existing = subscription_at(node, i);
        if (existing->topic != topic) continue;
        const publisher_info *known = &existing->ros.publisher;
        if (known->is_latched == publisher->is_latched || strcmp(known->type, publisher->type) != 0) return false;
    }
    return true;
}

static relief_status add_publisher(relief_node *node, publisher_info *publisher, relief_error *error) {
    topic_cache *topics = &node->sync.topics;
    node->publishers++;
    message_kind kind = relief_message_kind(publisher->topic, publisher->type, WIRE_CDR);
    if (kind == KIND_OTHER || topic_count(topics) == MAX_TOPICS) return RELIEF_OK;
    /* Sensors are always read best-effort, which is compatible with every publisher. */
    if (is_range_kind(kind)) publisher->is_latched = false;

    node_subscription added = {.ros.publisher = *publisher, .topic = relief_topics_find(topics, publisher->topic)};
    if (!needs_subscription(node, added.topic, publisher)) return RELIEF_OK;
    if (added.topic == NO_TOPIC) {
        added.topic = topic_count(topics);
        TRY(relief_topics_add(topics, publisher->topic, publisher->type, WIRE_CDR, error));
    }
    return relief_buffer_append(&node->subscriptions, &added, sizeof added, error);
}

/* A damaged message is counted and reported, and does not stop the node. */
static relief_status pass_on(relief_node *node, const node_subscription *subscription, bytes message, double now,
                             relief_error *error) {
    relief_error cause;
    relief_status status = relief_sync_receive(&node->sync, subscription->topic, message, now, &cause);
    if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) return RELIEF_OK;
    relief_error_set(&node->last_damage, "a message on %s is damaged: %s", subscription->ros.publisher.topic,
                     cause.message);
    node->damaged++;
    node->damaged_at = now;
    return RELIEF_OK;
}

/* A topic that is of no more use is closed. A colour image, for example, is received only once. */
static relief_status serve(relief_node *node, node_subscription *subscription, double now, relief_error *error) {
    ros_subscription *ros = &subscription->ros;
    if (!relief_sync_needs(&node->sync, subscription->topic)) {
        if (is_subscribed(ros)) relief_participant_unsubscribe(node->participant, ros);
        return RELIEF_OK;
    }
    bool is_sensor = is_range_kind(topic_at(&node->sync.topics, subscription->topic)->kind);
    int depth = is_sensor ? SENSOR_QUEUE_DEPTH : POSE_QUEUE_DEPTH;
    if (!is_subscribed(ros)) TRY(relief_participant_subscribe(node->participant, ros, depth, error));

    /* One queue's worth at most is taken, so that a fast publisher cannot hold up the node. */
    for (int i = 0; i < depth; i++) {
        bytes message;
        size_t missed = 0;
        if (!relief_participant_take(node->participant, ros, &message, &missed)) break;
        if (is_sensor) {
            node->missed += missed;
            node->received_at = now;
        }
        TRY(pass_on(node, subscription, message, now, error));
    }
    return RELIEF_OK;
}

relief_status relief_node_receive(relief_node *node, double now, relief_error *error) {
    publisher_info publisher;
    while (relief_participant_next_publisher(node->participant, &publisher))
        TRY(add_publisher(node, &publisher, error));
    for (int i = 0; i < subscription_count(node); i++)
        TRY(serve(node, subscription_at(node, i), now, error));
    return RELIEF_OK;
}
