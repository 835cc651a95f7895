/* A ROS 2 node's place on the network: it finds publishers, subscribes and publishes, through Cyclone DDS. */
#ifndef RELIEF_ROS_DDS_PARTICIPANT_H
#define RELIEF_ROS_DDS_PARTICIPANT_H

#include "formats/bag/bag.h"
#include "formats/common/packer.h"
#include "ros/messages/output_topics.h"

typedef struct ros_participant ros_participant;

/* Another node's publisher. */
typedef struct publisher_info {
    char topic[MAX_NAME_BYTES];     /* such as "/tf" */
    char type[MAX_NAME_BYTES];      /* such as "tf2_msgs::msg::dds_::TFMessage_" */
    char user_data[MAX_NAME_BYTES]; /* holds the type's hash since ROS 2 Iron */
    bool is_latched;                /* reliable and transient-local, so a late subscriber gets its last messages */
} publisher_info;

/* It may be opened and closed many times. Start with `publisher` set and the rest zero. */
typedef struct ros_subscription {
    publisher_info publisher;
    int32_t dds_topic;
    int32_t dds_reader; /* 0 while it is closed */
    uint32_t last_sequence;
} ros_subscription;

static inline bool is_subscribed(const ros_subscription *subscription) { return subscription->dds_reader != 0; }

/* Joins the domain that ROS's environment variables name, and advertises the output topics. */
relief_status relief_participant_create(ros_participant **created, relief_error *error);
void relief_participant_destroy(ros_participant *participant);
int relief_participant_domain_id(const ros_participant *participant);

/* Returns when a message or a new publisher has arrived, or when the time is up. */
void relief_participant_wait(ros_participant *participant, double seconds);

/* Gives each discovered publisher once. It is false when there is no new one. */
bool relief_participant_next_publisher(ros_participant *participant, publisher_info *publisher);

/* The subscription keeps the last `depth` messages. */
relief_status relief_participant_subscribe(ros_participant *participant, ros_subscription *subscription, int depth,
                                           relief_error *error);
void relief_participant_unsubscribe(ros_participant *participant, ros_subscription *subscription);

/* The message is valid until the next call. `*missed` grows by the number that the subscription dropped before it. */
bool relief_participant_take(ros_participant *participant, ros_subscription *subscription, bytes *message,
                             size_t *missed);

bool relief_participant_has_subscriber(const ros_participant *participant, output_topic_id topic);
void relief_participant_publish(ros_participant *participant, output_topic_id topic, const packer *message);

/* Tells tools such as `ros2 node info` the node's name and its topics, if they have changed. */
relief_status relief_participant_update_graph(ros_participant *participant, relief_error *error);

#endif
