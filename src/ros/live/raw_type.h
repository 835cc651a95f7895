/* A Cyclone DDS type whose samples stay serialised, so that the bags' decoders serve the network too. */
#ifndef RELIEF_ROS_RAW_TYPE_H
#define RELIEF_ROS_RAW_TYPE_H

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>

typedef struct raw_sample {
    struct ddsi_serdata base;
    uint32_t number; /* of arrival on its topic, from 1: a gap shows what the reader's history dropped */
    uint32_t size;
    uint8_t data[];
} raw_sample;

/* A negative result is DDS's code of failure. dds_write on the topic takes a `bytes`. */
dds_entity_t relief_raw_topic(dds_entity_t participant, const char *name, const char *type);

#endif
