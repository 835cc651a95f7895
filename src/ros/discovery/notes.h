/* Lines of text that tell the user which topics are mapped, and which are left out. */
#ifndef RELIEF_ROS_DISCOVERY_NOTES_H
#define RELIEF_ROS_DISCOVERY_NOTES_H

/* There is room for over a hundred topics, since each camera may have a dozen. */
typedef struct rig_notes {
    char text[16384];
} rig_notes;

/* `format` must end with a newline. If the notes are full, their last line says so. */
void relief_add_note(rig_notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
