/* Works out a rig from what has been heard: which topics are sensors, where they sit, and where the poses come from. */
#ifndef RELIEF_ROS_WIRING_H
#define RELIEF_ROS_WIRING_H

#include "formats/rig/rig_file.h"
#include "ros/catalog.h"

typedef enum motion_source { FROM_TREE, FROM_TOPIC, FROM_FILE, STANDING_STILL } motion_source;

/* In a frame with x forward and z up. */
static const relief_pose OPTICAL_FRAME = {.orientation = {0.5, -0.5, 0.5, -0.5}};

typedef struct wired_sensor {
    int topic;
    bool is_found;      /* and not asked for by name */
    bool is_moved;      /* its points come in the frame of the base or of the world */
    bool is_in_world;   /* the second of those */
    bool follows_tree;  /* its mount came from there, and may turn */
    bool looks_along_x; /* a camera whose images name its body's frame, and not the optical one */
    rational_lens lens;
} wired_sensor;

typedef struct wiring {
    rig_file file; /* with all that was found filled in */
    wired_sensor sensors[RELIEF_MAX_SENSORS];
    int settled; /* how many of them are being mapped already, and so stay as they are */
    motion_source motion;
    int pose_topic;
    bool is_proven;     /* the poses have been seen to move, or were not left to choose */
    bool is_complete;   /* no sensor was left out for the lack of something that may yet be heard */
    relief_error notes; /* a line for each topic that was left out */
} wiring;

/* `given` holds the user's settings but for those of single sensors, which `options` adds once the sensors have names.
 * RELIEF_NO_RESULT is for what more messages may mend. After a failure, `w` holds as much as was found. */
relief_status relief_wire_up(const catalog *c, const rig_file *given, const relief_recording_options *options,
                             wiring *w, relief_error *error);

/* Adds the sensors that have begun to speak since `w` was made. */
relief_status relief_wire_more(const catalog *c, wiring *w, relief_error *error);

/* ---- Its steps ---- */

relief_status relief_choose_sensors(const catalog *c, wiring *w, relief_error *error);
relief_status relief_calibrate_camera(const catalog *c, const heard_topic *image, const char *info_topic,
                                      relief_sensor_config *camera, rational_lens *lens, relief_error *error);
relief_status relief_choose_motion(const catalog *c, bool stands_still, wiring *w, relief_error *error);

tree_way relief_way_to_the_base(const catalog *c, const wiring *w);
void relief_wiring_note(wiring *w, const char *topic, const char *cause);

/* Whether `word` is in the name, in any letter case. */
static inline bool mentions(const char *name, const char *word) { return strcasestr(name, word) != NULL; }

/* REP 105's names, with any namespace. */
static inline bool is_base_name(const char *frame) {
    return !strcmp(basename(frame), "base_link") || !strcmp(basename(frame), "base_footprint");
}

static inline bool is_world_name(const char *frame) {
    return mentions(basename(frame), "odom") || relief_has_suffix(frame, "map") || relief_has_suffix(frame, "world");
}

#endif
