/* The layouts that a recording folder may have: Relief's own, KITTI odometry and TUM RGB-D. */
#ifndef RELIEF_JOBS_RECORDING_FOLDER_LAYOUT_H
#define RELIEF_JOBS_RECORDING_FOLDER_LAYOUT_H

#include "formats/frame_list/frame_list.h"
#include "formats/rig/rig_file.h"
#include "poses/pose_history.h"

/* What a folder says about its recording, before any frame is read. */
typedef struct folder_index {
    rig_file file;
    bool skips_poses; /* none are read, and every frame gets the pose of a robot that stands still */
    bool has_assumed_stamps;
    pose_history poses;
    relief_error cut;                 /* where a list or the poses were cut off, or empty */
    buffer frames;                    /* of listed_frame */
    buffer names[RELIEF_MAX_SENSORS]; /* for each sensor, the text that its frames' names point into */
} folder_index;

typedef struct folder_layout {
    const char *marker; /* a file or folder that only this layout has */
    relief_status (*read_rig)(const char *marker_path, rig_file *file, relief_error *error);

    /* Lists the first sensor's frames, and reads the poses if there are none yet. NULL if the lists are like Relief's.
     */
    relief_status (*read_lists)(const char *marker_path, folder_index *index, relief_error *error);
    bool times_are_rounded; /* so two poses may have the same time */
} folder_layout;

/* Finds a folder's layout, and the path of its marker. A folder of nothing but scans has no marker, and gets
 * the path that a rig.yaml would have. So does any other folder without a marker, with Relief's own layout. */
const folder_layout *relief_folder_layout(const char *folder, path_text marker_path);

#endif
