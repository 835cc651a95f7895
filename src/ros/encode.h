/* The ROS 2 messages that Relief sends, in CDR. */
#ifndef RELIEF_ROS_ENCODE_H
#define RELIEF_ROS_ENCODE_H

#include <relief/map.h>

#include "formats/common/packer.h"

typedef enum sent_kind { SENT_GRID_MAP, SENT_OCCUPANCY, SENT_TRANSFORMS, SENT_DIAGNOSTICS, SENT_KINDS } sent_kind;

typedef struct sent_topic {
    const char *name, *type;
    const char *definition; /* as rosbag2 stores it: the type's own fields, then those of each type that it uses */
} sent_topic;

extern const sent_topic relief_sent_topics[SENT_KINDS];

typedef struct stamp {
    double time;
    const char *frame;
} stamp;

/* Stamps since 1970 are good to a quarter of a microsecond, so they are rounded to whole ones. ROS has none before. */
static inline uint64_t relief_nanoseconds(double time) {
    return time > 0 && time < UINT32_MAX ? 1000 * (uint64_t)(1e6 * time + 0.5) : 0;
}

/* Each of these replaces what `out` holds. The window is drawn at `height`, in metres. */
relief_status relief_encode_grid_map(packer *out, relief_map *map, stamp at, relief_error *error);
relief_status relief_encode_occupancy(packer *out, relief_map *map, stamp at, double height, relief_error *error);
relief_status relief_encode_transform(packer *out, stamp at, const char *child, const relief_pose *pose,
                                      relief_error *error);

typedef struct diagnostic_value {
    const char *key;
    double value;
} diagnostic_value;

relief_status relief_encode_diagnostics(packer *out, stamp at, bool is_well, const char *message,
                                        const diagnostic_value *values, int count, relief_error *error);

/* rmw_dds_common's ParticipantEntitiesInfo, which gives a participant's one node its name. */
enum { GUID_BYTES = 16 };
typedef struct node_entities {
    const char *name;
    size_t id_bytes; /* 24 until ROS 2 Humble, and 16 since */
    const uint8_t *participant, *readers, *writers;
    size_t reader_count, writer_count;
} node_entities;

relief_status relief_encode_entities(packer *out, const node_entities *node, relief_error *error);

#endif
