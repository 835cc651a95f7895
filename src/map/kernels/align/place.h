/* Places the sensor in the window, with every error that can be foreseen taken out. */
#ifndef RELIEF_KERNELS_ALIGN_PLACE_H
#define RELIEF_KERNELS_ALIGN_PLACE_H

#include "map/kernels/align/path.h"
#include "map/kernels/align/predict.h"

KERNEL void store_pose(const map_data *d, rotation facing, vector lever, double base_height) {
    sensor_placement *placement = d->scratch.placement;
    for (int k = 0; k < 3; k++) {
        store_floats(rotated(facing, unit_axis(k)), placement->axes[k]);
    }
    placement->origin[0] = (float)(d->frame.base.x + lever.x / d->model.resolution);
    placement->origin[1] = (float)(d->frame.base.y + lever.y / d->model.resolution);
    placement->origin[2] = (float)(base_height + lever.z);
}

/* One thread runs this. */
KERNEL void place_sensor(const map_data *d) {
    drift_filter *filter = &d->state.global->filter;
    predict_filter(d, filter);
    const double *estimate = filter->estimate;
    const sensor_model *sensor = &d->frame.sensor;
    const double *own = estimate + sensor_state(sensor->index, 0);

    vector untilt = vector_of(estimate[LEAN + 1] - estimate[TILT + 1], estimate[TILT] - estimate[LEAN], 0);
    rotation attitude = composed(small_rotation(untilt), d->frame.attitude);
    rotation facing = composed(attitude, composed(small_rotation(mount_correction(sensor, estimate)), sensor->facing));
    vector lever = rotated(attitude, sensor->position);
    float time_offset = (float)own[TIME_OFFSET];
    /* Points that have times of their own are moved one by one, when they are deskewed. */
    if (d->frame.input.time_format == RELIEF_TIME_NONE && time_offset != 0) {
        lever = plus(lever, rotated(facing, path_at(&d->frame.input.path, PATH_SHIFT, time_offset)));
        facing = composed(facing, normalised(path_at(&d->frame.input.path, PATH_TURN, time_offset), 1));
    }
    store_pose(d, facing, lever, d->frame.base.z - offset_in(estimate) - own[MOUNT_HEIGHT]);

    sensor_placement *placement = d->scratch.placement;
    placement->time_offset = time_offset;
    placement->slip_slack = (float)filter->slip_slack;
    placement->active = box_grown(d, d->frame.view, d->model.spacing);
    clear_words(d->scratch.counters->bands, sizeof d->scratch.counters->bands);
    clear_words(d->scratch.statistics, sizeof *d->scratch.statistics);
    for (int is_far = 0; is_far < 2; is_far++) {
        float learnt = experience_of(d)->noise_scale[is_far];
        d->scratch.placement->noise_scale[is_far] = learnt > 0 ? learnt : FIRST_NOISE_SCALE;
    }
}

/* Metres from the sensor along x or y, of a place given in cells. */
KERNEL float from_sensor(const map_data *d, int axis, float cells) {
    return (cells - d->scratch.placement->origin[axis]) * d->model.resolution;
}

/* What to take off the height of this frame's samples at a place given in cells. */
KERNEL float correction_at(const map_data *d, float x, float y) {
    return height_on(d->scratch.placement->correction, from_sensor(d, 0, x), from_sensor(d, 1, y));
}

KERNEL float sensor_height(const map_data *d) {
    return d->scratch.placement->origin[2] - d->scratch.placement->correction.height;
}

KERNEL float cell_centre(int cell) { return (float)cell + 0.5f; }
KERNEL float tile_centre(int tile_number) { return ((float)tile_number + 0.5f) * TILE; }

#endif
