/* What became of a frame, and the names for it. */
#include "map/mapper.h"

relief_label relief_drop_label(relief_drop cause) {
    static const relief_label labels[RELIEF_DROP_COUNT] = {
        {"invalid", "had no reading: zero, NaN or infinity"},
        {"too_near", "were nearer than the sensor's min_range; check it, and a camera's depth_scale"},
        {"too_far", "were further than the sensor's max_range; check it, and a camera's depth_scale"},
        {"body", "lay inside robot.body"},
        {"outside", "fell outside the window; check map.size, and that points are in metres in the sensor's frame"},
        {"speckle", "disagreed with the pixels around them"},
        {"lone", "stood alone, like dust, or had no ground near them; check the sensor's mount"},
        {"underground", "lay far under the ground, like reflections"},
        {"too_high", "lay far above the robot; check the sensor's mount"},
    };
    return (unsigned)cause < RELIEF_DROP_COUNT ? labels[cause] : (relief_label){"unknown", "were dropped"};
}

relief_status relief_map_report(relief_map *map, relief_frame_report *report, relief_error *error) {
    static const char *const stage_names[PHASE_COUNT] = {"place", "reduce", "align", "fuse", "clear", "derive"};
    frame_counters tally;
    TRY(relief_map_fetch(map, &tally, map->data.scratch.counters, sizeof tally, error));
    double height_error;
    TRY(relief_map_fetch(map, &height_error, &map->data.state.global->height_error, sizeof height_error, error));
    tally.bands->dropped[RELIEF_DROP_INVALID] += map->unread_pixels;

    *report = (relief_frame_report){.returns = map->returns,
                                    .used = map->returns,
                                    .aligned = tally.aligned,
                                    .window_dropped = map->data.frame.motion.restart,
                                    .height_error = height_error,
                                    .tilt_error = {tally.tilt_error[0], tally.tilt_error[1]}};
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        for (const band_counters *band = tally.bands; band < tally.bands + BANDS; band++)
            report->dropped[cause] += band->dropped[cause], report->used -= band->dropped[cause];
    for (int i = 0; i < PHASE_COUNT; i++) {
        report->stages[i].name = stage_names[i];
        report->stages[i].milliseconds = 1e-6f * (float)(tally.phase_began[i + 1] - tally.phase_began[i]);
    }
    return RELIEF_OK;
}
