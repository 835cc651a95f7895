/* Mapping a whole drive or a whole cloud, and saving the work to go on with it later. These calls are in librelief-io.
 * One thread at a time may use a mapping, and the mapper and survey that it lends. */
#ifndef RELIEF_MAPPING_H
#define RELIEF_MAPPING_H

#include <relief/rig.h>
#include <relief/robot.h>
#include <relief/survey.h>

/* A mapper with its survey, the route, and totals over all frames. */
typedef struct relief_mapping relief_mapping;

RELIEF_API relief_status relief_mapping_create(const relief_rig *rig, relief_mapping **mapping, relief_error *error);
RELIEF_API void relief_mapping_destroy(relief_mapping *mapping);
RELIEF_API relief_status relief_mapping_add(relief_mapping *mapping, const relief_frame *frame, relief_error *error);

/* For a sensor that turns up after the start. */
RELIEF_API relief_status relief_mapping_add_sensor(relief_mapping *mapping, const char *name,
                                                   const relief_sensor_config *config, int *sensor,
                                                   relief_error *error);

/* Lent for as long as the mapping lasts, for reading. Add frames only through the mapping. */
RELIEF_API relief_map *relief_mapping_map(relief_mapping *mapping);
RELIEF_API relief_survey *relief_mapping_survey(relief_mapping *mapping);
RELIEF_API const relief_rig *relief_mapping_rig(const relief_mapping *mapping);

/* The heading of index.html, in UTF-8. It is copied, and cut to 255 bytes. */
RELIEF_API void relief_mapping_set_title(relief_mapping *mapping, const char *title);

/* index.html shows the raw returns of each sensor's last traced frame. One a second is traced, since that takes time.
 * Say how many frames are to come, for it to show the very last ones. 0 means that the number is unknown. */
RELIEF_API void relief_mapping_expect_frames(relief_mapping *mapping, size_t count);

/* The description that the folder keeps, beside what the rig itself has of the robot. It is copied. */
RELIEF_API void relief_mapping_set_robot(relief_mapping *mapping, const relief_robot_description *robot);

/* That description, which a saved state keeps too. It lasts as long as the mapping. */
RELIEF_API const relief_robot_description *relief_mapping_robot(const relief_mapping *mapping);

typedef struct relief_sensor_totals {
    uint64_t frames, aligned_frames;
    uint64_t returns, used, dropped[RELIEF_DROP_COUNT];
    double size_to_hold; /* the largest in any report of a frame that fell mostly outside the window */
} relief_sensor_totals;

typedef struct relief_mapping_totals {
    uint64_t frames, windows_dropped;
    double first_time, last_time; /* of the frames' poses, in seconds */
    double seconds, metres;       /* along the route */
    double height_error;          /* as in relief_frame_report */
    relief_sensor_totals sensors[RELIEF_MAX_SENSORS];
} relief_mapping_totals;

RELIEF_API const relief_mapping_totals *relief_mapping_sum_up(const relief_mapping *mapping);

/* If most of a sensor's returns so far fell outside the window, gives a map.size that would hold nine in ten of them,
 * in metres. Otherwise gives 0. */
RELIEF_API double relief_mapping_size_to_hold(const relief_mapping *mapping, int sensor);

/* Gives text that the caller frees: a line for each warning, and for each setting that would give a better map. */
RELIEF_API relief_status relief_mapping_advise(relief_mapping *mapping, char **lines, relief_error *error);

/* Writes a GeoTIFF for each layer, map.png, index.html, summary.json, voxels.ply, trajectory.txt, odometry.csv,
 * map_robot.yaml, and Nav2's map.yaml with occupancy.png. Nothing in `folder` changes until all are complete. An empty
 * map is RELIEF_NO_RESULT, with the leading cause. Mapping may go on afterwards, with the same result as if nothing had
 * been written. */
RELIEF_API relief_status relief_mapping_write(relief_mapping *mapping, const char *folder, relief_error *error);

/* Fails as relief_mapping_write would for a map that is empty or spans too much. Such a map should not replace a saved
 * one. The time that this takes depends on the window alone. */
RELIEF_API relief_status relief_mapping_check(relief_mapping *mapping, relief_error *error);

/* RELIEF_BAD_INPUT, with the likely cause and its cure, if the frames contradict each other or the floor is not under
 * the robot. It weighs a sample of the frames in host memory since the mapping was created or resumed, and is cheap
 * enough to call after each. With `stands_still`, the frames' stamps do not matter. */
RELIEF_API relief_status relief_mapping_check_rig(const relief_mapping *mapping, bool stands_still,
                                                  relief_error *error);

/* ---- Saving and resuming ---- */

/* The file is checksummed, and takes the place of an older one only once it is whole. Every later release reads it. */
RELIEF_API relief_status relief_mapping_save(relief_mapping *mapping, const char *path, relief_error *error);

/* Creates a mapping that goes on as the saved one would have, to the byte. Poses must be in the same odometry frame.
 * `rig` is NULL for the saved one, on one CPU thread. Another must have the same map.resolution and map.size. If its
 * robot has other limits, the map is graded again. A sensor of it whose settings match a saved one's goes on from that
 * one; any other starts afresh. Saved attributes that it lacks are kept, and so are the classes of any that lists none.
 */
RELIEF_API relief_status relief_mapping_resume(const char *path, const relief_rig *rig, relief_mapping **mapping,
                                               relief_error *error);

/* Whether the state that was resumed holds this frame: one with the same time, pose and returns. Leave such a frame
 * out, or it may erase what newer ones saw. A stamp alone does not tell, since simulators start every recording at
 * zero. It is false for a frame in device memory. */
RELIEF_API bool relief_mapping_holds(const relief_mapping *mapping, const relief_frame *frame);

/* Early files did not list their frames, and relief_mapping_holds knows only the last of those. This gives its time, or
 * NaN if all frames are listed. In a recording that has that frame, those before it are held too. */
RELIEF_API double relief_mapping_unlisted_until(const relief_mapping *mapping);

/* Whether this is the frame that was added last, by its pose and a sample of its returns. */
RELIEF_API bool relief_mapping_ends_with(const relief_mapping *mapping, const relief_frame *frame);

/* Saving and resuming a mapper alone. relief_map_resume also takes the mapper out of a saved mapping. */
RELIEF_API relief_status relief_map_save(relief_map *map, const char *path, relief_error *error);
RELIEF_API relief_status relief_map_resume(const char *path, const relief_rig *rig, relief_map **map,
                                           relief_error *error);

/* ---- Saving as the mapping goes ---- */

/* Keeps a file up to date, which relief_mapping_resume reads even after a crash. Use it from the mapping's thread. */
typedef struct relief_autosave relief_autosave;

/* This writes all that the mapping holds so far, but `path` stays untouched until the first update. That keeps an
 * older file as "`path`.previous". The mapping must outlive the autosave, and can have only one in its life. */
RELIEF_API relief_status relief_autosave_create(relief_mapping *mapping, const char *path, relief_autosave **autosave,
                                                relief_error *error);

/* Call it between frames, every few seconds. It copies the window and what has changed outside it, and another thread
 * writes them. It never waits, and so fails while that thread is busy. It also fails if relief_mapping_check does, or
 * if the last write did. After any failure, call it again later. */
RELIEF_API relief_status relief_autosave_update(relief_autosave *autosave, relief_error *error);

/* Updates the file with every frame so far, and waits until it is on the disk. */
RELIEF_API relief_status relief_autosave_flush(relief_autosave *autosave, relief_error *error);

/* Waits for a write that has begun. The file stays. */
RELIEF_API void relief_autosave_destroy(relief_autosave *autosave);

/* ---- Whole clouds ---- */

/* Whether the name ends in .pcd, .ply, .las or .laz, in any letter case. */
RELIEF_API bool relief_is_cloud_file(const char *path);

typedef struct relief_cloud_facts {
    uint64_t points, usable, ground; /* all; those that are valid and not classed as noise; those classed as ground */
    double low[3], high[3];          /* of the usable ones, in metres */
    double unit;                     /* metres in a unit of the file's x and y */
    double resolution;               /* metres: the cells that it would be mapped with by default */
    char system[32];                 /* such as EPSG:32632, or user-defined; empty if the file names none */
} relief_cloud_facts;

/* Reads the whole file. LAZ is RELIEF_UNAVAILABLE where LASzip (liblaszip.so.8) is not installed. */
RELIEF_API relief_status relief_describe_cloud(const char *path, relief_cloud_facts *facts, relief_error *error);

/* Maps a cloud whose z points up, whole and in its own coordinates. Its points count as the returns of one sensor,
 * "cloud". With `may_coarsen`, a cloud too sparse for map.resolution gets larger cells: the mapping's rig says which.
 * The mapping can be read and written, but takes no frames and cannot be saved. */
RELIEF_API relief_status relief_mapping_of_cloud(const char *path, const relief_map_config *config, bool may_coarsen,
                                                 relief_mapping **mapping, relief_error *error);

#endif
