/* The topics that Relief publishes or records, with their types. */
#ifndef RELIEF_ROS_MESSAGES_OUTPUT_TOPICS_H
#define RELIEF_ROS_MESSAGES_OUTPUT_TOPICS_H

typedef enum output_topic_id {
    OUTPUT_GRID_MAP,
    OUTPUT_OCCUPANCY,
    OUTPUT_TRANSFORMS,
    OUTPUT_DIAGNOSTICS,
    OUTPUT_FOOTHOLDS,
    OUTPUT_TOPIC_COUNT
} output_topic_id;

typedef struct output_topic {
    const char *name;
    const char *type;
    const char *definition; /* as rosbag2 stores it; NULL for a topic that is never recorded */
    const char *dds_type;   /* NULL for a topic that the node does not publish */
    const char *type_hash;  /* of the definition, by REP 2011 */
} output_topic;

extern const output_topic relief_output_topics[OUTPUT_TOPIC_COUNT];

#endif
