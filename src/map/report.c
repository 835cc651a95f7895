/* What the mapper reports: what became of the newest frame, and how it has corrected the mounts. */
#include "map/kernels/align/states.h"
#include "map/memory.h"

relief_label relief_drop_label(relief_drop cause) {
    static const relief_label labels[RELIEF_DROP_COUNT] = {
        {"invalid", "had no reading: zero, NaN or infinity"},
        {"too_near", "were nearer than the sensor's min_range; check it, and a camera's depth_scale"},
        {"too_far", "were further than the sensor's max_range; check it, and a camera's depth_scale"},
        {"body", "came from the robot itself: inside robot.body, or on a part that was recognised"},
        {"outside", "fell outside the window; check map.size, and that points are in metres in the sensor's frame"},
        {"speckle", "disagreed with the pixels around them"},
        {"lone", "stood alone, like dust, or had no ground near them; check the sensor's mount"},
        {"underground", "lay far under the ground, like reflections"},
        {"too_high", "lay far above the robot; check the sensor's mount"},
    };
    return (unsigned)cause < RELIEF_DROP_COUNT ? labels[cause] : (relief_label){"unknown", "were dropped"};
}

/* The share of the returns that the proposed window holds. The last few of a lidar's lie very far off. */
#define HELD_SHARE 0.9

static float size_to_hold(const frame_counters *counters, float resolution) {
    uint32_t nearer[REACH_BINS];
    uint32_t total = 0;
    for (int bin = 0; bin < REACH_BINS; bin++) {
        for (int band = 0; band < BANDS; band++)
            total += counters->bands[band].reaches[bin];
        nearer[bin] = total;
    }
    if (total == 0) return 0;
    int bin = 0;
    while (nearer[bin] < HELD_SHARE * total)
        bin++;
    /* The base may be off the window's centre. */
    return (float)ceil(2 * (end_of_reach_bin(bin) + SLIDE_DISTANCE * TILE * resolution));
}

relief_status relief_map_report(relief_map *map, relief_frame_report *report, relief_error *error) {
    static const char *const phase_names[PHASE_COUNT] = {"place", "reduce", "align", "fuse", "clear", "derive"};
    frame_counters counters;
    TRY(relief_map_copy(map, &counters, map->data.scratch.counters, sizeof counters, error));
    double height_error;
    TRY(relief_map_copy(map, &height_error, &map->data.state.global->height_error, sizeof height_error, error));

    *report = (relief_frame_report){.returns = map->returns,
                                    .used = map->returns,
                                    .dropped[RELIEF_DROP_INVALID] = map->unread_pixels,
                                    .size_to_hold = size_to_hold(&counters, map->data.model.resolution),
                                    .aligned = counters.aligned,
                                    .window_dropped = map->data.frame.motion.restart,
                                    .height_error = height_error,
                                    .tilt_error = {counters.tilt_error[0], counters.tilt_error[1]}};
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++) {
        for (int band = 0; band < BANDS; band++)
            report->dropped[cause] += counters.bands[band].dropped[cause];
        report->used -= report->dropped[cause];
    }
    for (int i = 0; i < PHASE_COUNT; i++) {
        report->stages[i].name = phase_names[i];
        report->stages[i].milliseconds = 1e-6f * (float)(counters.phase_began[i + 1] - counters.phase_began[i]);
    }
    return RELIEF_OK;
}

relief_status relief_map_mount(relief_map *map, int index, relief_mount_estimate *estimate, relief_error *error) {
    if (index < 0 || index >= map->data.model.sensor_count) return REFUSE(error, "there is no sensor %d", index);
    double states[MAX_STATES];
    TRY(relief_map_copy(map, states, map->data.state.global->filter.estimate, sizeof states, error));
    const sensor_model *model = &map->sensors[index].model;
    vector correction = mount_correction(model, states);
    store_vector(model->position, estimate->mount);
    store_rotation(composed(small_rotation(correction), model->facing), estimate->mount + 3);
    store_vector(scaled(correction, 1 / DEGREE), estimate->rotation_deg);
    estimate->time_offset = states[sensor_state(index, TIME_OFFSET)];
    return RELIEF_OK;
}

relief_status relief_map_body(relief_map *map, int index, relief_body_estimate *estimate, relief_error *error) {
    if (index < 0 || index >= map->data.model.sensor_count) return REFUSE(error, "there is no sensor %d", index);
    const sensor_model *model = &map->sensors[index].model;
    shared_box boxes[BODY_SECTORS];
    TRY(relief_map_copy(map, boxes, map->data.state.bodies[index].boxes, sizeof boxes, error));
    shared_box bounds = {0};
    *estimate = (relief_body_estimate){0};
    for (int sector = 0; sector < BODY_SECTORS; sector++)
        estimate->is_found |= grow_box(&bounds, &boxes[sector]);
    if (estimate->is_found) estimate->box = box_in_base(&bounds, model->position);
    return RELIEF_OK;
}
