/* Keeps what `relief drive -o` writes, as a episode goes. */
#ifndef RELIEF_CLI_DRIVE_RECORDER_H
#define RELIEF_CLI_DRIVE_RECORDER_H

#include <relief/drive_log.h>

#include "sim/episode.h"

typedef struct drive_recorder {
    char title[64];
    relief_playback *playback;
    relief_drive_sample *samples;
    size_t count;
    int plans_shown;
} drive_recorder;

/* On a recorder that holds only its title. End it even if this fails. */
relief_status begin_recording(drive_recorder *r, const sim_episode *m, relief_error *error);
void record_cycle(drive_recorder *r, const sim_episode *m);
relief_status write_recording(drive_recorder *r, sim_episode *m, const char *summary, const char *folder,
                              relief_error *error);
void end_recording(drive_recorder *r);

#endif
