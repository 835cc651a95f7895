/* From the window's planes to the layers that users see. */
#ifndef RELIEF_KERNELS_OUTPUT_EXPORT_H
#define RELIEF_KERNELS_OUTPUT_EXPORT_H

#include "map/kernels/data.h"

typedef struct export_source {
    const window *window;
    float offset, lean[2], pivot[2]; /* the datum */
} export_source;

KERNEL export_source export_source_of(const map_data *d, const window *w, double offset) {
    const datum *origin = &d->state.global->datum;
    export_source source = {w, (float)offset, {origin->lean[0], origin->lean[1]}, {origin->pivot[0], origin->pivot[1]}};
    return source;
}

KERNEL float odometry_height(const map_data *d, const export_source *source, float raw, int x, int y) {
    float lean =
        source->lean[0] * ((float)x + 0.5f - source->pivot[0]) + source->lean[1] * ((float)y + 0.5f - source->pivot[1]);
    return raw > 0 ? raw + source->offset - lean * d->model.resolution : NAN;
}

KERNEL float layer_value(const map_data *d, const export_source *source, relief_layer layer, int x, int y) {
    const float *at = source->window->cells + cell_index(d, x, y);
    ptrdiff_t planes = d->model.layer_cells;
    uint32_t grade = *(const uint32_t *)(at + GRADE * planes);
    float top = at[TOP * planes], height = max_float(at[SURFACE * planes], top), ceiling = at[CEILING * planes];
    float gx = at[SLOPE_X * planes] - source->lean[0], gy = at[SLOPE_Y * planes] - source->lean[1];
    float up = 1 / sqrtf(1 + gx * gx + gy * gy), variance = at[VARIANCE * planes], bound = at[BOUND * planes], value;
    switch (layer) {
    case RELIEF_LAYER_ELEVATION:
        return odometry_height(d, source, height, x, y);
    case RELIEF_LAYER_UPPER_BOUND:
        return odometry_height(d, source, height > 0 ? height : bound, x, y);
    case RELIEF_LAYER_FILLED:
        return grade & GRADE_FILLED ? 1.0f : height > 0 ? 0.0f : 255.0f;
    case RELIEF_LAYER_REASON:
        return (float)(int)(grade & GRADE_KNOWN ? grade >> 8 & 0xFF : (uint32_t)RELIEF_REASON_UNKNOWN);
    case RELIEF_LAYER_COST:
        return (float)(int)(grade & GRADE_KNOWN ? grade & 0xFF : (uint32_t)RELIEF_COST_UNKNOWN);
    case RELIEF_LAYER_VARIANCE:
        value = top > 0 ? squared(SAMPLE_HEIGHT) / 12 : variance;
        break;
    case RELIEF_LAYER_NORMAL_X:
        value = -gx * up;
        break;
    case RELIEF_LAYER_NORMAL_Y:
        value = -gy * up;
        break;
    case RELIEF_LAYER_NORMAL_Z:
        value = up;
        break;
    case RELIEF_LAYER_SLOPE:
        value = degrees_of_gradient(sqrtf(gx * gx + gy * gy));
        break;
    case RELIEF_LAYER_STEP:
        value = at[STEP * planes];
        break;
    case RELIEF_LAYER_ROUGHNESS:
        value = at[ROUGHNESS * planes];
        break;
    default:
        value = ceiling > 0 ? ceiling - height : INFINITY;
        break;
    }
    return height > 0 ? value : NAN;
}

/* The unrolled loop gives each layer a loop of its own, with the switch above folded away. */
KERNEL void export_row(const map_data *d, const export_source *from, relief_layer layer, int x0, int y, int count,
                       void *out) {
    export_source source = *from;
    UNROLLED for (int each = 0; each < STORED_LAYERS; each++) {
        if (each != (int)layer) continue;
        VECTORISED for (int i = 0; i < count; i++) {
            float value = layer_value(d, &source, (relief_layer)each, x0 + i, y);
            if (each < FLOAT_LAYERS)
                ((float *)out)[i] = value;
            else
                ((uint8_t *)out)[i] = (uint8_t)(int)value;
        }
    }
}

#endif
