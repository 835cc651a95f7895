/* Counts the frames that share a stamp, and compares a few of them. */
#include "jobs/check/stamps.h"

#include "base/error.h"

enum {
    /* So many different frames with one stamp are stuck. A coarse clock gives fewer: 90 Hz in whole seconds gives 90.
     */
    STUCK_FRAMES = 100,

    /* In a shorter recording so many are enough, if they are all that there are, and their view changes. */
    MIN_STUCK_FRAMES = 4,

    /* After the first stamp, only a run this long is looked at. So coarse stamps cost nothing. */
    SUSPECT_FRAMES = 32,

    /* Of a thumbnail's probes. If so many no longer fit, the view has changed. Noise and edges give fewer. */
    CHANGED_PROBES = 10,
};

static void compare_with_reference(stamp_watch *watch) {
    const thumbnail *reference = &watch->reference;
    const thumbnail *newest = &watch->newest;
    int misfits = 0;
    for (int i = 0; i < min_int(newest->probe_count, reference->probe_count); i++) {
        misfits += is_misfit(relief_thumbnail_probe(reference, newest->probes[i].point));
        if (length_of(minus(newest->probes[i].point, reference->probes[i].point)) > 0)
            watch->current.data_changed = true;
    }
    if (misfits >= CHANGED_PROBES) watch->current.view_changed = true;
}

void relief_stamps_add(stamp_watch *watch, const relief_sensor_config *sensor, const relief_frame *frame) {
    stamp_run *run = &watch->current;
    if (frame->pose.time != run->stamp) *run = (stamp_run){.stamp = frame->pose.time};
    run->frames++;
    watch->frames++;

    uint64_t reference_number = run->frames == watch->frames ? 1 : SUSPECT_FRAMES;
    bool is_power_of_two = !(run->frames & (run->frames - 1));
    if (run->frames == reference_number) relief_thumbnail_make(frame, sensor, &watch->reference);
    if (run->frames > reference_number && is_power_of_two && !run->view_changed) {
        relief_thumbnail_make(frame, sensor, &watch->newest);
        compare_with_reference(watch);
    }
    if (run->data_changed && run->frames > watch->longest.frames) watch->longest = *run;
}

relief_status relief_stamps_check(const stamp_watch *watch, const char *sensor_name, relief_error *error) {
    const stamp_run *run = &watch->longest;
    bool never_ran = run->frames == watch->frames && run->frames >= MIN_STUCK_FRAMES && run->view_changed;
    if (!never_ran && run->frames < STUCK_FRAMES) return RELIEF_OK;
    return REFUSE(
        error,
        "sensor %s: its stamps are stuck, so %llu different frames get the pose of %.3f s. Give each frame the "
        "time at which it was taken, or use --still if the sensor stood still.",
        sensor_name, (unsigned long long)run->frames, run->stamp);
}
