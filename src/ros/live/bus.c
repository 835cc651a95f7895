#include "ros/live/bus.h"

#include <stdlib.h>

#include "formats/text/text.h"
#include "ros/live/domain.h"
#include "ros/live/raw_type.h"

#define ROS_PREFIX "rt"
enum { NAMES_WRITER = SENT_KINDS, WRITERS };

struct bus {
    int number;
    dds_entity_t domain, participant, waiter, offers, writers[WRITERS];
    buffer reader_ids; /* of dds_guid_t */
    size_t id_bytes;   /* 0 until a publisher shows which release of ROS is out there */
    bool has_changed;
    struct ddsi_serdata *lent;
    packer names;
};

static relief_status check(dds_return_t result, const char *what, relief_error *error) {
    return result >= 0 ? RELIEF_OK
                       : FAIL(error, RELIEF_UNAVAILABLE, "DDS failed on %s: %s", what, dds_strretcode(result));
}

/* A writer never waits for a slow reader: the mapper must go on. */
static dds_qos_t *make_qos(bool is_reliable, bool keeps_history, int depth, const char *user_data) {
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, is_reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_durability(qos, keeps_history ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, depth);
    dds_qset_userdata(qos, user_data, strlen(user_data));
    return qos;
}

/* The hashes are REP 2011's, of each type's definition. */
static relief_status advertise(bus *b, relief_error *error) {
    static const struct {
        const char *type, *hash;
    } sent[WRITERS] = {[SENT_GRID_MAP] = {"grid_map_msgs::msg::dds_::GridMap_",
                                          "343b0e72887541beda6b035cc053f2d6fffaad9d6dcb2773c15a808dfca31fde"},
                       [SENT_OCCUPANCY] = {"nav_msgs::msg::dds_::OccupancyGrid_",
                                           "8d348150c12913a31ee0ec170fbf25089e4745d17035792a1ba94d6f0bc0cfc7"},
                       [SENT_DIAGNOSTICS] = {"diagnostic_msgs::msg::dds_::DiagnosticArray_",
                                             "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"},
                       [NAMES_WRITER] = {"rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_", NULL}};
    for (int i = 0; i < WRITERS; i++) {
        if (!sent[i].type) continue;
        char name[LONGEST_NAME] = "ros_discovery_info", user_data[LONGEST_NAME] = "";
        if (i != NAMES_WRITER) snprintf(name, sizeof name, ROS_PREFIX "%s", relief_sent_topics[i].name);
        if (sent[i].hash) snprintf(user_data, sizeof user_data, "typehash=RIHS01_%s;", sent[i].hash);
        dds_qos_t *qos = make_qos(true, true, 1, user_data);
        b->writers[i] =
            dds_create_writer(b->participant, relief_raw_topic(b->participant, name, sent[i].type), qos, NULL);
        dds_delete_qos(qos);
        TRY(check(b->writers[i], name, error));
    }
    return RELIEF_OK;
}

static relief_status watch(bus *b, dds_entity_t reader, const char *name, relief_error *error) {
    TRY(check(reader, name, error));
    return check(dds_waitset_attach(b->waiter, dds_create_readcondition(reader, DDS_ANY_STATE), 0), name, error);
}

static relief_status start(bus *b, relief_error *error) {
    TRY(relief_join_domain(&b->number, &b->domain, error));
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, "enclave=/;", strlen("enclave=/;"));
    b->participant = dds_create_participant((dds_domainid_t)b->number, qos, NULL);
    dds_delete_qos(qos);
    TRY(check(b->participant, "the participant", error));
    b->waiter = dds_create_waitset(b->participant);
    b->offers = dds_create_reader(b->participant, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL);
    TRY(watch(b, b->offers, "discovery", error));
    return advertise(b, error);
}

relief_status relief_bus_open(bus **opened, relief_error *error) {
    if (!(*opened = calloc(1, sizeof **opened))) return OUT_OF_MEMORY(error);
    relief_status status = start(*opened, error);
    if (status != RELIEF_OK) relief_bus_close(*opened), *opened = NULL;
    return status;
}

static void give_back(bus *b) {
    if (b->lent) ddsi_serdata_unref(b->lent), b->lent = NULL;
}

void relief_bus_close(bus *b) {
    if (!b) return;
    give_back(b);
    if (b->domain > 0) dds_delete(b->domain);
    relief_buffer_free(&b->reader_ids), relief_buffer_free(&b->names.data);
    free(b);
}

int relief_bus_domain(const bus *b) { return b->number; }

void relief_bus_wait(bus *b, double seconds) { dds_waitset_wait(b->waiter, NULL, 0, (dds_duration_t)(1e9 * seconds)); }

static bool read_offer(bus *b, const dds_builtintopic_endpoint_t *writer, offer *found) {
    dds_guid_t own;
    dds_get_guid(b->participant, &own);
    if (strncmp(writer->topic_name, ROS_PREFIX "/", strlen(ROS_PREFIX "/")) != 0 ||
        !memcmp(&own, &writer->participant_key, sizeof own))
        return false;
    const char *name = writer->topic_name + strlen(ROS_PREFIX);
    relief_printable(name, strlen(name), found->name, sizeof found->name);
    relief_printable(writer->type_name, strlen(writer->type_name), found->type, sizeof found->type);

    void *user_data = NULL;
    size_t size = 0;
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
    dds_qget_userdata(writer->qos, &user_data, &size), dds_qget_durability(writer->qos, &durability);
    dds_qget_reliability(writer->qos, &reliability, NULL);
    relief_printable(user_data, size, found->user_data, sizeof found->user_data), dds_free(user_data);
    found->keeps_history = durability != DDS_DURABILITY_VOLATILE && reliability == DDS_RELIABILITY_RELIABLE;

    size_t id_bytes = strstr(found->user_data, "typehash=") || b->id_bytes == GUID_BYTES ? GUID_BYTES : 24;
    b->has_changed |= id_bytes != b->id_bytes, b->id_bytes = id_bytes;
    return true;
}

bool relief_bus_next_offer(bus *b, offer *found) {
    for (;;) {
        void *sample = NULL;
        dds_sample_info_t info;
        if (dds_take(b->offers, &sample, &info, 1, 1) <= 0) return false;
        bool is_offer = info.valid_data && info.instance_state == DDS_IST_ALIVE && read_offer(b, sample, found);
        dds_return_loan(b->offers, &sample, 1);
        if (is_offer) return true;
    }
}

relief_status relief_bus_subscribe(bus *b, inlet *in, int depth, relief_error *error) {
    const offer *o = &in->offered;
    char name[LONGEST_NAME + sizeof ROS_PREFIX];
    snprintf(name, sizeof name, ROS_PREFIX "%s", o->name);
    if (!in->topic) TRY(check(in->topic = relief_raw_topic(b->participant, name, o->type), o->name, error));
    dds_qos_t *qos = make_qos(o->keeps_history, o->keeps_history, depth, o->user_data);
    in->reader = dds_create_reader(b->participant, in->topic, qos, NULL), in->last_number = 0;
    dds_delete_qos(qos);
    TRY(watch(b, in->reader, o->name, error));
    dds_guid_t id;
    dds_get_guid(in->reader, &id), b->has_changed = true;
    return relief_buffer_append(&b->reader_ids, &id, sizeof id, error);
}

void relief_bus_unsubscribe(bus *b, inlet *in) {
    dds_guid_t id, *ids = b->reader_ids.data;
    dds_get_guid(in->reader, &id);
    size_t count = b->reader_ids.size / sizeof id, i = 0;
    while (i < count && memcmp(&ids[i], &id, sizeof id) != 0)
        i++;
    if (i < count) ids[i] = ids[count - 1], b->reader_ids.size -= sizeof id;
    dds_delete(in->reader), in->reader = 0, b->has_changed = true;
}

bool relief_bus_take(bus *b, inlet *in, bytes *message, size_t *missed) {
    dds_sample_info_t info = {0};
    while (!info.valid_data) {
        give_back(b);
        if (dds_takecdr(in->reader, &b->lent, 1, &info, DDS_ANY_STATE) <= 0) return b->lent = NULL, false;
    }
    const raw_sample *sample = (const raw_sample *)b->lent;
    if (in->last_number && sample->number > in->last_number) *missed += sample->number - in->last_number - 1;
    in->last_number = sample->number, *message = bytes_of(sample->data, sample->size);
    return true;
}

bool relief_bus_is_heard(const bus *b, sent_kind kind) {
    return dds_get_matched_subscriptions(b->writers[kind], NULL, 0) > 0;
}

void relief_bus_send(bus *b, sent_kind kind, const packer *message) {
    bytes whole = bytes_of(message->data.data, message->data.size);
    dds_write(b->writers[kind], &whole);
}

relief_status relief_bus_announce(bus *b, relief_error *error) {
    if (!b->has_changed || !b->id_bytes) return RELIEF_OK;
    dds_guid_t own, writers[SENT_KINDS];
    node_entities node = {"relief", b->id_bytes, own.v, b->reader_ids.data, writers->v, b->reader_ids.size / sizeof own,
                          0};
    dds_get_guid(b->participant, &own);
    for (int i = 0; i < SENT_KINDS; i++)
        if (b->writers[i]) dds_get_guid(b->writers[i], &writers[node.writer_count++]);
    TRY(relief_encode_entities(&b->names, &node, error));
    relief_bus_send(b, (sent_kind)NAMES_WRITER, &b->names), b->has_changed = false;
    return RELIEF_OK;
}
