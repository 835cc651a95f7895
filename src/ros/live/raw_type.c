#include "ros/live/raw_type.h"

#include <dds/ddsi/q_radmin.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "formats/common/bytes.h"

typedef struct raw_type {
    struct ddsi_sertype base;
    atomic_uint arrivals;
} raw_type;

static raw_sample *new_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t size) {
    raw_sample *sample = malloc(sizeof *sample + size + sizeof(uint32_t));
    if (!sample) return NULL;
    ddsi_serdata_init(&sample->base, type, kind);
    sample->base.hash = type->serdata_basehash, sample->size = (uint32_t)size;
    sample->number = kind == SDK_DATA ? ++((raw_type *)type)->arrivals : 0;
    memset(sample->data + size, 0, sizeof(uint32_t)); /* it is sent in whole words */
    return sample;
}

/* Fragments are in order, and may overlap. */
static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                           const struct nn_rdata *fragment, size_t size) {
    raw_sample *sample = new_sample(type, kind, size);
    for (uint32_t at = 0; sample && fragment; fragment = fragment->nextfrag) {
        if (fragment->maxp1 <= at || fragment->min > at || fragment->maxp1 > size) continue;
        const uint8_t *start = NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
        memcpy(sample->data + at, start + (at - fragment->min), fragment->maxp1 - at), at = fragment->maxp1;
    }
    return (struct ddsi_serdata *)sample;
}

static struct ddsi_serdata *from_parts(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                       ddsrt_msg_iovlen_t count, const ddsrt_iovec_t *parts, size_t size) {
    raw_sample *sample = new_sample(type, kind, size);
    for (size_t i = 0, at = 0; sample && i < count && at + parts[i].iov_len <= size; at += parts[i++].iov_len)
        memcpy(sample->data + at, parts[i].iov_base, parts[i].iov_len);
    return (struct ddsi_serdata *)sample;
}

static struct ddsi_serdata *from_bytes(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                       const void *given) {
    const bytes *message = given;
    return from_parts(type, kind, 1, &(ddsrt_iovec_t){(void *)message->data, message->size}, message->size);
}

/* ROS topics have no key, so all samples are of one instance. */
static struct ddsi_serdata *from_key(const struct ddsi_sertype *type, const struct ddsi_keyhash *key) {
    return (void)key, (struct ddsi_serdata *)new_sample(type, SDK_KEY, 0);
}

static struct ddsi_serdata *key_of(const struct ddsi_serdata *sample) {
    struct ddsi_serdata *key = from_key(sample->type, NULL);
    if (key) key->type = NULL;
    return key;
}

static bool same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b) { return (void)a, (void)b, true; }
static uint32_t size_of(const struct ddsi_serdata *sample) { return ((const raw_sample *)sample)->size; }
static void free_sample(struct ddsi_serdata *sample) { free(sample); }

static void copy_out(const struct ddsi_serdata *sample, size_t at, size_t size, void *to) {
    memcpy(to, ((const raw_sample *)sample)->data + at, size);
}

static struct ddsi_serdata *lend(const struct ddsi_serdata *sample, size_t at, size_t size, ddsrt_iovec_t *part) {
    *part = (ddsrt_iovec_t){((raw_sample *)sample)->data + at, size};
    return ddsi_serdata_ref(sample);
}

static void take_back(struct ddsi_serdata *sample, const ddsrt_iovec_t *part) {
    (void)part, ddsi_serdata_unref(sample);
}

static size_t print_nothing(const struct ddsi_sertype *type, const struct ddsi_serdata *sample, char *text,
                            size_t room) {
    return (void)type, (void)sample, (void)room, *text = '\0', 0;
}

static void hash_key(const struct ddsi_serdata *sample, struct ddsi_keyhash *hash, bool as_md5) {
    (void)sample, (void)as_md5, memset(hash, 0, sizeof *hash);
}

static void free_type(struct ddsi_sertype *type) { ddsi_sertype_fini(type), free(type); }

/* Each topic keeps a type of its own, and so its own count. */
static bool same_type(const struct ddsi_sertype *a, const struct ddsi_sertype *b) { return a == b; }
static uint32_t hash_type(const struct ddsi_sertype *type) { return (void)type, 0; }

dds_entity_t relief_raw_topic(dds_entity_t participant, const char *name, const char *type_name) {
    static const struct ddsi_serdata_ops sample_calls = {.eqkey = same_key,
                                                         .get_size = size_of,
                                                         .from_ser = from_fragments,
                                                         .from_ser_iov = from_parts,
                                                         .from_keyhash = from_key,
                                                         .from_sample = from_bytes,
                                                         .to_ser = copy_out,
                                                         .to_ser_ref = lend,
                                                         .to_ser_unref = take_back,
                                                         .to_untyped = key_of,
                                                         .free = free_sample,
                                                         .print = print_nothing,
                                                         .get_keyhash = hash_key};
    static const struct ddsi_sertype_ops type_calls = {
        .version = ddsi_sertype_v0, .free = free_type, .equal = same_type, .hash = hash_type};
    raw_type *made = calloc(1, sizeof *made);
    if (!made) return DDS_RETCODE_OUT_OF_RESOURCES;
    struct ddsi_sertype *type = &made->base;
    ddsi_sertype_init_flags(type, type_name, &type_calls, &sample_calls, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    type->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    dds_entity_t topic = dds_create_topic_sertype(participant, name, &type, NULL, NULL, NULL);
    if (topic < 0) free_type(type);
    return topic;
}
