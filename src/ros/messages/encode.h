/* Encodes the messages of the output topics. Each function replaces what `out` holds. */
#ifndef RELIEF_ROS_MESSAGES_ENCODE_H
#define RELIEF_ROS_MESSAGES_ENCODE_H

#include <relief/map.h>

#include "formats/common/packer.h"

typedef struct output_header {
    double stamp;      /* seconds */
    const char *frame; /* an empty name stands for "odom" */
} output_header;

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

/* Encodes a DiagnosticArray that holds one status, whose level is OK or ERROR. */
relief_status relief_encode_diagnostics(packer *out, output_header header, bool is_ok, const char *message,
                                        const diagnostic_value *values, int count, relief_error *error);

#endif
