/* Turns what the window stores for a cell into the layers that users and the survey see. */
#ifndef RELIEF_KERNELS_OUTPUT_EXPORT_H
#define RELIEF_KERNELS_OUTPUT_EXPORT_H

#include "map/kernels/growth/rays.h"
#include "terrain/grade.h"

/* A window, and the datum that its heights are given in. */
typedef struct export_source {
    const window *window;
    float offset;
    float lean[2];
    float pivot[2];
} export_source;

KERNEL export_source export_source_of(const map_data *d, const window *w, double offset) {
    const datum *origin = &d->state.global->datum;
    export_source source = {w, (float)offset, {origin->lean[0], origin->lean[1]}, {origin->pivot[0], origin->pivot[1]}};
    return source;
}

/* Turns a raw height into one of the odometry's frame. It gives NaN for a raw height of 0. */
KERNEL float odometry_height(const map_data *d, const export_source *source, float raw, int x, int y) {
    float lean =
        source->lean[0] * ((float)x + 0.5f - source->pivot[0]) + source->lean[1] * ((float)y + 0.5f - source->pivot[1]);
    return raw > 0 ? raw + source->offset - lean * d->model.resolution : NAN;
}

/* ---- One function for each DERIVED row of layers.h. They load before they choose, so that their loops vectorise. ----
 */

typedef struct exported_cell {
    const map_data *d;
    const export_source *source;
    int x, y;
} exported_cell;

KERNEL const float *stored_at(exported_cell c, cell_layer name) {
    return layer_in(c.d, c.source->window, name) + cell_index(c.d, c.x, c.y);
}

KERNEL float stored_value(exported_cell c, cell_layer name) { return *stored_at(c, name); }
KERNEL uint32_t stored_grade(exported_cell c) { return *(const uint32_t *)stored_at(c, GRADE); }
KERNEL float raw_elevation(exported_cell c) { return max_float(stored_value(c, SURFACE), stored_value(c, TOP)); }
KERNEL float exported_height(exported_cell c, float raw) { return odometry_height(c.d, c.source, raw, c.x, c.y); }
KERNEL float where_known(exported_cell c, float value) { return raw_elevation(c) > 0 ? value : NAN; }

KERNEL float elevation_value(exported_cell c) { return exported_height(c, raw_elevation(c)); }
KERNEL float ground_value(exported_cell c) { return exported_height(c, stored_value(c, GROUND)); }
KERNEL float ceiling_value(exported_cell c) { return exported_height(c, stored_value(c, CEILING)); }
KERNEL float inherited_value(exported_cell c) { return stored_grade(c) & GRADE_INHERITED ? 1.0f : 0.0f; }

KERNEL float upper_bound_value(exported_cell c) {
    float elevation = raw_elevation(c);
    float bound = stored_value(c, BOUND);
    return exported_height(c, elevation > 0 ? elevation : bound);
}

/* The top of a thing may lie anywhere in the slice that was averaged, so its variance is a uniform distribution's. */
KERNEL float variance_value(exported_cell c) {
    float of_surface = stored_value(c, VARIANCE);
    return where_known(c, stored_value(c, TOP) > 0 ? squared(SAMPLE_HEIGHT) / 12 : of_surface);
}

KERNEL float gradient_x(exported_cell c) { return stored_value(c, SLOPE_X) - c.source->lean[0]; }
KERNEL float gradient_y(exported_cell c) { return stored_value(c, SLOPE_Y) - c.source->lean[1]; }
KERNEL float gradient_x_value(exported_cell c) { return where_known(c, gradient_x(c)); }
KERNEL float gradient_y_value(exported_cell c) { return where_known(c, gradient_y(c)); }

/* The value of a TILT_LAYER, from the ground's gradient. */
PORTABLE float tilt_of(int layer, float x, float y) {
    if (layer == RELIEF_LAYER_SLOPE) return degrees_of_gradient(sqrtf(squared(x) + squared(y)));
    float cosine = 1 / sqrtf(1 + squared(x) + squared(y));
    if (layer == RELIEF_LAYER_NORMAL_X) return -x * cosine;
    return layer == RELIEF_LAYER_NORMAL_Y ? -y * cosine : cosine;
}

KERNEL float tilt_value(exported_cell c, int layer) {
    return where_known(c, tilt_of(layer, gradient_x(c), gradient_y(c)));
}

KERNEL float normal_x_value(exported_cell c) { return tilt_value(c, RELIEF_LAYER_NORMAL_X); }
KERNEL float normal_y_value(exported_cell c) { return tilt_value(c, RELIEF_LAYER_NORMAL_Y); }
KERNEL float normal_z_value(exported_cell c) { return tilt_value(c, RELIEF_LAYER_NORMAL_Z); }
KERNEL float slope_value(exported_cell c) { return tilt_value(c, RELIEF_LAYER_SLOPE); }

/* The height that the grader measures a thing from, or else the headroom. */
KERNEL float footing_value(exported_cell c) {
    float surface = stored_value(c, SURFACE);
    float floor = stored_value(c, FLOOR);
    return exported_height(c, stored_value(c, TOP) > 0 || surface > 0 ? terrain_footing(surface, floor) : floor);
}

KERNEL float clearance_value(exported_cell c) {
    float ceiling = stored_value(c, CEILING);
    float elevation = raw_elevation(c);
    return where_known(c, ceiling > 0 ? ceiling - elevation : INFINITY);
}

KERNEL float filled_value(exported_cell c) {
    float unless_filled = raw_elevation(c) > 0 ? (float)RELIEF_HEIGHT_MEASURED : (float)UNKNOWN_BYTE;
    float if_filled = stored_value(c, ASSUMED) > 0 ? (float)RELIEF_HEIGHT_ASSUMED : (float)RELIEF_HEIGHT_FILLED;
    return stored_grade(c) & GRADE_FILLED ? if_filled : unless_filled;
}

KERNEL float density_value(exported_cell c) {
    growth_rays rays = unpack_rays(*(const uint32_t *)stored_at(c, GROWTH_RAYS));
    float percent = 100 * (float)rays.hits / (float)max_int(rays.hits + rays.passes, 1) + 0.5f;
    float where_grown = blend(stored_value(c, GROWTH) > 0, percent, 0);
    return blend(raw_elevation(c) > 0, where_grown, (float)UNKNOWN_BYTE);
}

KERNEL float byte_of_grade(exported_cell c, int shift) {
    uint32_t grade = stored_grade(c);
    return (float)(int)(grade & GRADE_KNOWN ? grade >> shift & 0xFF : (uint32_t)UNKNOWN_BYTE);
}

KERNEL float reason_value(exported_cell c) { return byte_of_grade(c, GRADE_REASON_SHIFT); }
KERNEL float cost_value(exported_cell c) { return byte_of_grade(c, 0); }

/* ---- Rows of cells ---- */

KERNEL float shown_value(exported_cell c, cell_layer name, layer_kind kind) {
    float value = stored_value(c, name);
    return kind == HEIGHT_LAYER ? exported_height(c, value) : where_known(c, value);
}

KERNEL void put_value(void *values, layer_kind kind, int index, float value) {
    if (kind < BYTE_LAYER)
        ((float *)values)[index] = value;
    else
        ((uint8_t *)values)[index] = (uint8_t)(int)value;
}

#define EXPORT_CASE(number, kind, value)                                                                               \
    case number:                                                                                                       \
        VECTORISED ACROSS_TILE for (int i = 0; i < count; i++) {                                                       \
            exported_cell c = {d, &source, x0 + i, y};                                                                 \
            put_value(out, kind, i, value);                                                                            \
        }                                                                                                              \
        break;
#define EXPORT_SHOWN(constant, name, kind, version, number, ...)                                                       \
    EXPORT_CASE(number, kind, shown_value(c, constant, kind))
#define EXPORT_DERIVED(function, name, kind, version, number, ...) EXPORT_CASE(number, kind, function(c))

/* Writes `count` values of an exported layer to `out`. Each layer has a loop of its own. */
KERNEL void export_row(const map_data *d, const export_source *from, int layer, int x0, int y, int count, void *out) {
    export_source source = *from; /* No store can change a copy, so it stays in registers. */
    switch (layer) {
        MAP_LAYERS(SKIP_ROW, EXPORT_SHOWN, EXPORT_DERIVED)
    default:
        break;
    }
}

#endif
