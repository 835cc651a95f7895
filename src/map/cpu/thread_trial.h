/* Finds out whether a sensor's frames are faster with the pool's threads or without them. Threads lose on small frames,
 * on cores that share no cache, and on a busy machine. The map is the same either way.
 *
 * Each period begins with a few contests: a turn of frames with the threads, and a turn alone. A turn's fastest frame
 * counts, since its first moves the map between caches, and another may check the robot's body. The majority of the
 * contests decides the rest of the period. */
#ifndef RELIEF_MAP_CPU_THREAD_TRIAL_H
#define RELIEF_MAP_CPU_THREAD_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TURN_FRAMES = 3,
    CONTEST_FRAMES = 2 * TURN_FRAMES,
    TRIAL_CONTESTS = 3, /* One turn that is slow for another reason does not sway three. */
    TRIAL_FRAMES = TRIAL_CONTESTS * CONTEST_FRAMES,
    TRIAL_PERIOD = 300 /* Frames. Then 3% of them go the slower way, and at 10 Hz a change of load is met in 30 s. */
};

/* Threads must take at most this share of the time alone. Frames differ by as much, and threads cost more power. */
#define THREADED_SHARE 0.9

/* It starts as zeros. */
typedef struct thread_trial {
    int frame; /* Within the period. */
    int wins_alone;
    double least[2]; /* Nanoseconds in the current contest: with the threads, and alone. */
} thread_trial;

static inline bool should_work_alone(const thread_trial *trial) {
    if (trial->frame < TRIAL_FRAMES) return trial->frame % CONTEST_FRAMES >= TURN_FRAMES;
    return trial->wins_alone > TRIAL_CONTESTS / 2;
}

/* Call it after every frame. */
static inline void note_frame_time(thread_trial *trial, uint64_t nanoseconds) {
    if (trial->frame < TRIAL_FRAMES) {
        double *least = &trial->least[should_work_alone(trial)];
        if (trial->frame % TURN_FRAMES == 0 || (double)nanoseconds < *least) *least = (double)nanoseconds;
        bool ends_contest = trial->frame % CONTEST_FRAMES == CONTEST_FRAMES - 1;
        if (ends_contest && trial->least[0] > THREADED_SHARE * trial->least[1]) trial->wins_alone++;
    }
    if (++trial->frame == TRIAL_PERIOD) *trial = (thread_trial){0};
}

#endif
