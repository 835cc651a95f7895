/* The layout is that of DDSI-RTPS 2.1, chapter 9, in little-endian order. */
#include "ros/messages/rtps_response.h"

enum { PREFIX_BYTES = 12, ENTITY_BYTES = 4, SEQUENCE_BYTES = 8, MAX_RESPONSE_BYTES = 65000 };
enum { SUBMESSAGE_GAP = 0x08, SUBMESSAGE_INFO_DESTINATION = 0x0e, SUBMESSAGE_DATA = 0x15 };
enum { FLAG_LITTLE_ENDIAN = 1, FLAG_INLINE_QOS = 2, FLAG_HAS_DATA = 4 };

/* The request's identity goes under the standard's number, and under the one that Fast DDS used before it. */
enum { PID_SENTINEL = 0x0001, PID_RELATED_SAMPLE = 0x0083, PID_CUSTOM_RELATED_SAMPLE = 0x800f };

static void write_sequence(packer *out, uint64_t sequence) {
    pack_number(out, sequence >> 32, sizeof(uint32_t));
    pack_number(out, sequence, sizeof(uint32_t));
}

/* Returns where the submessage's body starts. */
static size_t begin_submessage(packer *out, unsigned kind, unsigned flags) {
    pack_number(out, kind, 1);
    pack_number(out, flags | FLAG_LITTLE_ENDIAN, 1);
    pack_number(out, 0, sizeof(uint16_t));
    return out->data.size;
}

static void end_submessage(packer *out, size_t start) {
    uint16_t length = (uint16_t)(out->data.size - start);
    if (!out->failed) memcpy((char *)out->data.data + start - sizeof length, &length, sizeof length);
}

/* A reader's id of zero stands for all readers of that writer. */
static void write_reader_and_writer(packer *out, sample_identity own) {
    pack_number(out, 0, ENTITY_BYTES);
    pack_bytes(out, own.writer + PREFIX_BYTES, ENTITY_BYTES);
}

/* The earlier responses went to other clients. Without this, a reliable reader would wait for them. */
static void write_gap(packer *out, sample_identity own) {
    size_t start = begin_submessage(out, SUBMESSAGE_GAP, 0);
    write_reader_and_writer(out, own);
    write_sequence(out, 1);
    write_sequence(out, own.sequence);
    pack_number(out, 0, sizeof(uint32_t)); /* bits in a list of further numbers */
    end_submessage(out, start);
}

static void write_identity(packer *out, unsigned parameter, sample_identity identity) {
    pack_number(out, parameter, sizeof(uint16_t));
    pack_number(out, PREFIX_BYTES + ENTITY_BYTES + SEQUENCE_BYTES, sizeof(uint16_t));
    pack_bytes(out, identity.writer, PREFIX_BYTES + ENTITY_BYTES);
    write_sequence(out, identity.sequence);
}

relief_status relief_encode_rtps_response(packer *out, sample_identity own, sample_identity request,
                                          const buffer *response, relief_error *error) {
    if (response->size > MAX_RESPONSE_BYTES) return REFUSE(error, "the response is too large for one packet");
    out->data.size = 0;
    out->failed = false;
    pack_bytes(out, "RTPS\2\1", strlen("RTPS\2\1"));
    pack_bytes(out, own.writer, sizeof(uint16_t)); /* the vendor */
    pack_bytes(out, own.writer, PREFIX_BYTES);

    size_t start = begin_submessage(out, SUBMESSAGE_INFO_DESTINATION, 0);
    pack_bytes(out, request.writer, PREFIX_BYTES);
    end_submessage(out, start);
    if (own.sequence > 1) write_gap(out, own);

    start = begin_submessage(out, SUBMESSAGE_DATA, FLAG_INLINE_QOS | FLAG_HAS_DATA);
    pack_number(out, 0, sizeof(uint16_t));                                 /* extra flags */
    pack_number(out, 2 * ENTITY_BYTES + SEQUENCE_BYTES, sizeof(uint16_t)); /* bytes until the parameters */
    write_reader_and_writer(out, own);
    write_sequence(out, own.sequence);
    write_identity(out, PID_RELATED_SAMPLE, request);
    write_identity(out, PID_CUSTOM_RELATED_SAMPLE, request);
    pack_number(out, PID_SENTINEL, sizeof(uint32_t));
    pack_bytes(out, response->data, response->size);
    end_submessage(out, start);
    return pack_check(out, error);
}
