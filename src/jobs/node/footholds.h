/* Publishes the window's footholds as markers. While nothing subscribes, this takes no time and no memory. */
#ifndef RELIEF_JOBS_NODE_FOOTHOLDS_H
#define RELIEF_JOBS_NODE_FOOTHOLDS_H

#include <relief/footholds_io.h>

#include "ros/dds/participant.h"
#include "ros/messages/encode.h"

typedef struct node_footholds {
    relief_footholds_config config;
    relief_footholds *finder; /* NULL while nothing subscribes */
    packer message;
    double next_at; /* seconds on the monotonic clock */
} node_footholds;

/* `footholds` starts as all zeros. */
relief_status relief_node_footholds_open(node_footholds *footholds, const relief_recording_options *options,
                                         relief_error *error);

/* Frees its memory. It may be used again afterwards. */
void relief_node_footholds_close(node_footholds *footholds);

/* Call it after frames have been mapped. */
relief_status relief_node_footholds_publish(node_footholds *footholds, ros_participant *participant, relief_map *map,
                                            output_header header, double now, relief_error *error);

#endif
