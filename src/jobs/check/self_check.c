/* Chooses the frames that the check looks at. */
#include "jobs/check/self_check.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/pose.h"
#include "jobs/check/stamps.h"
#include "jobs/check/verdict.h"

/* A frame becomes a keyframe once the base has moved this many metres, or turned this many radians (8 degrees). */
#define KEYFRAME_DISTANCE 0.6
#define KEYFRAME_ANGLE 0.14

enum {
    /* A keyframe is paired with the oldest of this many. So the two are about 2 m apart: far enough for a wrong pose
     * to show, and near enough to share their view. */
    KEPT_KEYFRAMES = 4,

    /* The first run of keyframes has this many, which is enough for a verdict. Each later run gives one full set. */
    FIRST_RUN_KEYFRAMES = 12,

    /* Between two runs the check rests for this share of the frames so far. So its cost grows only with the logarithm
     * of the drive's length. */
    REST_DIVISOR = 3,
};

typedef struct sensor_watch {
    uint64_t frames;
    uint64_t rests_until; /* a number of frames */
    int run_length;       /* keyframes in this run */
    thumbnail keyframes[KEPT_KEYFRAMES];
    stamp_watch stamps;
    sensor_evidence evidence;
} sensor_watch;

void relief_self_check_free(self_check *check) {
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        free(check->sensors[i]);
    *check = (self_check){0};
}

static bool is_keyframe(const sensor_watch *watch, const relief_pose *pose) {
    if (watch->frames < watch->rests_until) return false;
    if (!watch->run_length) return true;
    const relief_pose *last = &watch->keyframes[(watch->run_length - 1) % KEPT_KEYFRAMES].pose;
    return metres_between(last, pose) >= KEYFRAME_DISTANCE || angle_between(last, pose) >= KEYFRAME_ANGLE;
}

/* The oldest keyframe that shares enough of the newest one's view is its partner. */
static void pair_newest_keyframe(sensor_watch *watch) {
    int newest = watch->run_length - 1;
    for (int older = max_int(watch->run_length - KEPT_KEYFRAMES, 0); older < newest; older++) {
        const thumbnail *first = &watch->keyframes[older % KEPT_KEYFRAMES];
        const thumbnail *second = &watch->keyframes[newest % KEPT_KEYFRAMES];
        if (relief_evidence_add_pair(&watch->evidence, first, second, older + 1 < newest)) return;
    }
}

static void add_keyframe(sensor_watch *watch, const relief_rig *rig, const relief_frame *frame) {
    thumbnail *newest = &watch->keyframes[watch->run_length % KEPT_KEYFRAMES];
    relief_thumbnail_make(frame, &rig->sensors[frame->sensor].config, newest);
    watch->run_length++;

    bool is_first_run = !watch->rests_until;
    if (!is_first_run && watch->run_length < KEPT_KEYFRAMES) return;
    float base_height = rig->config.robot.base_height;
    relief_evidence_add_floor(&watch->evidence, newest, isnan(base_height) ? 0 : -base_height);
    pair_newest_keyframe(watch);

    if (is_first_run && watch->run_length < FIRST_RUN_KEYFRAMES) return;
    watch->run_length = 0;
    watch->rests_until = watch->frames + watch->frames / REST_DIVISOR;
}

relief_status relief_self_check_add(self_check *check, const relief_rig *rig, const relief_frame *frame,
                                    relief_error *error) {
    if (frame->image.pixels ? frame->image.on_device : frame->cloud.on_device) return RELIEF_OK;
    const relief_sensor_config *sensor = &rig->sensors[frame->sensor].config;
    if (!check->sensors[frame->sensor]) check->sensors[frame->sensor] = calloc(1, sizeof(sensor_watch));
    sensor_watch *watch = check->sensors[frame->sensor];
    if (!watch) return OUT_OF_MEMORY(error);

    if (!watch->frames) relief_list_hypotheses(sensor, frame, &watch->evidence.hypotheses);
    watch->frames++;
    relief_stamps_add(&watch->stamps, sensor, frame);
    if (is_keyframe(watch, &frame->pose)) add_keyframe(watch, rig, frame);
    return RELIEF_OK;
}

relief_status relief_self_check_verdict(const self_check *check, const relief_rig *rig, bool stands_still,
                                        const char *pose_advice, relief_error *error) {
    const sensor_evidence *evidence[RELIEF_MAX_SENSORS] = {0};
    for (int i = 0; i < rig->sensor_count; i++) {
        if (!check->sensors[i]) continue;
        if (!stands_still) TRY(relief_stamps_check(&check->sensors[i]->stamps, rig->sensors[i].name, error));
        evidence[i] = &check->sensors[i]->evidence;
    }
    return relief_check_evidence(rig, evidence, pose_advice, error);
}
