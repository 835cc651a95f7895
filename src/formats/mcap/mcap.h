/* The constants of MCAP, version 0: https://mcap.dev/spec */
#ifndef RELIEF_FORMATS_MCAP_MCAP_H
#define RELIEF_FORMATS_MCAP_MCAP_H

#define MCAP_MAGIC "\x89MCAP0\r\n"

/* The prefix of a record is its opcode and its 64-bit length. */
enum { MCAP_MAGIC_BYTES = 8, MCAP_PREFIX_BYTES = 9, MCAP_FOOTER_BYTES = MCAP_PREFIX_BYTES + 20 };

typedef enum mcap_record {
    MCAP_HEADER = 1,
    MCAP_FOOTER,
    MCAP_SCHEMA,
    MCAP_CHANNEL,
    MCAP_MESSAGE,
    MCAP_CHUNK,
    MCAP_MESSAGE_INDEX,
    MCAP_CHUNK_INDEX,
    MCAP_STATISTICS = 11,
    MCAP_DATA_END = 15
} mcap_record;

#endif
