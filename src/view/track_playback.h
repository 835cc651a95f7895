/* A track as a scene to play back. */
#ifndef RELIEF_VIEW_TRACK_PLAYBACK_H
#define RELIEF_VIEW_TRACK_PLAYBACK_H

#include <relief/playback.h>
#include <relief/track_log.h>

void relief_play_track(const relief_track_log *log, relief_playback *playback);

#endif
