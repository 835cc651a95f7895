/* Finds out whether a sensor's frames are faster with the pool's threads or without them. Threads lose on small frames,
 * on cores that share no cache, and on a busy machine. The map is the same either way.
 *
 * Each period begins with a few contests of four frames: two with the threads, and two alone. Only the second of each
 * two is timed, since the first moves the map between caches. The majority decides the rest of the period. */
#ifndef RELIEF_MAP_CPU_THREAD_TRIAL_H
#define RELIEF_MAP_CPU_THREAD_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CONTEST_FRAMES = 4,
    TRIAL_CONTESTS = 3, /* One frame that is slow for another reason does not sway three. */
    TRIAL_FRAMES = TRIAL_CONTESTS * CONTEST_FRAMES,
    TRIAL_PERIOD = 200 /* Frames. Then 3% of them go the slower way, and a change of load is met within 20 s. */
};

/* It starts as zeros. */
typedef struct thread_trial {
    int frame; /* Within the period. */
    int wins_alone;
    uint64_t threaded_nanoseconds; /* In the current contest. */
} thread_trial;

static inline bool should_work_alone(const thread_trial *trial) {
    if (trial->frame < TRIAL_FRAMES) return trial->frame % CONTEST_FRAMES >= CONTEST_FRAMES / 2;
    return trial->wins_alone > TRIAL_CONTESTS / 2;
}

/* Call it after every frame. */
static inline void note_frame_time(thread_trial *trial, uint64_t nanoseconds) {
    if (trial->frame < TRIAL_FRAMES) {
        if (!should_work_alone(trial)) trial->threaded_nanoseconds = nanoseconds;
        bool ends_contest = trial->frame % CONTEST_FRAMES == CONTEST_FRAMES - 1;
        if (ends_contest && nanoseconds <= trial->threaded_nanoseconds) trial->wins_alone++;
    }
    if (++trial->frame == TRIAL_PERIOD) *trial = (thread_trial){0};
}

#endif
