/* Appends a line to the notes. */
#include "ros/discovery/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/text/text.h"

#define LAST_NOTE "there are more topics than can be listed here; relief inspect lists them all\n"

void relief_add_note(rig_notes *notes, const char *format, ...) {
    if (relief_has_suffix(notes->text, LAST_NOTE)) return;
    size_t used = strlen(notes->text);
    size_t room = sizeof notes->text - used - strlen(LAST_NOTE);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(notes->text + used, room, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= room) memcpy(notes->text + used, LAST_NOTE, sizeof LAST_NOTE);
}

void relief_note_lidar_poses(rig_notes *notes, bool refines, const char *lidar, const char *imu) {
    relief_add_note(notes, "%s the scans of sensor \"%s\"%s%s\n",
                    refines ? "the poses are refined by" : "no poses are given, so they are found from", lidar,
                    *imu ? " and the IMU of " : "", imu);
}
