/* Replays recorded drives, which reach every stage of the mapper, on one variant of the back ends. */
#ifndef RELIEF_TESTS_MAP_REPLAY_H
#define RELIEF_TESTS_MAP_REPLAY_H

#include <relief/rig.h>
#include <relief/survey.h>

enum { DRIVES = 2, MAX_RECORDED_FRAMES = 64 };

typedef struct recording {
    relief_rig rig;
    relief_frame frames[MAX_RECORDED_FRAMES];
    size_t bytes[MAX_RECORDED_FRAMES];
    int count;
} recording;

/* The recording lasts until the program ends. */
const recording *recorded_drive(int number);

/* The same with attributes of every type, whose values are bytes of its points and pixels. Each call replaces the last.
 */
const recording *with_attributes(const recording *r);

/* A replay drives out, and then back by every third frame with an error in its height. */
static inline int replay_length(const recording *r) { return r->count + r->count / 3; }

/* The frame half way back. */
static inline int resume_frame(const recording *r) { return r->count + r->count / 6; }

typedef struct variant {
    relief_backend backend;
    relief_simd simd;
    int threads;
    bool resumes;   /* It is saved and loaded again after resume_frame. */
    bool on_device; /* Frames come from device memory, on the caller's stream, and the cost is read there. */
    bool is_pinned; /* Half the frames come from pinned memory, which is wiped as soon as they are added. */
} variant;

typedef struct replay {
    const recording *recording;
    variant variant;
    relief_rig rig;
    relief_map *map;
    relief_survey *survey;
    void *device_frame;
    void *pinned_frame;
} replay;

/* The calls below end the program if anything fails. They leave their message here. */
extern relief_error replay_error;
void require_ok(relief_status status);

/* It gives false if this machine cannot run the variant. */
bool replay_start(replay *run, const recording *r, variant v);
void replay_stop(replay *run);

/* Hands a frame to the mapper. Call replay_end_frame once its stages have been started. */
void replay_add_frame(replay *run, int frame);
void replay_end_frame(replay *run);

void replay_save_and_resume(replay *run);

/* Captures the survey, and gives one of its layers whole. The caller frees the values. */
void *replay_read_survey(replay *run, relief_layer layer, relief_region *extent);

#endif
