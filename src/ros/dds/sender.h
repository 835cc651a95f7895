/* Writes one topic's messages on a thread of its own, since a slow network makes a write block. */
#ifndef RELIEF_ROS_DDS_SENDER_H
#define RELIEF_ROS_DDS_SENDER_H

#include "ros/dds/serialized_type.h"

typedef struct background_sender background_sender;

/* Gives NULL if there is no memory or no thread. */
background_sender *relief_sender_create(dds_entity_t writer);

/* Waits for the write that is under way. */
void relief_sender_destroy(background_sender *sender);

/* Asking the writer itself would wait for a write that is under way. */
bool relief_sender_has_subscriber(const background_sender *sender);

/* Takes over the sample, and returns at once. It replaces one that is still waiting. */
void relief_sender_post(background_sender *sender, struct ddsi_serdata *sample);

#endif
