/* A DDS participant's readers and writers, made by ROS 2's conventions and announced in ROS 2's graph of nodes. */
#ifndef RELIEF_ROS_DDS_ENDPOINTS_H
#define RELIEF_ROS_DDS_ENDPOINTS_H

#include "formats/common/packer.h"
#include "ros/dds/domain.h"
#include "ros/dds/serialized_type.h"
#include "ros/messages/output_topics.h"
#include "ros/names/names.h"

/* The size of an entity's id in the graph message. It changed with ROS 2 Iron, which also added type hashes. */
enum { GID_BYTES_UNTIL_HUMBLE = 24, GID_BYTES_SINCE_IRON = 16 };

typedef struct ros_endpoints {
    ros_domain domain;
    dds_entity_t graph_writer;
    buffer reader_guids, writer_guids; /* of dds_guid_t */
    bool has_changed;                  /* since they were last announced */
} ros_endpoints;

typedef struct endpoint_description {
    const char *prefix, *name, *suffix; /* The ROS topic /tf is the DDS topic rt/tf. The suffix may be NULL. */
    const char *dds_type;
    const char *type_hash; /* if it is NULL, `user_data` is announced as it is */
    const char *user_data;
    delivery delivery;
    int depth; /* messages that are kept */
} endpoint_description;

/* Call it once the domain has been joined. */
relief_status relief_endpoints_start(ros_endpoints *endpoints, relief_error *error);

/* This leaves the domain too. */
void relief_endpoints_close(ros_endpoints *endpoints);

/* `type`, which may be NULL, receives the type for relief_create_sample. */
relief_status relief_create_writer(ros_endpoints *endpoints, const endpoint_description *description,
                                   dds_entity_t *writer, const struct ddsi_sertype **type, relief_error *error);

/* The reader wakes `waitset` while it holds a message. */
relief_status relief_create_reader(ros_endpoints *endpoints, const endpoint_description *description,
                                   dds_entity_t waitset, dds_entity_t *reader, relief_error *error);
void relief_delete_reader(ros_endpoints *endpoints, dds_entity_t reader);

/* `reader` may be the error code of a failed creation. */
relief_status relief_attach_reader(dds_entity_t waitset, dds_entity_t reader, const char *name, relief_error *error);

/* Takes the next message, or gives NULL. The caller must ddsi_serdata_unref it. */
serialized_sample *relief_take_sample(dds_entity_t reader, dds_sample_info_t *info);

/* Lists a writer as the node's, which may be one of another participant. */
relief_status relief_list_writer(ros_endpoints *endpoints, dds_entity_t writer, relief_error *error);

/* Tells tools such as `ros2 node info` a node's name and its endpoints. `message` is memory to work in. */
relief_status relief_announce_node(ros_endpoints *endpoints, const char *space, const char *node, size_t gid_bytes,
                                   packer *message, relief_error *error);

static inline dds_guid_t guid_of(dds_entity_t entity) {
    dds_guid_t guid = {0};
    dds_get_guid(entity, &guid);
    return guid;
}

static inline bool same_guid(dds_guid_t a, dds_guid_t b) { return memcmp(&a, &b, sizeof a) == 0; }

static inline void write_message(dds_entity_t writer, const packer *message) {
    bytes serialized = bytes_of(message->data.data, message->data.size);
    dds_write(writer, &serialized);
}

#endif
