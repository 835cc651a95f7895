/* ROS 2's topics, over Cyclone DDS. */
#ifndef RELIEF_ROS_BUS_H
#define RELIEF_ROS_BUS_H

#include "formats/bag/bag.h"
#include "ros/encode.h"

typedef struct bus bus;

/* A publisher that was discovered. */
typedef struct offer {
    char name[LONGEST_NAME], type[LONGEST_NAME]; /* "/tf" and "tf2_msgs::msg::dds_::TFMessage_" */
    char user_data[LONGEST_NAME];                /* since ROS 2 Iron, the type's hash */
    bool keeps_history;                          /* for those who join late */
} offer;

/* A subscription that may be opened and closed many times. All zeros but for `offered` is a closed one. */
typedef struct inlet {
    offer offered;
    int32_t topic, reader;
    uint32_t last_number;
} inlet;

/* It follows ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and CYCLONEDDS_URI. */
relief_status relief_bus_open(bus **opened, relief_error *error);
void relief_bus_close(bus *b);
int relief_bus_domain(const bus *b);

/* Returns when there is something to take, or the time is up. */
void relief_bus_wait(bus *b, double seconds);
bool relief_bus_next_offer(bus *b, offer *found);

relief_status relief_bus_subscribe(bus *b, inlet *in, int depth, relief_error *error);
void relief_bus_unsubscribe(bus *b, inlet *in);

/* Lends a message until the next call. `*missed` grows by those that were dropped before it, for being too old. */
bool relief_bus_take(bus *b, inlet *in, bytes *message, size_t *missed);

bool relief_bus_is_heard(const bus *b, sent_kind kind);
void relief_bus_send(bus *b, sent_kind kind, const packer *message);

/* Tells ROS's tools the node's name and what belongs to it, if that has changed. */
relief_status relief_bus_announce(bus *b, relief_error *error);

#endif
