/* Subscribes to every topic that Relief can use, for as long as it is of use. */
#include "jobs/node/subscriptions.h"

#include <string.h>

#include "jobs/node/driving.h"
#include "jobs/node/inputs.h"

/* Seconds in which DDS finds what a network holds. A node in a namespace looks outside it only after this. */
#define LOOKING_TIME 1.0

/* Queue depths, in messages. A late frame is worth little, but every pose may be needed for interpolation. */
enum { SENSOR_QUEUE_DEPTH = 8, POSE_QUEUE_DEPTH = 512 };

typedef struct node_subscription {
    ros_subscription ros;
    message_kind kind;
    int topic; /* its index in the topic cache; NO_TOPIC while it is not taken for this robot's */
} node_subscription;

static int subscription_count(const relief_node *node) {
    return (int)(node->subscriptions.size / sizeof(node_subscription));
}

static node_subscription *subscription_at(const relief_node *node, int index) {
    return (node_subscription *)node->subscriptions.data + index;
}

/* A topic gets a second subscription only when one publisher of its type latches and another does not. */
static bool needs_subscription(const relief_node *node, const endpoint_info *publisher) {
    for (int i = 0; i < subscription_count(node); i++) {
        const endpoint_info *known = &subscription_at(node, i)->ros.publisher;
        if (strcmp(known->topic, publisher->topic) != 0) continue;
        if (known->delivery == publisher->delivery || strcmp(known->type, publisher->type) != 0) return false;
    }
    return true;
}

static relief_status add_publisher(relief_node *node, endpoint_info *publisher, relief_error *error) {
    node->publishers++;
    bool is_input;
    TRY(relief_node_match_input(node, publisher, &is_input, error));
    if (is_input) return RELIEF_OK;
    message_kind kind = relief_message_kind(publisher->topic, publisher->type, WIRE_CDR);
    TRY(relief_scope_see(&node->scope, publisher->topic, kind, error));
    if (kind == KIND_OTHER || subscription_count(node) == MAX_TOPICS) return RELIEF_OK;
    /* Sensors are always read best-effort, which is compatible with every publisher. */
    if (is_range_kind(kind) || publisher->delivery != DELIVERY_LATCHED) publisher->delivery = DELIVERY_BEST_EFFORT;
    if (!needs_subscription(node, publisher)) return RELIEF_OK;
    node_subscription added = {.ros.publisher = *publisher, .kind = kind, .topic = NO_TOPIC};
    return relief_buffer_append(&node->subscriptions, &added, sizeof added, error);
}

/* ---- Keeping to the node's own robot ---- */

bool relief_node_has_looked_around(const relief_node *node, double now) {
    return !*node->arguments.names.space || now - node->joined_at > LOOKING_TIME;
}

/* A topic that turns out to be another robot's is dropped. If it was being mapped, the map cannot be trusted. */
static relief_status drop_topic(relief_node *node, node_subscription *subscription, relief_error *error) {
    const discovered_rig *rig = &node->sync.rig;
    bool is_in_use = node->sync.has_rig && rig->pose_topic == subscription->topic;
    for (int i = 0; i < rig_sensor_count(rig); i++)
        is_in_use |= rig->sensors[i].topic == subscription->topic;
    if (is_in_use)
        return FAIL(error, RELIEF_NO_RESULT,
                    "%s has turned out to be another robot's; name this robot's topics with ros.topics and "
                    "ros.pose_topic",
                    subscription->ros.publisher.topic);
    if (is_subscribed(&subscription->ros)) relief_participant_unsubscribe(node->participant, &subscription->ros);
    cached_topic *cached = topic_at(&node->sync.topics, subscription->topic);
    cached->kind = KIND_OTHER;
    cached->has_message = false;
    subscription->topic = NO_TOPIC;
    return RELIEF_OK;
}

/* Only a topic of this robot enters the cache, from which the rig is discovered. */
static relief_status judge_topic(relief_node *node, node_subscription *subscription, double now, relief_error *error) {
    const endpoint_info *publisher = &subscription->ros.publisher;
    topic_cache *topics = &node->sync.topics;
    topic_standing standing = relief_scope_judge(&node->scope, publisher->topic, subscription->kind);
    if (subscription->topic != NO_TOPIC)
        return standing == TOPIC_FOREIGN ? drop_topic(node, subscription, error) : RELIEF_OK;
    bool is_wanted = standing == TOPIC_OWN || (standing == TOPIC_FALLBACK && relief_node_has_looked_around(node, now));
    if (!is_wanted && (is_range_kind(subscription->kind) || is_pose_kind(subscription->kind)))
        stpcpy(node->outside_topic, publisher->topic);
    if (!is_wanted || topic_count(topics) == MAX_TOPICS) return RELIEF_OK;
    subscription->topic = relief_topics_find(topics, publisher->topic);
    if (subscription->topic != NO_TOPIC) return RELIEF_OK;
    TRY(relief_topics_add(topics, publisher->topic, publisher->type, WIRE_CDR, error));
    subscription->topic = topic_count(topics) - 1;
    return RELIEF_OK;
}

static relief_status follow_network(relief_node *node, double now, relief_error *error) {
    bool has_changed = !node->sync.has_rig;
    endpoint_info endpoint;
    while (relief_participant_next_publisher(node->participant, &endpoint)) {
        TRY(add_publisher(node, &endpoint, error));
        has_changed = true;
    }
    while (relief_participant_next_subscriber(node->participant, &endpoint)) {
        TRY(relief_node_match_listener(node, &endpoint, error));
        /* Viewers subscribe to what they like, but only a robot's base listens to commands. */
        if (!relief_has_suffix(endpoint.topic, "/cmd_vel")) continue;
        TRY(relief_scope_see(&node->scope, endpoint.topic, KIND_OTHER, error));
        has_changed = true;
    }
    if (has_changed) *node->outside_topic = '\0';
    for (int i = 0; has_changed && i < subscription_count(node); i++)
        TRY(judge_topic(node, subscription_at(node, i), now, error));
    return RELIEF_OK;
}

/* ---- Messages ---- */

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
        relief_pose base;
        if (node->driving && !is_sensor && relief_sync_latest_pose(&node->sync, &base))
            relief_node_drive_by_pose(node, &base);
    }
    return RELIEF_OK;
}

/* The clock is read first, so that whatever was sent before its time is at hand when that time's command is made. */
relief_status relief_node_receive(relief_node *node, double now, relief_error *error) {
    relief_node_read_clock(node);
    TRY(follow_network(node, now, error));
    for (int i = 0; i < subscription_count(node); i++)
        if (subscription_at(node, i)->topic != NO_TOPIC) TRY(serve(node, subscription_at(node, i), now, error));
    return RELIEF_OK;
}
