/* The callbacks of Cyclone's sertype and serdata interfaces. Each has the name of its slot. */
#include "ros/dds/serialized_type.h"

#include <stdatomic.h>
#include <stdlib.h>

#if IS_CYCLONE_0_10
#include <dds/ddsi/q_radmin.h>
typedef struct nn_rdata received_fragment;
#define PAYLOAD_OF(fragment) NN_RMSG_PAYLOADOFF((fragment)->rmsg, NN_RDATA_PAYLOAD_OFF(fragment))
#define SUBMESSAGE_OF(fragment) NN_RMSG_PAYLOADOFF((fragment)->rmsg, NN_RDATA_SUBMSG_OFF(fragment))
#else
#include <dds/ddsi/ddsi_radmin.h>
typedef struct ddsi_rdata received_fragment;
#define PAYLOAD_OF(fragment) DDSI_RMSG_PAYLOADOFF((fragment)->rmsg, DDSI_RDATA_PAYLOAD_OFF(fragment))
#define SUBMESSAGE_OF(fragment) DDSI_RMSG_PAYLOADOFF((fragment)->rmsg, DDSI_RDATA_SUBMSG_OFF(fragment))
#endif

typedef struct serialized_type {
    struct ddsi_sertype base;
    atomic_uint arrivals;
} serialized_type;

static serialized_sample *new_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t size) {
    /* Cyclone sends whole 32-bit words, so it may read a little past the end. */
    const size_t padding = sizeof(uint32_t);
    serialized_sample *sample = malloc(sizeof *sample + size + padding);
    if (!sample) return NULL;
    ddsi_serdata_init(&sample->base, type, kind);
    sample->base.hash = type->serdata_basehash;
    sample->size = (uint32_t)size;
    sample->writer_sequence = 0;
    sample->sequence = kind == SDK_DATA ? atomic_fetch_add(&((serialized_type *)type)->arrivals, 1) + 1 : 0;
    memset(sample->data + size, 0, padding);
    return sample;
}

/* RTPS's DATA and DATA_FRAG start alike, and Cyclone has put their numbers into this machine's byte order. */
static uint64_t writer_sequence_of(const received_fragment *fragment) {
    enum { SEQUENCE_OFFSET = 16 };
    uint32_t halves[2];
    memcpy(halves, SUBMESSAGE_OF(fragment) + SEQUENCE_OFFSET, sizeof halves);
    return (uint64_t)halves[0] << 32 | halves[1];
}

/* Fragments come in order, and may overlap. */
static struct ddsi_serdata *sample_from_ser(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                            const received_fragment *fragment, size_t size) {
    serialized_sample *sample = new_sample(type, kind, size);
    if (!sample) return NULL;
    sample->writer_sequence = writer_sequence_of(fragment);
    for (uint32_t filled = 0; fragment; fragment = fragment->nextfrag) {
        if (fragment->maxp1 <= filled || fragment->min > filled || fragment->maxp1 > size) continue;
        const uint8_t *payload = PAYLOAD_OF(fragment);
        memcpy(sample->data + filled, payload + (filled - fragment->min), fragment->maxp1 - filled);
        filled = fragment->maxp1;
    }
    return &sample->base;
}

static struct ddsi_serdata *sample_from_ser_iov(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                                ddsrt_msg_iovlen_t count, const ddsrt_iovec_t *parts, size_t size) {
    serialized_sample *sample = new_sample(type, kind, size);
    if (!sample) return NULL;
    size_t filled = 0;
    for (size_t i = 0; i < count && filled + parts[i].iov_len <= size; i++) {
        memcpy(sample->data + filled, parts[i].iov_base, parts[i].iov_len);
        filled += parts[i].iov_len;
    }
    return &sample->base;
}

static struct ddsi_serdata *sample_from_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                               const void *written) {
    const bytes *message = written;
    const ddsrt_iovec_t whole = {(void *)message->data, message->size};
    return sample_from_ser_iov(type, kind, 1, &whole, message->size);
}

struct ddsi_serdata *relief_create_sample(const struct ddsi_sertype *type, bytes message) {
    return sample_from_sample(type, SDK_DATA, &message);
}

/* ROS topics have no key. So all samples belong to one instance, and the callbacks for keys have nothing to do. */
static struct ddsi_serdata *sample_from_keyhash(const struct ddsi_sertype *type, const struct ddsi_keyhash *key) {
    (void)key;
    return (struct ddsi_serdata *)new_sample(type, SDK_KEY, 0);
}

static struct ddsi_serdata *sample_to_untyped(const struct ddsi_serdata *sample) {
    struct ddsi_serdata *key = sample_from_keyhash(sample->type, NULL);
    if (key) key->type = NULL;
    return key;
}

static bool sample_eqkey(const struct ddsi_serdata *a, const struct ddsi_serdata *b) {
    (void)a;
    (void)b;
    return true;
}

static void sample_get_keyhash(const struct ddsi_serdata *sample, struct ddsi_keyhash *hash, bool as_md5) {
    (void)sample;
    (void)as_md5;
    memset(hash, 0, sizeof *hash);
}

static uint32_t sample_get_size(const struct ddsi_serdata *sample) { return ((const serialized_sample *)sample)->size; }

static void sample_free(struct ddsi_serdata *sample) { free(sample); }

static void sample_to_ser(const struct ddsi_serdata *sample, size_t offset, size_t size, void *destination) {
    memcpy(destination, ((const serialized_sample *)sample)->data + offset, size);
}

static struct ddsi_serdata *sample_to_ser_ref(const struct ddsi_serdata *sample, size_t offset, size_t size,
                                              ddsrt_iovec_t *part) {
    *part = (ddsrt_iovec_t){((serialized_sample *)sample)->data + offset, size};
    return ddsi_serdata_ref(sample);
}

static void sample_to_ser_unref(struct ddsi_serdata *sample, const ddsrt_iovec_t *part) {
    (void)part;
    ddsi_serdata_unref(sample);
}

/* Cyclone calls this only for its trace log. */
static size_t sample_print(const struct ddsi_sertype *type, const struct ddsi_serdata *sample, char *text,
                           size_t capacity) {
    (void)type;
    (void)sample;
    (void)capacity;
    *text = '\0';
    return 0;
}

static void type_free(struct ddsi_sertype *type) {
    ddsi_sertype_fini(type);
    free(type);
}

/* No two types are equal, so each topic keeps its own type and its own count of arrivals. */
static bool type_equal(const struct ddsi_sertype *a, const struct ddsi_sertype *b) { return a == b; }

static uint32_t type_hash(const struct ddsi_sertype *type) {
    (void)type;
    return 0;
}

static const struct ddsi_serdata_ops SAMPLE_OPS = {
    .eqkey = sample_eqkey,
    .get_size = sample_get_size,
    .from_ser = sample_from_ser,
    .from_ser_iov = sample_from_ser_iov,
    .from_keyhash = sample_from_keyhash,
    .from_sample = sample_from_sample,
    .to_ser = sample_to_ser,
    .to_ser_ref = sample_to_ser_ref,
    .to_ser_unref = sample_to_ser_unref,
    .to_untyped = sample_to_untyped,
    .free = sample_free,
    .print = sample_print,
    .get_keyhash = sample_get_keyhash,
};

static const struct ddsi_sertype_ops TYPE_OPS = {
    .version = ddsi_sertype_v0,
    .free = type_free,
    .equal = type_equal,
    .hash = type_hash,
};

dds_entity_t relief_create_serialized_topic(dds_entity_t participant, const char *name, const char *type_name,
                                            const struct ddsi_sertype **type) {
    serialized_type *created = calloc(1, sizeof *created);
    if (!created) return DDS_RETCODE_OUT_OF_RESOURCES;
    struct ddsi_sertype *base = &created->base;
    ddsi_sertype_init_flags(base, type_name, &TYPE_OPS, &SAMPLE_OPS, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    base->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    dds_entity_t topic = dds_create_topic_sertype(participant, name, &base, NULL, NULL, NULL);
    if (topic < 0)
        type_free(base);
    else if (type)
        *type = base;
    return topic;
}

/* A type learns its instance when its topic is created. */
struct ddsi_domaingv *relief_cyclone_state(dds_entity_t participant) {
    const struct ddsi_sertype *type;
    dds_entity_t topic = relief_create_serialized_topic(participant, "unused", "unused", &type);
    if (topic < 0) return NULL;
    struct ddsi_domaingv *state = ddsrt_atomic_ldvoidp(&type->gv);
    dds_delete(topic);
    return state;
}
