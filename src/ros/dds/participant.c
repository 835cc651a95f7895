/* The node has two DDS participants, each with sockets of its own. One sends the large topics, from background threads.
 * So a map that crawls over a weak radio link cannot delay a command. send_queues.h keeps it from delaying other maps.
 */
#include "ros/dds/participant.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/text/text.h"
#include "ros/dds/sender.h"
#include "ros/dds/service.h"

#define TOPIC_PREFIX "rt"

typedef struct publication {
    dds_entity_t writer; /* 0 for a topic that is not advertised */
    const struct ddsi_sertype *type;
    background_sender *sender; /* of a large topic */
} publication;

struct ros_participant {
    const ros_names *names;
    ros_endpoints main;
    ros_endpoints bulk;
    bool has_bulk; /* if not, the large topics share the main participant's sockets */
    dds_entity_t waitset;
    dds_entity_t publisher_reader, subscriber_reader; /* of DDS's own discovery */
    publication publications[OUTPUT_TOPIC_COUNT];
    ros_services services;
    serialized_sample *taken; /* the sample that the caller is reading */
    size_t gid_bytes;         /* 0 until an endpoint shows which release of ROS is running */
    packer graph_message;
};

static relief_status watch(ros_participant *participant, dds_entity_t topic, dds_entity_t *reader,
                           relief_error *error) {
    *reader = dds_create_reader(participant->main.domain.participant, topic, NULL, NULL);
    return relief_attach_reader(participant->waitset, *reader, "discovery", error);
}

static relief_status start(ros_participant *participant, relief_error *error) {
    TRY(relief_join_domain(&participant->main.domain, error));
    TRY(relief_endpoints_start(&participant->main, error));
    participant->has_bulk = relief_join_domain_again(&participant->main.domain, &participant->bulk.domain);
    if (participant->has_bulk) TRY(relief_endpoints_start(&participant->bulk, error));
    participant->waitset = dds_create_waitset(participant->main.domain.participant);
    TRY(watch(participant, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, &participant->publisher_reader, error));
    TRY(watch(participant, DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION, &participant->subscriber_reader, error));
    for (int i = 0; i < OUTPUT_TOPIC_COUNT; i++)
        if (!relief_output_topics[i].is_optional) TRY(relief_participant_advertise(participant, i, error));
    return RELIEF_OK;
}

relief_status relief_participant_create(const ros_names *names, ros_participant **created, relief_error *error) {
    *created = calloc(1, sizeof **created);
    if (!*created) return OUT_OF_MEMORY(error);
    (*created)->names = names;
    relief_status status = start(*created, error);
    if (status != RELIEF_OK) {
        relief_participant_destroy(*created);
        *created = NULL;
    }
    return status;
}

static void release_taken(ros_participant *participant) {
    if (participant->taken) ddsi_serdata_unref(&participant->taken->base);
    participant->taken = NULL;
}

void relief_participant_destroy(ros_participant *participant) {
    if (!participant) return;
    release_taken(participant);
    for (int i = 0; i < OUTPUT_TOPIC_COUNT; i++)
        relief_sender_destroy(participant->publications[i].sender);
    relief_endpoints_close(&participant->bulk);
    relief_endpoints_close(&participant->main);
    relief_services_free(&participant->services);
    relief_buffer_free(&participant->graph_message.data);
    free(participant);
}

int relief_participant_domain_id(const ros_participant *participant) { return participant->main.domain.id; }

void relief_participant_wait(ros_participant *participant, double seconds) {
    dds_waitset_wait(participant->waitset, NULL, 0, (dds_duration_t)(1e9 * seconds));
}

/* ---- Finding other nodes' endpoints ---- */

static bool is_own(const ros_participant *participant, const dds_builtintopic_endpoint_t *endpoint) {
    if (same_guid(endpoint->participant_key, guid_of(participant->main.domain.participant))) return true;
    return participant->has_bulk && same_guid(endpoint->participant_key, guid_of(participant->bulk.domain.participant));
}

static bool is_ros_topic(const char *name) { return strncmp(name, TOPIC_PREFIX "/", strlen(TOPIC_PREFIX "/")) == 0; }

static void describe_endpoint(const dds_builtintopic_endpoint_t *endpoint, endpoint_info *info) {
    const char *topic = endpoint->topic_name + strlen(TOPIC_PREFIX);
    relief_printable(topic, strlen(topic), info->topic, sizeof info->topic);
    relief_printable(endpoint->type_name, strlen(endpoint->type_name), info->type, sizeof info->type);

    void *user_data = NULL;
    size_t size = 0;
    dds_qget_userdata(endpoint->qos, &user_data, &size);
    relief_printable(user_data, size, info->user_data, sizeof info->user_data);
    dds_free(user_data);
    /* Only the hash is kept. The other keys say what that endpoint can do, and Relief must not claim the same. */
    const char *hash = strstr(info->user_data, "typehash=");
    size_t length = hash ? strcspn(hash, ";") + (strchr(hash, ';') != NULL) : 0;
    if (hash) memmove(info->user_data, hash, length);
    info->user_data[length] = '\0';

    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
    dds_qget_durability(endpoint->qos, &durability);
    dds_qget_reliability(endpoint->qos, &reliability, NULL);
    info->delivery = durability == DDS_DURABILITY_VOLATILE ? DELIVERY_RELIABLE : DELIVERY_LATCHED;
    if (reliability != DDS_RELIABILITY_RELIABLE) info->delivery = DELIVERY_BEST_EFFORT;
}

/* Other Relief nodes announce type hashes on any release, so their topics say nothing of it. Nearly every node of ROS
 * has one of these two topics. Until one is seen, the first endpoint is the best guess. */
static void detect_ros_release(ros_participant *participant, const endpoint_info *endpoint) {
    bool is_of_ros = strcmp(endpoint->topic, "/rosout") == 0 || strcmp(endpoint->topic, "/parameter_events") == 0;
    if (participant->gid_bytes && !is_of_ros) return;
    size_t gid_bytes = *endpoint->user_data ? GID_BYTES_SINCE_IRON : GID_BYTES_UNTIL_HUMBLE;
    participant->main.has_changed |= gid_bytes != participant->gid_bytes;
    participant->gid_bytes = gid_bytes;
}

static bool next_endpoint(ros_participant *participant, dds_entity_t reader, endpoint_info *endpoint) {
    bool is_found = false;
    while (!is_found) {
        void *sample = NULL;
        dds_sample_info_t info;
        if (dds_take(reader, &sample, &info, 1, 1) <= 0) return false;
        const dds_builtintopic_endpoint_t *found = sample;
        is_found = info.valid_data && info.instance_state == DDS_IST_ALIVE && is_ros_topic(found->topic_name) &&
                   !is_own(participant, found);
        if (is_found) describe_endpoint(found, endpoint);
        dds_return_loan(reader, &sample, 1);
    }
    detect_ros_release(participant, endpoint);
    return true;
}

bool relief_participant_next_publisher(ros_participant *participant, endpoint_info *publisher) {
    return next_endpoint(participant, participant->publisher_reader, publisher);
}

bool relief_participant_next_subscriber(ros_participant *participant, endpoint_info *subscriber) {
    return next_endpoint(participant, participant->subscriber_reader, subscriber);
}

/* ---- Subscribing ---- */

relief_status relief_participant_subscribe(ros_participant *participant, ros_subscription *subscription, int depth,
                                           relief_error *error) {
    const endpoint_info *publisher = &subscription->publisher;
    const endpoint_description description = {.prefix = TOPIC_PREFIX,
                                              .name = publisher->topic,
                                              .dds_type = publisher->type,
                                              .user_data = publisher->user_data,
                                              .delivery = publisher->delivery,
                                              .depth = depth};
    subscription->last_sequence = 0;
    subscription->opened_at = dds_time();
    return relief_create_reader(&participant->main, &description, participant->waitset, &subscription->dds_reader,
                                error);
}

void relief_participant_unsubscribe(ros_participant *participant, ros_subscription *subscription) {
    release_taken(participant);
    relief_delete_reader(&participant->main, subscription->dds_reader);
    subscription->dds_reader = 0;
}

/* A reliable subscription catches up with its publishers, and one that latches may then offer an old message. */
static bool is_from_before(const ros_subscription *subscription, const dds_sample_info_t *info) {
    if (subscription->publisher.delivery != DELIVERY_RELIABLE || info->source_timestamp >= subscription->opened_at)
        return false;
    dds_builtintopic_endpoint_t *writer =
        dds_get_matched_publication_data(subscription->dds_reader, info->publication_handle);
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    if (writer) dds_qget_durability(writer->qos, &durability);
    if (writer) dds_builtintopic_free_endpoint(writer);
    return durability != DDS_DURABILITY_VOLATILE;
}

bool relief_participant_take(ros_participant *participant, ros_subscription *subscription, bytes *message,
                             size_t *missed) {
    release_taken(participant);
    dds_sample_info_t info;
    participant->taken = relief_take_sample(subscription->dds_reader, &info);
    const serialized_sample *sample = participant->taken;
    if (!sample || is_from_before(subscription, &info)) return false;
    if (missed && subscription->last_sequence && sample->sequence > subscription->last_sequence)
        *missed += sample->sequence - subscription->last_sequence - 1;
    subscription->last_sequence = sample->sequence;
    *message = bytes_of(sample->data, sample->size);
    return true;
}

/* ---- Publishing ---- */

relief_status relief_participant_advertise(ros_participant *participant, output_topic_id topic, relief_error *error) {
    const output_topic *row = &relief_output_topics[topic];
    publication *added = &participant->publications[topic];
    if (added->writer) return RELIEF_OK;
    ros_name name;
    relief_resolve_name(participant->names, row->name, name);
    const endpoint_description description = {.prefix = TOPIC_PREFIX,
                                              .name = name,
                                              .dds_type = row->dds_type,
                                              .type_hash = row->type_hash,
                                              .delivery = row->delivery,
                                              .depth = 1};
    bool is_bulk = row->is_large && participant->has_bulk;
    ros_endpoints *endpoints = is_bulk ? &participant->bulk : &participant->main;
    TRY(relief_create_writer(endpoints, &description, &added->writer, &added->type, error));
    if (is_bulk) TRY(relief_list_writer(&participant->main, added->writer, error));
    if (!row->is_large) return RELIEF_OK;
    added->sender = relief_sender_create(added->writer);
    return added->sender ? RELIEF_OK : OUT_OF_MEMORY(error);
}

bool relief_participant_is_advertised(const ros_participant *participant, output_topic_id topic) {
    return participant->publications[topic].writer != 0;
}

bool relief_participant_has_subscriber(const ros_participant *participant, output_topic_id topic) {
    const publication *out = &participant->publications[topic];
    if (out->sender) return relief_sender_has_subscriber(out->sender);
    return out->writer && dds_get_matched_subscriptions(out->writer, NULL, 0) > 0;
}

void relief_participant_publish(ros_participant *participant, output_topic_id topic, const packer *message) {
    const publication *out = &participant->publications[topic];
    if (out->sender) {
        struct ddsi_serdata *sample = relief_create_sample(out->type, bytes_of(message->data.data, message->data.size));
        if (sample) relief_sender_post(out->sender, sample);
    } else if (out->writer) {
        write_message(out->writer, message);
    }
}

void relief_participant_flush(ros_participant *participant, output_topic_id topic, double seconds) {
    dds_entity_t writer = participant->publications[topic].writer;
    if (writer) dds_wait_for_acks(writer, (dds_duration_t)(1e9 * seconds));
}

/* ---- Services and the graph ---- */

relief_status relief_participant_add_service(ros_participant *participant, const service_type *type, void *context,
                                             relief_error *error) {
    ros_name name;
    relief_resolve_name(participant->names, type->name, name);
    return relief_services_add(&participant->services, &participant->main, participant->waitset, name, type, context,
                               error);
}

relief_status relief_participant_serve(ros_participant *participant, relief_error *error) {
    return relief_services_answer(&participant->services, error);
}

/* ROS expects every participant to name a node. One whose name starts with an underscore is hidden. */
relief_status relief_participant_update_graph(ros_participant *participant, relief_error *error) {
    if (!participant->main.has_changed || !participant->gid_bytes) return RELIEF_OK;
    const ros_names *names = participant->names;
    TRY(relief_announce_node(&participant->main, names->space, names->node, participant->gid_bytes,
                             &participant->graph_message, error));
    if (!participant->has_bulk) return RELIEF_OK;
    char hidden_name[2 * MAX_NAME_BYTES];
    snprintf(hidden_name, sizeof hidden_name, "_%s_maps", names->node);
    return relief_announce_node(&participant->bulk, names->space, hidden_name, participant->gid_bytes,
                                &participant->graph_message, error);
}
