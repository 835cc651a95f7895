#include "jobs/node/footholds.h"

#include "ros/messages/foothold_markers.h"

/* Seconds between two messages, at least. They are for a person to look at, and may hold thousands of lines. */
#define MARKER_PERIOD 0.1

relief_status relief_node_footholds_open(node_footholds *footholds, const relief_recording_options *options,
                                         relief_error *error) {
    footholds->config = relief_footholds_default_config();
    return relief_read_footholds_config(NULL, options, &footholds->config, error);
}

void relief_node_footholds_close(node_footholds *footholds) {
    relief_footholds_destroy(footholds->finder);
    footholds->finder = NULL;
    relief_buffer_free(&footholds->message.data);
}

relief_status relief_node_footholds_publish(node_footholds *footholds, ros_participant *participant, relief_map *map,
                                            output_header header, double now, relief_error *error) {
    if (now < footholds->next_at) return RELIEF_OK;
    footholds->next_at = now + MARKER_PERIOD;
    if (!relief_participant_has_subscriber(participant, OUTPUT_FOOTHOLDS)) {
        relief_node_footholds_close(footholds);
        return RELIEF_OK;
    }
    if (!footholds->finder) TRY(relief_footholds_create(&footholds->config, &footholds->finder, error));
    relief_foothold_set found;
    TRY(relief_footholds_find(footholds->finder, map, &found, error));
    TRY(relief_encode_foothold_markers(&footholds->message, &found, header, error));
    relief_participant_publish(participant, OUTPUT_FOOTHOLDS, &footholds->message);
    return RELIEF_OK;
}
