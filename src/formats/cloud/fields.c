#include "formats/cloud/fields.h"

#include <float.h>

#include "base/portable.h"
#include "base/words.h"
#include "formats/text/text.h"

enum { RUN_POINTS = 256 }; /* that are decoded at a time */

named_field *relief_name_field(field_table *table, const char *name, size_t length, point_field at) {
    if (table->count == MAX_NAMED_FIELDS) return NULL;
    named_field *field = &table->fields[table->count++];
    *field = (named_field){.at = at, .scale = 1};
    relief_printable(name, length, field->name, sizeof field->name);
    return field;
}

/* ---- Choosing ---- */

static const named_field *find_field(const field_table *table, const char *name) {
    for (int i = 0; i < table->count; i++)
        if (strcasecmp(table->fields[i].name, name) == 0) return &table->fields[i];
    return NULL;
}

/* The names end at the third, or at NULL. */
static bool choose_parts(const field_table *table, const char *const names[MAX_FIELD_PARTS], field_choice *choice) {
    for (choice->part_count = 0; choice->part_count < MAX_FIELD_PARTS && names[choice->part_count];) {
        const named_field *field = find_field(table, names[choice->part_count]);
        if (!field) return false;
        choice->parts[choice->part_count++] = *field;
    }
    return true;
}

/* Formats differ in what they call a colour and a class. So a layer that names no other field takes any of these. */
static bool choose_usual_parts(const field_table *table, const relief_attribute *attribute, field_choice *choice) {
    static const struct {
        relief_attribute_type type;
        const char *names[MAX_FIELD_PARTS];
    } usual[] = {{RELIEF_ATTRIBUTE_COLOUR, {"rgb"}},
                 {RELIEF_ATTRIBUTE_COLOUR, {"rgba"}},
                 {RELIEF_ATTRIBUTE_COLOUR, {"red", "green", "blue"}},
                 {RELIEF_ATTRIBUTE_COLOUR, {"r", "g", "b"}},
                 {RELIEF_ATTRIBUTE_CLASS, {"label"}},
                 {RELIEF_ATTRIBUTE_CLASS, {"classification"}},
                 {RELIEF_ATTRIBUTE_CLASS, {"class"}}};
    if (!ONE_OF(attribute->field, "", "rgb")) return false;
    for (int i = 0; i < LENGTH(usual); i++)
        if (usual[i].type == attribute->type && choose_parts(table, usual[i].names, choice)) return true;
    return false;
}

static relief_status refuse_field(const field_table *table, const relief_attribute *attribute, const char *name,
                                  relief_error *error) {
    relief_error_set(error, "layer %s needs the field \"%s\", but the points have only", attribute->name, name);
    for (int i = 0; i < table->count; i++)
        relief_error_append(error, "%s %s", i ? "," : "", table->fields[i].name);
    relief_error_append(error, ". Set the layer's field, or list the layers that this sensor has as its layers");
    return RELIEF_BAD_INPUT;
}

relief_status relief_choose_field(const field_table *table, const relief_attribute *attribute, bool is_binary,
                                  field_choice *choice, relief_error *error) {
    *choice = (field_choice){.type = attribute->type};
    const char *name = *attribute->field ? attribute->field : attribute->name;
    if (!choose_parts(table, (const char *[MAX_FIELD_PARTS]){name}, choice) &&
        !choose_usual_parts(table, attribute, choice))
        return refuse_field(table, attribute, name, error);
    point_field *first = &choice->parts[0].at;
    choice->is_packed = attribute->type == RELIEF_ATTRIBUTE_COLOUR && choice->part_count == 1 &&
                        first->size == sizeof(uint32_t) && !ONE_OF(name, "intensity", "reflectivity");
    /* With full opacity, the bits of a packed colour may be a NaN, which would not survive as a number. */
    if (choice->is_packed && is_binary) first->kind = 'U';
    return RELIEF_OK;
}

/* ---- Converting ---- */

bool relief_needs_weighing(const field_choice *choice) {
    return choice->type == RELIEF_ATTRIBUTE_COLOUR && !choice->is_packed && choice->parts[0].at.size > 1;
}

void relief_weigh_values(field_choice *choice, const double *const parts[MAX_FIELD_PARTS], size_t count) {
    for (int k = 0; k < choice->part_count; k++)
        for (size_t i = 0; i < count; i++)
            choice->brightest = max_double(parts[k][i], choice->brightest);
}

static float narrowed(double value) { return fabs(value) <= FLT_MAX ? (float)value : NAN; }

/* In text, PCL writes a packed colour's bits as a whole number, and older versions wrote the float that they make. That
 * float is tiny, or with full opacity negative. */
static uint32_t packed_colour(const point_field *field, double value) {
    bool is_bits = field->kind != 'F' || value >= 1;
    if (!is_bits) return float_bits(narrowed(value));
    return fabs(value) <= UINT32_MAX ? (uint32_t)(int64_t)value : 0;
}

static double colour_scale(const field_choice *choice) {
    if (choice->brightest > UINT8_MAX) return (double)UINT8_MAX / UINT16_MAX;
    return choice->parts[0].at.kind == 'F' && choice->brightest <= 1 ? UINT8_MAX : 1;
}

/* A colour's bytes are blue, green and red. One field alone is a shade of grey. */
void relief_convert_values(const field_choice *choice, const double *const parts[MAX_FIELD_PARTS], size_t count,
                           uint32_t *words) {
    const named_field *first = &choice->parts[0];
    if (choice->type != RELIEF_ATTRIBUTE_COLOUR) {
        for (size_t i = 0; i < count; i++)
            words[i] = float_bits(narrowed(parts[0][i] * first->scale + first->offset));
    } else if (choice->is_packed) {
        for (size_t i = 0; i < count; i++)
            words[i] = packed_colour(&first->at, parts[0][i]);
    } else {
        double scale = colour_scale(choice);
        for (size_t i = 0; i < count; i++) {
            words[i] = 0;
            for (int k = 0; k < MAX_FIELD_PARTS; k++) {
                double level = parts[min_int(k, choice->part_count - 1)][i] * scale;
                words[i] = words[i] << 8 | (uint32_t)(clamp_double(level, 0, UINT8_MAX) + 0.5);
            }
        }
    }
}

relief_field relief_converted_field(relief_attribute_type type, const uint32_t *words) {
    return (relief_field){words, sizeof *words,
                          type == RELIEF_ATTRIBUTE_COLOUR ? RELIEF_FORMAT_BGR8 : RELIEF_FORMAT_F32};
}

relief_status relief_reserve_fields(field_request request, relief_cloud *cloud, buffer *memory, relief_error *error) {
    TRY(relief_buffer_resize(memory, count_bits(request.wanted) * cloud->count * sizeof(uint32_t), error));
    const uint32_t *words = memory->data;
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
        if (!is_wanted(request, i)) continue;
        cloud->fields[i] = relief_converted_field(request.config->list[i].type, words);
        words += cloud->count;
    }
    return RELIEF_OK;
}

/* ---- Points in memory ---- */

/* It weighs the values if `words` is NULL, and otherwise converts them. */
static void go_through_points(field_choice *choice, const point_layout *layout, const uint8_t *data, uint32_t *words) {
    double values[MAX_FIELD_PARTS][RUN_POINTS];
    const double *const parts[MAX_FIELD_PARTS] = {values[0], values[1], values[2]};
    for (size_t row = 0; row < layout->rows; row++) {
        for (size_t first = 0; first < layout->columns; first += RUN_POINTS) {
            size_t count = layout->columns - first < RUN_POINTS ? layout->columns - first : RUN_POINTS;
            for (int k = 0; k < choice->part_count; k++) {
                const point_field *at = &choice->parts[k].at;
                relief_point_values(at, data + row * layout->row_bytes + first * at->stride + at->offset,
                                    layout->big_endian, count, values[k]);
            }
            if (words)
                relief_convert_values(choice, parts, count, words + row * layout->columns + first);
            else
                relief_weigh_values(choice, parts, count);
        }
    }
}

relief_status relief_take_fields(field_request request, const field_table *table, const point_layout *layout,
                                 const uint8_t *data, size_t size, relief_cloud *cloud, buffer *memory,
                                 relief_error *error) {
    if (!request.wanted || !cloud->count) return RELIEF_OK;
    TRY(relief_reserve_fields(request, cloud, memory, error));
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
        if (!is_wanted(request, i)) continue;
        field_choice choice;
        TRY(relief_choose_field(table, &request.config->list[i], true, &choice, error));
        for (named_field *part = choice.parts; part < choice.parts + choice.part_count; part++) {
            part->at.stride = layout->fields[POINT_X].stride;
            if (!relief_field_fits(layout, &part->at, size))
                return REFUSE(error, "its field %s lies outside its points", part->name);
        }
        if (relief_needs_weighing(&choice)) go_through_points(&choice, layout, data, NULL);
        go_through_points(&choice, layout, data, (uint32_t *)cloud->fields[i].values);
    }
    return RELIEF_OK;
}
