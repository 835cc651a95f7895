/* Recordings, bags and live ROS 2 topics in; ROS maps out. These calls are in librelief-io.
 * One thread at a time may use each handle. */
#ifndef RELIEF_IO_H
#define RELIEF_IO_H

#include <relief/mapping.h>
#include <relief/navigate.h>

/* ---- Reading a recording: a ROS 1 or ROS 2 bag, or a folder of Relief's, KITTI's or TUM's layout ---- */

typedef struct relief_recording relief_recording;

/* All zeros reads the recording as it is. */
typedef struct relief_recording_options {
    const char *config_file;     /* settings that go over what the recording gives */
    const char *const *settings; /* "key=value" texts that go over both */
    size_t setting_count;
    bool stops_early;
    double until;      /* seconds after the first pose, if it stops early */
    bool stands_still; /* the sensors did not move, so no poses are needed, and none are used */
    bool trusts_rig;   /* a node does not call relief_mapping_check_rig */

    /* A recording that has a lidar and no poses gets them from its scans: see docs/odometry.md. */
    bool ignores_poses; /* it does so even if it has poses */
    bool refines;       /* the scans correct the poses that it has, and close their loops */

    /* If not NULL, it is told of each frame of long work, and stops that by returning false. `total` is 0 if unknown.
     */
    bool (*on_progress)(const char *work, size_t done, size_t total, void *context);
    void *progress_context;
} relief_recording_options;

RELIEF_API relief_status relief_recording_open(const char *path, const relief_recording_options *options,
                                               relief_recording **recording, relief_error *error);
RELIEF_API void relief_recording_close(relief_recording *recording);

typedef struct relief_recording_info {
    const relief_rig *rig;
    size_t frames;              /* that relief_recording_next will give. For a bag: at most, and 0 without an index */
    size_t frames_without_pose; /* outside the poses or in a gap, and so left out. For a bag: so far */
    const char *notes;          /* a line for each topic that was left out, and why */
    const char *odometry_frame; /* its name in a bag; else empty */
    bool is_partial;            /* relief_recording_next has failed at damage or lost tracking, after all the rest */
    const relief_robot_description *robot; /* what the rig's file and the options set of it */
    bool lacks_poses;                      /* so those that are found start at the origin, and fit no saved map */
    const char *odometry_notes; /* once a frame was asked for, a line for each thing to know of poses that were found */
} relief_recording_info;

RELIEF_API relief_recording_info relief_recording_describe(const relief_recording *recording);

/* Lends the next frame in time, until the next call. `*frame` is NULL after the last.
 * With compute.threads over 1, later frames are decoded meanwhile. If poses are to be found or refined,
 * the first call reads all scans for that. */
RELIEF_API relief_status relief_recording_next(relief_recording *recording, const relief_frame **frame,
                                               relief_error *error);

/* Maps a bag, a folder or a single cloud as `relief map` does, ready for relief_mapping_write. Unless `notes` is NULL,
 * it gets text that the caller frees, with a line for each of the command's warnings. After damage or lost tracking the
 * call fails, and still gives the mapping of all the rest with its notes. After any other failure both are NULL. */
RELIEF_API relief_status relief_mapping_of_recording(const char *path, const relief_recording_options *options,
                                                     relief_mapping **mapping, char **notes, relief_error *error);

/* For adding the frames yourself: creates a mapping with the recording's rig and robot, or resumes `saved_state` with
 * them if that is not NULL. */
RELIEF_API relief_status relief_mapping_for_recording(const relief_recording *recording, const char *saved_state,
                                                      relief_mapping **mapping, relief_error *error);

/* Copies how the recording's poses were found, if they were, for the mapping's folder and report. */
RELIEF_API relief_status relief_mapping_set_odometry(relief_mapping *mapping, const relief_recording *recording,
                                                     relief_error *error);

/* Reads a whole recording, and describes it in JSON that the caller frees: its streams and frames, what would stop a
 * map, and a starting rig.yaml. docs/bags.md lists the keys. It fails only if nothing could be read. */
RELIEF_API relief_status relief_recording_inspect(const char *path, const relief_recording_options *options,
                                                  char **json, relief_error *error);

/* Applies the options' file and settings to `config`. */
RELIEF_API relief_status relief_read_map_config(const relief_recording_options *options, relief_map_config *config,
                                                relief_error *error);

/* The same, and adds what they set of the robot to `robot`. */
RELIEF_API relief_status relief_read_map_config_and_robot(const relief_recording_options *options,
                                                          relief_map_config *config, relief_robot_description *robot,
                                                          relief_error *error);

/* The same for another table, such as the planner's. The file may be a whole rig.yaml, of which only the robot is used.
 */
RELIEF_API relief_status relief_read_settings_and_robot(const relief_recording_options *options,
                                                        const relief_setting *table, void *config,
                                                        relief_robot_description *robot, relief_error *error);

/* Applies to `config` what the options' file and settings say of the robot and its navigator. Both may hold the rest of
 * a rig too. */
RELIEF_API relief_status relief_read_navigator_config(const relief_recording_options *options,
                                                      relief_navigator_config *config, relief_error *error);

/* ---- Writing the window over time as a ROS 2 bag: an MCAP file of GridMap, OccupancyGrid and /tf ---- */

typedef struct relief_map_bag relief_map_bag;

/* `frame` names the odometry's frame; NULL or empty for "odom". */
RELIEF_API relief_status relief_map_bag_create(const char *path, const char *frame, relief_map_bag **bag,
                                               relief_error *error);

/* `pose` is that of the mapper's newest frame, and gives the messages their time. */
RELIEF_API relief_status relief_map_bag_add(relief_map_bag *bag, relief_map *map, const relief_pose *pose,
                                            relief_error *error);

/* Only this makes the file appear. */
RELIEF_API relief_status relief_map_bag_finish(relief_map_bag *bag, relief_error *error);
RELIEF_API void relief_map_bag_destroy(relief_map_bag *bag);

/* ---- Settings as text, for any table of them ---- */

RELIEF_API relief_status relief_settings_read(const relief_setting *table, void *config, const char *yaml_path,
                                              relief_error *error);

/* `assignment` is "key=value". */
RELIEF_API relief_status relief_settings_assign(const relief_setting *table, void *config, const char *assignment,
                                                relief_error *error);

#endif
