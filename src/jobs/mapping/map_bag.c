/* Records the window over time as a ROS 2 bag. Each moment has a grid map, an occupancy grid and the robot's pose. */
#include <relief/io.h>
#include <stdlib.h>

#include "files/output.h"
#include "formats/bag/bag.h"
#include "formats/mcap/mcap_writer.h"
#include "ros/messages/cdr_writer.h"
#include "ros/messages/encode.h"
#include "ros/messages/output_topics.h"
#include "ros/names/names.h"

enum { CHANNELS = OUTPUT_DIAGNOSTICS }; /* the bag has all of the node's topics before the diagnostics */

struct relief_map_bag {
    pending_output output;
    mcap_writer writer;
    char frame[MAX_NAME_BYTES];
    ros_name topics[CHANNELS];
    packer messages[CHANNELS];
};

static relief_status write_packed_records(relief_map_bag *bag, relief_error *error) {
    const buffer *records = &bag->writer.output.data;
    if (fwrite(records->data, 1, records->size, bag->output.file) == records->size) return RELIEF_OK;
    return relief_output_finish_file(&bag->output, RELIEF_WRITE_FAILED, error);
}

static relief_status start_bag(relief_map_bag *bag, const char *path, relief_error *error) {
    bag->writer.channel_count = CHANNELS;
    for (int i = 0; i < CHANNELS; i++) {
        relief_expand_name(&DEFAULT_NAMES, relief_output_topics[i].name, bag->topics[i]);
        bag->writer.channels[i] =
            (mcap_output_channel){bag->topics[i], relief_output_topics[i].type, relief_output_topics[i].definition};
    }
    TRY(relief_output_open(&bag->output, path, error));
    TRY(relief_mcap_write_start(&bag->writer, error));
    return write_packed_records(bag, error);
}

relief_status relief_map_bag_create(const char *path, const char *frame, relief_map_bag **bag, relief_error *error) {
    *bag = calloc(1, sizeof **bag);
    if (!*bag) return OUT_OF_MEMORY(error);
    snprintf((*bag)->frame, sizeof(*bag)->frame, "%s", frame ? frame : "");
    relief_status status = start_bag(*bag, path, error);
    if (status != RELIEF_OK) {
        relief_map_bag_destroy(*bag);
        *bag = NULL;
    }
    return status;
}

void relief_map_bag_destroy(relief_map_bag *bag) {
    if (!bag) return;
    relief_output_close(&bag->output);
    relief_mcap_writer_free(&bag->writer);
    for (int i = 0; i < CHANNELS; i++)
        relief_buffer_free(&bag->messages[i].data);
    free(bag);
}

relief_status relief_map_bag_add(relief_map_bag *bag, relief_map *map, const relief_pose *pose, relief_error *error) {
    if (!bag->output.file) return REFUSE(error, "the bag has been closed");
    output_header header = {pose->time, bag->frame};
    TRY(relief_encode_grid_map(&bag->messages[OUTPUT_GRID_MAP], map, header, error));
    TRY(relief_encode_occupancy(&bag->messages[OUTPUT_OCCUPANCY], map, header, pose->position[2], error));
    TRY(relief_encode_transform(&bag->messages[OUTPUT_TRANSFORMS], header, "relief_base", pose, error));
    TRY(relief_mcap_write_chunk(&bag->writer, stamp_nanoseconds(pose->time), bag->messages, error));
    return write_packed_records(bag, error);
}

relief_status relief_map_bag_finish(relief_map_bag *bag, relief_error *error) {
    if (!bag->output.file) return REFUSE(error, "the bag has been closed");
    TRY(relief_mcap_write_end(&bag->writer, error));
    TRY(write_packed_records(bag, error));
    return relief_output_commit(&bag->output, error);
}
