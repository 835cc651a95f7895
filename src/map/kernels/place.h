/* Places the sensor in the window, with every error that can be foreseen taken out. */
#ifndef RELIEF_KERNELS_PLACE_H
#define RELIEF_KERNELS_PLACE_H

#include "map/kernels/filter.h"

KERNEL void place_sensor(const frame *f) {
    frame_state *state = f->state;
    predict_filter(f, &state->filter);
    const double *estimate = state->filter.estimate;

    vector untilt = vector_of(estimate[LEAN + 1] - estimate[TILT + 1], estimate[TILT] - estimate[LEAN], 0);
    rotation attitude = composed(small_rotation(untilt), f->attitude);
    rotation mount = composed(small_rotation(mount_correction(&f->sensor, estimate)), f->sensor.facing);
    rotation facing = composed(attitude, mount);
    for (int k = 0; k < 3; k++) {
        vector axis = rotated(facing, unit_axis(k));
        f->placed->axes[k][0] = (float)axis.x, f->placed->axes[k][1] = (float)axis.y,
        f->placed->axes[k][2] = (float)axis.z;
    }
    vector lever = rotated(attitude, f->sensor.position);
    f->placed->eye[0] = (float)(f->base.x + lever.x / f->resolution);
    f->placed->eye[1] = (float)(f->base.y + lever.y / f->resolution);
    f->placed->eye[2] =
        (float)(f->base.z + lever.z - offset_in(estimate) - estimate[first_mount_state(f->sensor.index) + 2]);

    f->placed->height_slack = (float)(state->filter.rise_slack + state->filter.travel_slack);
    memset(state->tally.bands, 0, sizeof state->tally.bands);
    f->placed->work = box_grown(f, f->recent, f->spacing);
}

/* Metres from the eye along x or y, of a place given in cells. */
KERNEL float from_eye(const frame *f, int axis, float cells) { return (cells - f->placed->eye[axis]) * f->resolution; }

/* What to take off the height of this frame's samples at a place given in cells. */
KERNEL float correction_at(const frame *f, float x, float y) {
    return height_on(f->placed->correction, from_eye(f, 0, x), from_eye(f, 1, y));
}

KERNEL float eye_height(const frame *f) { return f->placed->eye[2] - f->placed->correction.height; }
KERNEL float cell_centre(int cell) { return (float)cell + 0.5f; }
KERNEL float tile_centre(int tile_number) { return ((float)tile_number + 0.5f) * TILE; }

#endif
