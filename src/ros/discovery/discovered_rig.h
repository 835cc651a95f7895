/* The result of rig discovery: which topics are sensors, where they are mounted, and where the poses come from. */
#ifndef RELIEF_ROS_DISCOVERY_DISCOVERED_RIG_H
#define RELIEF_ROS_DISCOVERY_DISCOVERED_RIG_H

#include "formats/rig/rig_file.h"
#include "ros/discovery/notes.h"
#include "ros/discovery/topic_cache.h"

typedef enum pose_source {
    POSES_FROM_TF,
    POSES_FROM_TOPIC,
    POSES_FROM_FILE,
    POSES_FROM_LIDAR, /* frames leave the synchronizer as if the robot stood still, and are placed afterwards */
    STANDING_STILL
} pose_source;

/* The pose of a camera's optical frame (z forward, y down) in its body's frame (x forward, z up), by REP 103. */
static const relief_pose OPTICAL_IN_BODY = {.orientation = {0.5, -0.5, 0.5, -0.5}};

typedef struct discovered_sensor {
    int topic;
    bool is_automatic;     /* the user did not name its topic */
    bool is_transformed;   /* its points arrive in the base's frame or in a world frame, and not in its own */
    bool is_in_world;      /* they arrive in a world frame */
    bool has_mount_in_tf;  /* so the mount may move */
    bool names_body_frame; /* a camera whose images name its body's frame in place of the optical one */
    rational_distortion distortion;
} discovered_sensor;

typedef struct discovered_rig {
    rig_file file; /* the user's settings, with all that was found filled in */
    discovered_sensor sensors[RELIEF_MAX_SENSORS];
    int active_sensors; /* the first so many are being mapped already, and stay as they are */
    pose_source pose_source;
    int pose_topic;                     /* NO_TOPIC unless the poses come from a topic */
    char tracked_frame[MAX_NAME_BYTES]; /* the frame whose poses that topic gives; it may be another than the base */
    bool poses_confirmed;               /* the poses were seen to move, or there was no choice to make */
    bool uses_scans;                    /* the poses are found or refined by a lidar's scans */
    int tracked_lidar;                  /* that lidar */
    int imu_topic;                      /* NO_TOPIC unless an IMU on a topic helps it */
    bool is_placed_live; /* the lidar's poses are added to the synchronizer's, where the other sensors' frames get them
                          */
    bool is_complete;    /* no sensor was left out for lack of a message that may still arrive */
    rig_notes notes;     /* a line for each topic that was left out */
} discovered_rig;

static inline int rig_sensor_count(const discovered_rig *rig) { return rig->file.rig.sensor_count; }

static inline bool has_given_poses(const discovered_rig *rig) {
    return rig->pose_source != STANDING_STILL && rig->pose_source != POSES_FROM_LIDAR;
}

static inline bool is_picture_sensor(const discovered_rig *rig, int sensor) {
    return rig->file.rig.sensors[sensor].config.type == RELIEF_SENSOR_IMAGE;
}

static inline const cached_topic *topic_of_sensor(const topic_cache *cache, const discovered_rig *rig, int sensor) {
    return topic_at(cache, rig->sensors[sensor].topic);
}

/* Gives the name of the sensor's own frame: the one that the user set, or else the one in its messages. */
static inline const char *frame_of_sensor(const topic_cache *cache, const discovered_rig *rig, int sensor) {
    const char *given = rig->file.sensors[sensor].frame;
    return *given ? given : topic_of_sensor(cache, rig, sensor)->header.frame;
}

static inline tf_chain odometry_chain(const topic_cache *cache, const discovered_rig *rig) {
    int base = relief_tf_find(&cache->tree, rig->file.ros.base_frame);
    int odometry = relief_tf_find(&cache->tree, rig->file.ros.odometry_frame);
    return relief_tf_chain(&cache->tree, base, odometry);
}

static inline void note_left_out(discovered_rig *rig, const char *topic, const char *cause) {
    relief_add_note(&rig->notes, "%s is left out: %s\n", topic, cause);
}

#endif
