/* Recording a simulated drive, for the folder of `relief drive -o`. */
#ifndef RELIEF_CLI_DRIVE_RECORDER_H
#define RELIEF_CLI_DRIVE_RECORDER_H

#include <relief/drive_log.h>

#include "sim/episode.h"

typedef struct drive_recorder {
    char title[64];
    relief_playback *playback;
    relief_drive_sample *samples;
    size_t count;
    uint64_t plans_shown;
    uint8_t *cost; /* of the whole course, at the end */
} drive_recorder;

/* Start with a recorder that is all zeros but for its title. End it even if this fails. */
relief_status begin_recording(drive_recorder *recorder, const sim_episode *episode, relief_error *error);
relief_status record_cycle(drive_recorder *recorder, const sim_episode *episode, relief_error *error);
relief_status write_recording(drive_recorder *recorder, sim_episode *episode, const char *summary, const char *folder,
                              relief_error *error);
void end_recording(drive_recorder *recorder);

#endif
