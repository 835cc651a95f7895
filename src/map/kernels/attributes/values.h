/* Reads the values of points and pixels, and sums up those of one cell. No result depends on their order. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_VALUES_H
#define RELIEF_KERNELS_ATTRIBUTES_VALUES_H

#include <float.h>

#include "map/kernels/attributes/record.h"

/* Metres, and cells. A point is on a surface within the sum of these. The second allows for a slope across the cell. */
#define SURFACE_BAND 0.1f
#define SURFACE_BAND_CELLS 0.5f

/* Under a thing, the ground's band reaches only this share as high, so that it takes little of the thing's foot. */
#define FOOT_SHARE 0.25f

enum {
    MAX_CELL_CLASSES = 32, /* That are counted in one cell and frame. It bounds the time, if a field is not a class. */
    NO_CLASS = RELIEF_MAX_CLASS_ID + 1,
    SUM_BITS = 37 /* A number is summed as an integer of this many bits, so that RELIEF_MAX_POINTS of them fit 63. */
};

/* A cell's heights, each minus infinity if it has none. */
typedef struct cell_heights {
    float ground;
    float cover; /* The top of what grows on the ground, or else the ground. */
    float top;   /* Of what stands there. */
} cell_heights;

/* Gives ATTRIBUTE_LEVELS for a point that is on neither, such as a branch overhead, dust or a reflection. */
PORTABLE attribute_level level_of_point(cell_heights cell, float z, float resolution) {
    float band = SURFACE_BAND + SURFACE_BAND_CELLS * resolution;
    if (z < cell.ground - band) return ATTRIBUTE_LEVELS;
    bool has_thing = cell.top > cell.ground;
    if (z <= (has_thing ? cell.ground + FOOT_SHARE * band : cell.cover + band)) return ON_GROUND;
    return z <= cell.top + band ? ON_THING : ATTRIBUTE_LEVELS;
}

/* ---- One value ---- */

#define READ_AS(type, bytes, value)                                                                                    \
    do {                                                                                                               \
        type read;                                                                                                     \
        memcpy(&read, bytes, sizeof read);                                                                             \
        value = (float)read;                                                                                           \
    } while (0)

/* It may be NaN or infinite. */
PORTABLE float number_at(const uint8_t *bytes, relief_value_format format) {
    float value = bytes[0];
    if (format == RELIEF_FORMAT_F32) READ_AS(float, bytes, value);
    if (format == RELIEF_FORMAT_U16) READ_AS(uint16_t, bytes, value);
    if (format == RELIEF_FORMAT_U32) READ_AS(uint32_t, bytes, value);
    if (format == RELIEF_FORMAT_I32) READ_AS(int32_t, bytes, value);
    if (format == RELIEF_FORMAT_F64) {
        double wide;
        memcpy(&wide, bytes, sizeof wide);
        value = fabs(wide) <= FLT_MAX ? (float)wide : INFINITY;
    }
    return value;
}

PORTABLE bool is_finite_number(float value) { return fabsf(value) < INFINITY; }

PORTABLE uint32_t colour_at(const uint8_t *bytes, relief_value_format format) {
    if (format == RELIEF_FORMAT_U8) return bytes[0] * 0x010101u;
    int red = format == RELIEF_FORMAT_RGB8 ? 0 : 2;
    return bytes[red] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2 - red] << 16;
}

/* Gives NO_CLASS for a value that casts no vote. */
PORTABLE int class_at(const uint8_t *bytes, relief_value_format format, const uint8_t *costs) {
    float value = number_at(bytes, format);
    if (!(value >= 0 && value <= RELIEF_MAX_CLASS_ID) || (float)(int)value != value) return NO_CLASS;
    return costs[(int)value] == IGNORED_CLASS ? NO_CLASS : (int)value;
}

/* What the kernels know of an attribute. */
typedef struct attribute_model {
    relief_attribute_type type;
    const uint8_t *costs; /* For a class, its cost or IGNORED_CLASS for every id. */
} attribute_model;

PORTABLE attribute_record record_of_value(attribute_model model, const uint8_t *bytes, relief_value_format format,
                                          int weight) {
    attribute_record record = {{0, 0, 0}, 0};
    if (model.type == RELIEF_ATTRIBUTE_NUMBER) {
        float value = number_at(bytes, format);
        return is_finite_number(value) ? number_record(value, weight) : record;
    }
    if (model.type == RELIEF_ATTRIBUTE_CLASS) {
        class_votes v = {{class_at(bytes, format, model.costs), weight}, {0, 0}};
        return v.first.id == NO_CLASS ? record : class_record(v, weight);
    }
    uint32_t colour = colour_at(bytes, format);
    UNROLLED for (int k = 0; k < 3; k++) { record.parts[k] = (uint16_t)((colour >> 8 * k & 255) * COLOUR_PARTS); }
    record.weight = (uint16_t)weight;
    return record;
}

/* ---- The points of one cell ---- */

/* Points are numbered from 1 here, and 0 ends the list. The field's stride must be given. */
typedef struct point_list {
    uint32_t first;
    const uint32_t *next;
    relief_field field;
} point_list;

PORTABLE const uint8_t *value_of_point(const point_list *list, uint32_t point) {
    return (const uint8_t *)list->field.values + (size_t)(point - 1) * list->field.stride;
}

/* A sum of floats would depend on their order. So they become integers, on the scale of the largest. */
PORTABLE attribute_record gather_numbers(const point_list *list) {
    float largest = 0;
    for (uint32_t point = list->first; point; point = list->next[point]) {
        float value = number_at(value_of_point(list, point), list->field.format);
        if (is_finite_number(value)) largest = max_float(fabsf(value), largest);
    }
    /* A float whose exponent's bits are e lies under 2^(e - 126). A double's exponent is biased by 1023. */
    uint64_t scale_bits = (uint64_t)(1023 + 126 + SUM_BITS - (float_bits(largest) >> 23)) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    int64_t sum = 0;
    int count = 0;
    for (uint32_t point = list->first; point; point = list->next[point]) {
        float value = number_at(value_of_point(list, point), list->field.format);
        if (!is_finite_number(value)) continue;
        sum += (int64_t)(value * scale);
        count++;
    }
    return number_record((float)((double)sum / (scale * max_int(count, 1))), min_int(count, MAX_FRAME_WEIGHT));
}

PORTABLE attribute_record gather_colours(const point_list *list) {
    uint32_t sums[3] = {0, 0, 0};
    int count = 0;
    for (uint32_t point = list->first; point; point = list->next[point]) {
        uint32_t colour = colour_at(value_of_point(list, point), list->field.format);
        UNROLLED for (int k = 0; k < 3; k++) { sums[k] += colour >> 8 * k & 255; }
        count++;
    }
    attribute_record record = {{0, 0, 0}, (uint16_t)min_int(count, MAX_FRAME_WEIGHT)};
    double scale = (double)COLOUR_PARTS / count;
    UNROLLED for (int k = 0; k < 3; k++) { record.parts[k] = (uint16_t)(sums[k] * scale + 0.5); }
    return record;
}

/* Each pass counts the lowest class that is left. Nearly every cell has one class, and so takes one pass. */
PORTABLE attribute_record gather_classes(const point_list *list, const uint8_t *costs) {
    class_votes v = {{0, 0}, {0, 0}};
    int total = 0;
    int counted = 0;
    int done = -1;
    for (int pass = 0; pass < MAX_CELL_CLASSES && (pass == 0 || counted < total); pass++) {
        candidate lowest = {NO_CLASS, 0};
        total = 0;
        for (uint32_t point = list->first; point; point = list->next[point]) {
            int id = class_at(value_of_point(list, point), list->field.format, costs);
            total += id != NO_CLASS;
            if (id <= done || id == NO_CLASS || id > lowest.id) continue;
            lowest.votes = id == lowest.id ? lowest.votes + 1 : 1;
            lowest.id = id;
        }
        v = with_candidate(v, lowest);
        counted += lowest.votes;
        done = lowest.id;
    }
    if (total <= MAX_FRAME_WEIGHT) return class_record(v, total);
    v.first.votes = divide_up(v.first.votes * MAX_FRAME_WEIGHT, total);
    v.second.votes = v.second.votes * MAX_FRAME_WEIGHT / total;
    return class_record(v, MAX_FRAME_WEIGHT);
}

/* The list must not be empty. */
PORTABLE attribute_record gather_points(attribute_model model, const point_list *list) {
    if (!list->next[list->first])
        return record_of_value(model, value_of_point(list, list->first), list->field.format, 1);
    if (model.type == RELIEF_ATTRIBUTE_CLASS) return gather_classes(list, model.costs);
    return model.type == RELIEF_ATTRIBUTE_COLOUR ? gather_colours(list) : gather_numbers(list);
}

/* ---- Cells without points ---- */

/* As for heights, a hole is filled from this many cells away, along rows, columns and diagonals. */
enum { FILL_REACH = 2, FILL_DIRECTIONS = 8, FILL_QUARTER_TURN = 2 };

/* The step along x of a direction. FILL_QUARTER_TURN directions later it gives the step along y. */
PORTABLE int fill_step(int direction) {
    int turn = direction % FILL_DIRECTIONS;
    return (turn < 2 || turn == 7) - (turn > 2 && turn < 6);
}

/* Chooses between two neighbours: the one of the dearer class, and else the one that has had more values. */
PORTABLE attribute_record with_lender(attribute_model model, attribute_record so_far, attribute_record lender) {
    if (lender.weight == BORROWED) return so_far;
    int dearer = model.costs ? cost_of_record(lender, model.costs) - cost_of_record(so_far, model.costs) : 0;
    return dearer > 0 || (dearer == 0 && lender.weight > so_far.weight) ? lender : so_far;
}

PORTABLE attribute_record as_borrowed(attribute_record record) {
    if (record.weight) record.weight = BORROWED;
    return record;
}

#endif
