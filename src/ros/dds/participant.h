/* A ROS 2 node's place on the network: it finds publishers, subscribes, publishes and serves, through Cyclone DDS. */
#ifndef RELIEF_ROS_DDS_PARTICIPANT_H
#define RELIEF_ROS_DDS_PARTICIPANT_H

#include "formats/common/packer.h"
#include "ros/messages/output_topics.h"
#include "ros/messages/service_type.h"
#include "ros/names/names.h"

typedef struct ros_participant ros_participant;

/* Another node's publisher or subscriber. */
typedef struct endpoint_info {
    char topic[MAX_NAME_BYTES];     /* such as "/tf" */
    char type[MAX_NAME_BYTES];      /* such as "tf2_msgs::msg::dds_::TFMessage_" */
    char user_data[MAX_NAME_BYTES]; /* holds the type's hash since ROS 2 Iron */
    delivery delivery;
} endpoint_info;

/* It may be opened and closed many times. Start with `publisher` set and the rest zero. */
typedef struct ros_subscription {
    endpoint_info publisher;
    int32_t dds_reader; /* 0 while it is closed */
    uint32_t last_sequence;
    int64_t opened_at; /* nanoseconds on the system's clock */
} ros_subscription;

static inline bool is_subscribed(const ros_subscription *subscription) { return subscription->dds_reader != 0; }

/* Joins the domain that ROS's environment variables name, and advertises the output topics that are not optional.
 * `names` must outlive the participant. */
relief_status relief_participant_create(const ros_names *names, ros_participant **created, relief_error *error);
void relief_participant_destroy(ros_participant *participant);
int relief_participant_domain_id(const ros_participant *participant);

/* Returns when a message, a request or a new endpoint has arrived, or when the time is up. */
void relief_participant_wait(ros_participant *participant, double seconds);

/* Each gives every discovered endpoint once. It is false when there is no new one. */
bool relief_participant_next_publisher(ros_participant *participant, endpoint_info *publisher);
bool relief_participant_next_subscriber(ros_participant *participant, endpoint_info *subscriber);

/* The subscription keeps the last `depth` messages. */
relief_status relief_participant_subscribe(ros_participant *participant, ros_subscription *subscription, int depth,
                                           relief_error *error);
void relief_participant_unsubscribe(ros_participant *participant, ros_subscription *subscription);

/* The message is valid until the next call. `*missed`, unless that is NULL, grows by the number that the subscription
 * dropped before it. */
bool relief_participant_take(ros_participant *participant, ros_subscription *subscription, bytes *message,
                             size_t *missed);

/* Offers an optional topic. A second call does nothing. */
relief_status relief_participant_advertise(ros_participant *participant, output_topic_id topic, relief_error *error);
bool relief_participant_is_advertised(const ros_participant *participant, output_topic_id topic);
bool relief_participant_has_subscriber(const ros_participant *participant, output_topic_id topic);

/* It never waits for a subscriber. It does nothing on a topic that is not advertised. */
void relief_participant_publish(ros_participant *participant, output_topic_id topic, const packer *message);

/* Waits until the subscribers have the topic's last message, or until the time is up. */
void relief_participant_flush(ros_participant *participant, output_topic_id topic, double seconds);

/* Offers a service. Its requests are answered within relief_participant_serve. `type` must outlive the participant. */
relief_status relief_participant_add_service(ros_participant *participant, const service_type *type, void *context,
                                             relief_error *error);
relief_status relief_participant_serve(ros_participant *participant, relief_error *error);

/* Tells tools such as `ros2 node info` the node's name and its topics, if they have changed. */
relief_status relief_participant_update_graph(ros_participant *participant, relief_error *error);

#endif
