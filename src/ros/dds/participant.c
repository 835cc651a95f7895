/* ROS 2's conventions for topics, quality of service and the node graph, on top of Cyclone DDS. */
#include "ros/dds/participant.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/text/text.h"
#include "ros/dds/domain.h"
#include "ros/dds/serialized_type.h"
#include "ros/messages/cdr_writer.h"

#define TOPIC_PREFIX "rt" /* The ROS topic /tf is the DDS topic rt/tf. */
#define PARTICIPANT_USER_DATA "enclave=/;"
#define GRAPH_TOPIC "ros_discovery_info"
#define GRAPH_TYPE "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_"

/* The size of an entity's id in the graph message. It changed with ROS 2 Iron, which also added type hashes. */
enum { GID_BYTES_UNTIL_HUMBLE = 24, GID_BYTES_SINCE_IRON = 16 };

struct ros_participant {
    int domain_id;
    dds_entity_t domain;
    dds_entity_t entity;
    dds_entity_t waitset;
    dds_entity_t publication_reader;
    dds_entity_t writers[OUTPUT_TOPIC_COUNT]; /* 0 for a topic that is not published */
    struct ddsi_serdata *taken;               /* the sample that the caller is reading */

    dds_entity_t graph_writer;
    buffer reader_guids; /* of dds_guid_t */
    size_t gid_bytes;    /* 0 until a publisher shows which release of ROS is running */
    bool graph_has_changed;
    packer graph_message;
};

static relief_status check_dds(dds_return_t result, const char *what, relief_error *error) {
    if (result >= 0) return RELIEF_OK;
    return FAIL(error, RELIEF_UNAVAILABLE, "DDS failed on %s: %s", what, dds_strretcode(result));
}

/* Latched means reliable and transient-local, and the opposite is best-effort and volatile.
 * The blocking time is zero, since the mapper must never wait for a slow subscriber. */
static dds_qos_t *create_qos(bool is_latched, int depth, const char *user_data) {
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, is_latched ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_durability(qos, is_latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, depth);
    dds_qset_userdata(qos, user_data, strlen(user_data));
    return qos;
}

static relief_status create_writer(ros_participant *participant, const char *dds_name, const char *dds_type,
                                   const char *user_data, dds_entity_t *writer, relief_error *error) {
    dds_entity_t topic = relief_create_serialized_topic(participant->entity, dds_name, dds_type);
    dds_qos_t *qos = create_qos(true, 1, user_data);
    *writer = dds_create_writer(participant->entity, topic, qos, NULL);
    dds_delete_qos(qos);
    return check_dds(*writer, dds_name, error);
}

static relief_status advertise(ros_participant *participant, relief_error *error) {
    for (int i = 0; i < OUTPUT_TOPIC_COUNT; i++) {
        const output_topic *topic = &relief_output_topics[i];
        if (!topic->dds_type) continue;
        char dds_name[MAX_NAME_BYTES];
        char user_data[MAX_NAME_BYTES];
        snprintf(dds_name, sizeof dds_name, TOPIC_PREFIX "%s", topic->name);
        snprintf(user_data, sizeof user_data, "typehash=RIHS01_%s;", topic->type_hash);
        TRY(create_writer(participant, dds_name, topic->dds_type, user_data, &participant->writers[i], error));
    }
    return create_writer(participant, GRAPH_TOPIC, GRAPH_TYPE, "", &participant->graph_writer, error);
}

/* `reader` may be the error code of a failed creation. */
static relief_status add_to_waitset(ros_participant *participant, dds_entity_t reader, const char *name,
                                    relief_error *error) {
    TRY(check_dds(reader, name, error));
    dds_entity_t condition = dds_create_readcondition(reader, DDS_ANY_STATE);
    return check_dds(dds_waitset_attach(participant->waitset, condition, 0), name, error);
}

static relief_status start(ros_participant *participant, relief_error *error) {
    TRY(relief_join_domain(&participant->domain_id, &participant->domain, error));
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, PARTICIPANT_USER_DATA, strlen(PARTICIPANT_USER_DATA));
    participant->entity = dds_create_participant((dds_domainid_t)participant->domain_id, qos, NULL);
    dds_delete_qos(qos);
    TRY(check_dds(participant->entity, "the participant", error));
    participant->waitset = dds_create_waitset(participant->entity);
    participant->publication_reader =
        dds_create_reader(participant->entity, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL);
    TRY(add_to_waitset(participant, participant->publication_reader, "discovery", error));
    return advertise(participant, error);
}

relief_status relief_participant_create(ros_participant **created, relief_error *error) {
    *created = calloc(1, sizeof **created);
    if (!*created) return OUT_OF_MEMORY(error);
    relief_status status = start(*created, error);
    if (status != RELIEF_OK) {
        relief_participant_destroy(*created);
        *created = NULL;
    }
    return status;
}

static void release_taken(ros_participant *participant) {
    if (participant->taken) ddsi_serdata_unref(participant->taken);
    participant->taken = NULL;
}

void relief_participant_destroy(ros_participant *participant) {
    if (!participant) return;
    release_taken(participant);
    if (participant->domain > 0) dds_delete(participant->domain);
    relief_buffer_free(&participant->reader_guids);
    relief_buffer_free(&participant->graph_message.data);
    free(participant);
}

int relief_participant_domain_id(const ros_participant *participant) { return participant->domain_id; }

void relief_participant_wait(ros_participant *participant, double seconds) {
    dds_waitset_wait(participant->waitset, NULL, 0, (dds_duration_t)(1e9 * seconds));
}

/* ---- Finding publishers ---- */

static dds_guid_t guid_of(dds_entity_t entity) {
    dds_guid_t guid = {0};
    dds_get_guid(entity, &guid);
    return guid;
}

static bool same_guid(dds_guid_t a, dds_guid_t b) { return memcmp(&a, &b, sizeof a) == 0; }

static bool is_other_ros_publisher(const ros_participant *participant, const dds_builtintopic_endpoint_t *writer) {
    bool is_ros_topic = strncmp(writer->topic_name, TOPIC_PREFIX "/", strlen(TOPIC_PREFIX "/")) == 0;
    return is_ros_topic && !same_guid(writer->participant_key, guid_of(participant->entity));
}

static void describe_publisher(const dds_builtintopic_endpoint_t *writer, publisher_info *publisher) {
    const char *topic = writer->topic_name + strlen(TOPIC_PREFIX);
    relief_printable(topic, strlen(topic), publisher->topic, sizeof publisher->topic);
    relief_printable(writer->type_name, strlen(writer->type_name), publisher->type, sizeof publisher->type);

    void *user_data = NULL;
    size_t size = 0;
    dds_qget_userdata(writer->qos, &user_data, &size);
    relief_printable(user_data, size, publisher->user_data, sizeof publisher->user_data);
    dds_free(user_data);

    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
    dds_qget_durability(writer->qos, &durability);
    dds_qget_reliability(writer->qos, &reliability, NULL);
    publisher->is_latched = durability != DDS_DURABILITY_VOLATILE && reliability == DDS_RELIABILITY_RELIABLE;
}

/* One publisher with a type hash is enough to show a newer release. */
static void detect_ros_release(ros_participant *participant, const publisher_info *publisher) {
    bool is_iron_or_later =
        participant->gid_bytes == GID_BYTES_SINCE_IRON || strstr(publisher->user_data, "typehash=") != NULL;
    size_t gid_bytes = is_iron_or_later ? GID_BYTES_SINCE_IRON : GID_BYTES_UNTIL_HUMBLE;
    participant->graph_has_changed |= gid_bytes != participant->gid_bytes;
    participant->gid_bytes = gid_bytes;
}

bool relief_participant_next_publisher(ros_participant *participant, publisher_info *publisher) {
    bool is_found = false;
    while (!is_found) {
        void *sample = NULL;
        dds_sample_info_t info;
        if (dds_take(participant->publication_reader, &sample, &info, 1, 1) <= 0) return false;
        is_found =
            info.valid_data && info.instance_state == DDS_IST_ALIVE && is_other_ros_publisher(participant, sample);
        if (is_found) describe_publisher(sample, publisher);
        dds_return_loan(participant->publication_reader, &sample, 1);
    }
    detect_ros_release(participant, publisher);
    return true;
}

/* ---- Subscribing and publishing ---- */

relief_status relief_participant_subscribe(ros_participant *participant, ros_subscription *subscription, int depth,
                                           relief_error *error) {
    const publisher_info *publisher = &subscription->publisher;
    if (!subscription->dds_topic) {
        char dds_name[MAX_NAME_BYTES + sizeof TOPIC_PREFIX];
        snprintf(dds_name, sizeof dds_name, TOPIC_PREFIX "%s", publisher->topic);
        subscription->dds_topic = relief_create_serialized_topic(participant->entity, dds_name, publisher->type);
        TRY(check_dds(subscription->dds_topic, publisher->topic, error));
    }
    dds_qos_t *qos = create_qos(publisher->is_latched, depth, publisher->user_data);
    subscription->dds_reader = dds_create_reader(participant->entity, subscription->dds_topic, qos, NULL);
    dds_delete_qos(qos);
    subscription->last_sequence = 0;
    TRY(add_to_waitset(participant, subscription->dds_reader, publisher->topic, error));

    dds_guid_t guid = guid_of(subscription->dds_reader);
    participant->graph_has_changed = true;
    return relief_buffer_append(&participant->reader_guids, &guid, sizeof guid, error);
}

void relief_participant_unsubscribe(ros_participant *participant, ros_subscription *subscription) {
    dds_guid_t closed = guid_of(subscription->dds_reader);
    dds_guid_t *guids = participant->reader_guids.data;
    size_t count = participant->reader_guids.size / sizeof *guids;
    for (size_t i = 0; i < count; i++) {
        if (!same_guid(guids[i], closed)) continue;
        guids[i] = guids[count - 1];
        participant->reader_guids.size -= sizeof *guids;
        break;
    }
    dds_delete(subscription->dds_reader);
    subscription->dds_reader = 0;
    participant->graph_has_changed = true;
}

bool relief_participant_take(ros_participant *participant, ros_subscription *subscription, bytes *message,
                             size_t *missed) {
    dds_sample_info_t info = {0};
    while (!info.valid_data) {
        release_taken(participant);
        struct ddsi_serdata *taken = NULL;
        if (dds_takecdr(subscription->dds_reader, &taken, 1, &info, DDS_ANY_STATE) <= 0) return false;
        participant->taken = taken;
    }
    const serialized_sample *sample = (const serialized_sample *)participant->taken;
    if (subscription->last_sequence && sample->sequence > subscription->last_sequence)
        *missed += sample->sequence - subscription->last_sequence - 1;
    subscription->last_sequence = sample->sequence;
    *message = bytes_of(sample->data, sample->size);
    return true;
}

bool relief_participant_has_subscriber(const ros_participant *participant, output_topic_id topic) {
    return dds_get_matched_subscriptions(participant->writers[topic], NULL, 0) > 0;
}

static void write_message(dds_entity_t writer, const packer *message) {
    bytes serialized = bytes_of(message->data.data, message->data.size);
    dds_write(writer, &serialized);
}

void relief_participant_publish(ros_participant *participant, output_topic_id topic, const packer *message) {
    write_message(participant->writers[topic], message);
}

/* ---- The node graph ---- */

static void write_gid(ros_participant *participant, dds_guid_t guid) {
    pack_bytes(&participant->graph_message, guid.v, sizeof guid.v);
    pack_number(&participant->graph_message, 0, participant->gid_bytes - sizeof guid.v);
}

static void write_gid_list(ros_participant *participant, const dds_guid_t *guids, size_t count) {
    cdr_u32(&participant->graph_message, count);
    for (size_t i = 0; i < count; i++)
        write_gid(participant, guids[i]);
}

/* The message is rmw_dds_common's ParticipantEntitiesInfo. */
relief_status relief_participant_update_graph(ros_participant *participant, relief_error *error) {
    if (!participant->graph_has_changed || !participant->gid_bytes) return RELIEF_OK;
    dds_guid_t writer_guids[OUTPUT_TOPIC_COUNT];
    size_t writer_count = 0;
    for (int i = 0; i < OUTPUT_TOPIC_COUNT; i++)
        if (participant->writers[i]) writer_guids[writer_count++] = guid_of(participant->writers[i]);

    packer *out = &participant->graph_message;
    cdr_begin(out);
    write_gid(participant, guid_of(participant->entity));
    cdr_u32(out, 1);           /* nodes */
    cdr_string(out, "/");      /* node_namespace */
    cdr_string(out, "relief"); /* node_name */
    write_gid_list(participant, participant->reader_guids.data, participant->reader_guids.size / sizeof(dds_guid_t));
    write_gid_list(participant, writer_guids, writer_count);
    TRY(cdr_finish(out, error));
    write_message(participant->graph_writer, out);
    participant->graph_has_changed = false;
    return RELIEF_OK;
}
