/* Building a ROS 2 bag in MCAP. Each chunk is compressed and indexed, and holds one message of every channel. */
#ifndef RELIEF_FORMATS_MCAP_MCAP_WRITER_H
#define RELIEF_FORMATS_MCAP_MCAP_WRITER_H

#include "formats/common/packer.h"

enum { MCAP_WRITER_MAX_CHANNELS = 8 };

typedef struct mcap_output_channel {
    const char *topic;
    const char *type;
    const char *definition; /* of the type, in the ros2msg encoding */
} mcap_output_channel;

/* Start with all zeros, and fill in the channels. */
typedef struct mcap_writer {
    mcap_output_channel channels[MCAP_WRITER_MAX_CHANNELS];
    int channel_count;

    /* After each call below, this holds the next bytes of the file. The caller writes them. */
    packer output;

    uint64_t output_offset; /* of `output` in the file */
    uint64_t chunk_count;
    uint64_t first_time, last_time; /* nanoseconds */
    packer chunk;
    buffer compressed_chunk;
    packer chunk_indexes; /* kept for the summary at the end of the file */
} mcap_writer;

relief_status relief_mcap_write_start(mcap_writer *writer, relief_error *error);

/* `messages` holds one message in CDR for each channel. `time` is in nanoseconds. */
relief_status relief_mcap_write_chunk(mcap_writer *writer, uint64_t time, const packer *messages, relief_error *error);
relief_status relief_mcap_write_end(mcap_writer *writer, relief_error *error);
void relief_mcap_writer_free(mcap_writer *writer);

#endif
