/* Lines of text that tell the user which topics are mapped, and which are left out. */
#ifndef RELIEF_ROS_DISCOVERY_NOTES_H
#define RELIEF_ROS_DISCOVERY_NOTES_H

#include <stdbool.h>

/* There is room for over a hundred topics, since each camera may have a dozen. */
typedef struct rig_notes {
    char text[16384];
} rig_notes;

/* `format` must end with a newline. If the notes are full, their last line says so. */
void relief_add_note(rig_notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Says that a lidar's scans find or refine the poses. `imu` names the IMU's file or topic, or is empty. */
void relief_note_lidar_poses(rig_notes *notes, bool refines, const char *lidar, const char *imu);

#endif
