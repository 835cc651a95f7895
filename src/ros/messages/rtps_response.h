/* The RTPS packet that carries a service's response together with the identity of its request, as DDS-RPC has it. */
#ifndef RELIEF_ROS_MESSAGES_RTPS_RESPONSE_H
#define RELIEF_ROS_MESSAGES_RTPS_RESPONSE_H

#include "formats/common/packer.h"

typedef struct sample_identity {
    const uint8_t *writer; /* its GUID, of 16 bytes */
    uint64_t sequence;     /* from 1 */
} sample_identity;

/* Replaces what `out` holds. The packet is for the request's participant. `response` is a whole CDR message; one that
 * does not fit into a UDP datagram is refused. */
relief_status relief_encode_rtps_response(packer *out, sample_identity own, sample_identity request,
                                          const buffer *response, relief_error *error);

#endif
