/* The topics that Relief publishes or records, with their types. */
#ifndef RELIEF_ROS_MESSAGES_OUTPUT_TOPICS_H
#define RELIEF_ROS_MESSAGES_OUTPUT_TOPICS_H

#include <stdbool.h>

typedef enum delivery {
    DELIVERY_LATCHED,  /* reliable and transient-local, so a late subscriber gets the last messages */
    DELIVERY_RELIABLE, /* and volatile */
    DELIVERY_BEST_EFFORT
} delivery;

typedef enum output_topic_id {
    OUTPUT_GRID_MAP,
    OUTPUT_OCCUPANCY,
    OUTPUT_TRANSFORMS,
    OUTPUT_DIAGNOSTICS,
    OUTPUT_ROBOT_DIAGNOSTICS,
    OUTPUT_HEARTBEAT,
    OUTPUT_ODOMETRY,
    OUTPUT_TWIST,
    OUTPUT_TWIST_STAMPED,
    OUTPUT_PATH,
    OUTPUT_STATE,
    OUTPUT_STATE_MARKER,
    OUTPUT_FOOTHOLDS,
    OUTPUT_TOPIC_COUNT
} output_topic_id;

typedef struct output_topic {
    const char *name; /* before it is resolved; "~" stands for the node's own name, such as /relief */
    const char *type;
    const char *definition; /* as rosbag2 stores it; NULL for a topic that is never recorded */
    const char *dds_type;
    const char *type_hash; /* of the definition, by REP 2011 */
    delivery delivery;
    bool is_optional; /* the node offers it only after relief_participant_advertise */
    bool is_large;    /* it is sent in the background, and a message that cannot leave in time gives way to the next */
} output_topic;

extern const output_topic relief_output_topics[OUTPUT_TOPIC_COUNT];

#endif
