/* Runs two variants side by side, stage by stage, to find the first place where they differ. */
#ifndef RELIEF_TESTS_MAP_LOCKSTEP_H
#define RELIEF_TESTS_MAP_LOCKSTEP_H

#include "replay.h"

typedef struct difference {
    int frame;
    const char *stage; /* A kernel of stages.h, "export" or "survey". */
    const char *array;
    char place[160]; /* The cell, tile or element, and both values. */
} difference;

/* Both replays must have just started, on the same recording. It gives false if they agree over the first `frames`. */
bool find_difference(replay *reference, replay *other, int frames, difference *found);

#endif
