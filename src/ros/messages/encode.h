/* Encodes the messages of the output topics. Each function replaces what `out` holds. */
#ifndef RELIEF_ROS_MESSAGES_ENCODE_H
#define RELIEF_ROS_MESSAGES_ENCODE_H

#include <relief/map.h>

#include "ros/messages/cdr_writer.h"

typedef struct output_header {
    double stamp;      /* seconds */
    const char *frame; /* an empty name stands for "odom" */
} output_header;

static inline void cdr_header(packer *out, output_header header) {
    cdr_time(out, header.stamp);
    cdr_string(out, *header.frame ? header.frame : "odom");
}

relief_status relief_encode_grid_map(packer *out, relief_map *map, output_header header, relief_error *error);

/* A viewer draws the grid at `height`, in metres. */
relief_status relief_encode_occupancy(packer *out, relief_map *map, output_header header, double height,
                                      relief_error *error);

/* Encodes a TFMessage that holds one transform. */
relief_status relief_encode_transform(packer *out, output_header header, const char *child_frame,
                                      const relief_pose *pose, relief_error *error);

typedef struct diagnostic_value {
    const char *key;
    double value;
} diagnostic_value;

/* The numbers are those of diagnostic_msgs. */
typedef enum diagnostic_level { LEVEL_OK, LEVEL_WARNING, LEVEL_ERROR } diagnostic_level;

typedef struct diagnostic_status {
    diagnostic_level level;
    const char *subject; /* such as "map" */
    const char *message;
    const diagnostic_value *values;
    int value_count;
} diagnostic_status;

/* Encodes a DiagnosticArray. `node` is the name that tells this node's statuses from those of others. */
relief_status relief_encode_diagnostics(packer *out, double stamp, const char *node, const diagnostic_status *statuses,
                                        int count, relief_error *error);

/* Encodes a PointCloud2 with one point, far above any obstacle. Nav2 can notice that clouds stop, but not that maps do.
 */
relief_status relief_encode_heartbeat(packer *out, output_header header, relief_error *error);

#endif
