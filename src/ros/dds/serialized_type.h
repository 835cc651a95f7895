/* A Cyclone DDS type whose samples stay serialised, so that the decoders for bags serve the network too. */
#ifndef RELIEF_ROS_DDS_SERIALIZED_TYPE_H
#define RELIEF_ROS_DDS_SERIALIZED_TYPE_H

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>

typedef struct serialized_sample {
    struct ddsi_serdata base;
    uint32_t sequence; /* counts the arrivals on its topic from 1, so a gap shows that a reader dropped samples */
    uint32_t size;     /* bytes */
    uint8_t data[];
} serialized_sample;

/* A negative result is a DDS error code. dds_write on this topic takes a pointer to `bytes`. */
dds_entity_t relief_create_serialized_topic(dds_entity_t participant, const char *name, const char *type_name);

#endif
