/* Places the sensor in the window, with every error that can be foreseen taken out. */
#ifndef RELIEF_KERNELS_ALIGN_PLACE_H
#define RELIEF_KERNELS_ALIGN_PLACE_H

#include "map/kernels/align/drift_filter.h"

KERNEL void place_sensor(const map_data *d) {
    global_state *state = d->state.global;
    predict_filter(d, &state->filter);
    const double *estimate = state->filter.estimate;

    vector untilt = vector_of(estimate[LEAN + 1] - estimate[TILT + 1], estimate[TILT] - estimate[LEAN], 0);
    rotation attitude = composed(small_rotation(untilt), d->frame.attitude);
    rotation mount = composed(small_rotation(mount_correction(&d->frame.sensor, estimate)), d->frame.sensor.facing);
    rotation facing = composed(attitude, mount);
    for (int k = 0; k < 3; k++) {
        vector axis = rotated(facing, unit_axis(k));
        d->scratch.placement->axes[k][0] = (float)axis.x, d->scratch.placement->axes[k][1] = (float)axis.y,
        d->scratch.placement->axes[k][2] = (float)axis.z;
    }
    vector lever = rotated(attitude, d->frame.sensor.position);
    d->scratch.placement->origin[0] = (float)(d->frame.base.x + lever.x / d->model.resolution);
    d->scratch.placement->origin[1] = (float)(d->frame.base.y + lever.y / d->model.resolution);
    d->scratch.placement->origin[2] = (float)(d->frame.base.z + lever.z - offset_in(estimate) -
                                              estimate[first_mount_state(d->frame.sensor.index) + 2]);

    d->scratch.placement->height_slack = (float)(state->filter.rise_slack + state->filter.travel_slack);
    memset(d->scratch.counters->bands, 0, sizeof d->scratch.counters->bands);
    d->scratch.placement->active = box_grown(d, d->frame.view, d->model.spacing);
    memset(d->scratch.statistics, 0, sizeof *d->scratch.statistics);
    for (int is_far = 0; is_far < 2; is_far++) {
        float learnt = experience_of(d)->noise_scale[is_far];
        d->scratch.placement->noise_scale[is_far] = learnt > 0 ? learnt : FIRST_NOISE_SCALE;
    }
}

/* Metres from the eye along x or y, of a place given in cells. */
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
