/* The few things that need the inner state of Cyclone DDS, since its API offers no way to do them. */
#ifndef RELIEF_ROS_DDS_CYCLONE_INTERNALS_H
#define RELIEF_ROS_DDS_CYCLONE_INTERNALS_H

#include <dds/dds.h>

/* Creates the one participant of an instance of Cyclone, so that other vendors' type descriptions cannot crash it.
 * A negative result is a DDS error code. Free `*memory` once the instance has been deleted. */
dds_entity_t relief_create_guarded_participant(dds_entity_t instance, dds_domainid_t id, const dds_qos_t *qos,
                                               void **memory);

/* Makes a reliable, volatile reader ask each new writer for what that has sent to it already. A writer of Fast DDS may
 * know the reader long before Cyclone knows the writer, and Cyclone would skip the one message of a short-lived client.
 * It does nothing with Cyclone 11, which hides its readers. */
void relief_catch_up_with_writers(dds_entity_t reader);

/* Starts a second instance, with sockets and threads of its own, on the network and with the settings of the
 * participant's. `id` names it only within this process. A negative result is a DDS error code. */
dds_entity_t relief_create_twin_instance(dds_entity_t participant, dds_domainid_t id);

/* Makes a twin send through send_queues.h. It is false if that is not possible, as with Cyclone 11, which hides its
 * sockets. Otherwise call relief_release_send_queues once the instance has been deleted. */
bool relief_use_send_queues(dds_entity_t participant);
void relief_release_send_queues(void);

#endif
