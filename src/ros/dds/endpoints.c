/* Quality of service, user data and the graph message. */
#include "ros/dds/endpoints.h"

#include <stdio.h>

#include "ros/dds/cyclone_internals.h"
#include "ros/messages/cdr_writer.h"

typedef char dds_name[2 * MAX_NAME_BYTES];

static relief_status check_dds(dds_return_t result, const char *what, relief_error *error) {
    if (result >= 0) return RELIEF_OK;
    return FAIL(error, RELIEF_UNAVAILABLE, "DDS failed on %s: %s", what, dds_strretcode(result));
}

/* The blocking time is zero, since the node must never wait for a slow subscriber. */
static dds_qos_t *create_qos(const endpoint_description *description) {
    bool is_reliable = description->delivery != DELIVERY_BEST_EFFORT;
    bool is_latched = description->delivery == DELIVERY_LATCHED;
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, is_reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_durability(qos, is_latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, description->depth);
    char user_data[MAX_NAME_BYTES];
    if (description->type_hash)
        snprintf(user_data, sizeof user_data, "typehash=RIHS01_%s;", description->type_hash);
    else
        snprintf(user_data, sizeof user_data, "%s", description->user_data);
    dds_qset_userdata(qos, user_data, strlen(user_data));
    return qos;
}

static dds_entity_t create_topic(const ros_endpoints *endpoints, const endpoint_description *description,
                                 const struct ddsi_sertype **type) {
    dds_name name;
    snprintf(name, sizeof name, "%s%s%s", description->prefix, description->name,
             description->suffix ? description->suffix : "");
    return relief_create_serialized_topic(endpoints->domain.participant, name, description->dds_type, type);
}

static relief_status create_unlisted_writer(ros_endpoints *endpoints, const endpoint_description *description,
                                            dds_entity_t *writer, const struct ddsi_sertype **type,
                                            relief_error *error) {
    dds_entity_t topic = create_topic(endpoints, description, type);
    TRY(check_dds(topic, description->name, error));
    dds_qos_t *qos = create_qos(description);
    dds_entity_t created = dds_create_writer(endpoints->domain.participant, topic, qos, NULL);
    dds_delete_qos(qos);
    TRY(check_dds(created, description->name, error));
    *writer = created;
    return RELIEF_OK;
}

relief_status relief_endpoints_start(ros_endpoints *endpoints, relief_error *error) {
    const endpoint_description graph = {.prefix = "",
                                        .name = "ros_discovery_info",
                                        .dds_type = "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
                                        .user_data = "",
                                        .delivery = DELIVERY_LATCHED,
                                        .depth = 1};
    return create_unlisted_writer(endpoints, &graph, &endpoints->graph_writer, NULL, error);
}

void relief_endpoints_close(ros_endpoints *endpoints) {
    relief_leave_domain(&endpoints->domain);
    relief_buffer_free(&endpoints->reader_guids);
    relief_buffer_free(&endpoints->writer_guids);
}

static relief_status list_entity(ros_endpoints *endpoints, buffer *guids, dds_entity_t entity, relief_error *error) {
    dds_guid_t guid = guid_of(entity);
    endpoints->has_changed = true;
    return relief_buffer_append(guids, &guid, sizeof guid, error);
}

relief_status relief_list_writer(ros_endpoints *endpoints, dds_entity_t writer, relief_error *error) {
    return list_entity(endpoints, &endpoints->writer_guids, writer, error);
}

relief_status relief_create_writer(ros_endpoints *endpoints, const endpoint_description *description,
                                   dds_entity_t *writer, const struct ddsi_sertype **type, relief_error *error) {
    TRY(create_unlisted_writer(endpoints, description, writer, type, error));
    return relief_list_writer(endpoints, *writer, error);
}

relief_status relief_attach_reader(dds_entity_t waitset, dds_entity_t reader, const char *name, relief_error *error) {
    TRY(check_dds(reader, name, error));
    dds_entity_t condition = dds_create_readcondition(reader, DDS_ANY_STATE);
    return check_dds(dds_waitset_attach(waitset, condition, 0), name, error);
}

relief_status relief_create_reader(ros_endpoints *endpoints, const endpoint_description *description,
                                   dds_entity_t waitset, dds_entity_t *reader, relief_error *error) {
    dds_entity_t topic = create_topic(endpoints, description, NULL);
    TRY(check_dds(topic, description->name, error));
    dds_qos_t *qos = create_qos(description);
    dds_qset_ignorelocal(qos, DDS_IGNORELOCAL_PARTICIPANT); /* the node's own /tf is no source of poses */
    dds_entity_t created = dds_create_reader(endpoints->domain.participant, topic, qos, NULL);
    dds_delete_qos(qos);
    TRY(relief_attach_reader(waitset, created, description->name, error));
    if (description->delivery == DELIVERY_RELIABLE) relief_catch_up_with_writers(created);
    *reader = created;
    return list_entity(endpoints, &endpoints->reader_guids, created, error);
}

void relief_delete_reader(ros_endpoints *endpoints, dds_entity_t reader) {
    dds_guid_t deleted = guid_of(reader);
    dds_guid_t *guids = endpoints->reader_guids.data;
    size_t count = endpoints->reader_guids.size / sizeof *guids;
    for (size_t i = 0; i < count; i++) {
        if (!same_guid(guids[i], deleted)) continue;
        guids[i] = guids[count - 1];
        endpoints->reader_guids.size -= sizeof *guids;
        break;
    }
    dds_entity_t topic = dds_get_topic(reader);
    dds_delete(reader);
    dds_delete(topic);
    endpoints->has_changed = true;
}

serialized_sample *relief_take_sample(dds_entity_t reader, dds_sample_info_t *info) {
    struct ddsi_serdata *taken = NULL;
    while (dds_takecdr(reader, &taken, 1, info, DDS_ANY_STATE) > 0) {
        if (info->valid_data) return (serialized_sample *)taken;
        ddsi_serdata_unref(taken);
        taken = NULL;
    }
    return NULL;
}

static void write_gid(packer *out, dds_guid_t guid, size_t gid_bytes) {
    pack_bytes(out, guid.v, sizeof guid.v);
    pack_number(out, 0, gid_bytes - sizeof guid.v);
}

static void write_gid_list(packer *out, const buffer *list, size_t gid_bytes) {
    const dds_guid_t *guids = list->data;
    size_t count = list->size / sizeof *guids;
    cdr_u32(out, count);
    for (size_t i = 0; i < count; i++)
        write_gid(out, guids[i], gid_bytes);
}

/* The message is rmw_dds_common's ParticipantEntitiesInfo. */
relief_status relief_announce_node(ros_endpoints *endpoints, const char *space, const char *node, size_t gid_bytes,
                                   packer *message, relief_error *error) {
    cdr_begin(message);
    write_gid(message, guid_of(endpoints->domain.participant), gid_bytes);
    cdr_u32(message, 1); /* nodes */
    cdr_string(message, *space ? space : "/");
    cdr_string(message, node);
    write_gid_list(message, &endpoints->reader_guids, gid_bytes);
    write_gid_list(message, &endpoints->writer_guids, gid_bytes);
    TRY(cdr_finish(message, error));
    write_message(endpoints->graph_writer, message);
    endpoints->has_changed = false;
    return RELIEF_OK;
}
