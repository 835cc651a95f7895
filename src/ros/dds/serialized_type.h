/* A Cyclone DDS type whose samples stay serialised, so that the decoders for bags serve the network too. */
#ifndef RELIEF_ROS_DDS_SERIALIZED_TYPE_H
#define RELIEF_ROS_DDS_SERIALIZED_TYPE_H

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>
#include <dds/version.h>

#include "formats/common/bytes.h"

#define IS_CYCLONE_0_10 (DDS_VERSION_MAJOR == 0) /* The release after it is 11. */

typedef struct serialized_sample {
    struct ddsi_serdata base;
    uint64_t writer_sequence; /* the number that its writer gave it on the wire */
    uint32_t sequence; /* counts the arrivals on its topic from 1, so a gap shows that a reader dropped samples */
    uint32_t size;     /* bytes */
    uint8_t data[];
} serialized_sample;

/* A negative result is a DDS error code. dds_write on this topic takes a pointer to `bytes`.
 * `type` may be NULL; what it receives lasts as long as the topic. */
dds_entity_t relief_create_serialized_topic(dds_entity_t participant, const char *name, const char *type_name,
                                            const struct ddsi_sertype **type);

/* Copies a message into a sample for dds_writecdr. Gives NULL if there is no memory. */
struct ddsi_serdata *relief_create_sample(const struct ddsi_sertype *type, bytes message);

/* Gives the inner state of the participant's instance of Cyclone, or NULL if there is no memory. */
struct ddsi_domaingv *relief_cyclone_state(dds_entity_t participant);

#endif
