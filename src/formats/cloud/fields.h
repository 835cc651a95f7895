/* The fields of a point by name, and how they become the values of an attribute. Files and messages share this. */
#ifndef RELIEF_FORMATS_CLOUD_FIELDS_H
#define RELIEF_FORMATS_CLOUD_FIELDS_H

#include "formats/cloud/points.h"
#include "formats/common/field_request.h"

enum { MAX_NAMED_FIELDS = 64, MAX_FIELD_PARTS = 3 };

typedef struct named_field {
    char name[33];
    point_field at;
    double scale, offset; /* its value is the stored one * scale + offset */
    bool is_las_class;    /* the stored value also holds flags */
} named_field;

typedef struct field_table {
    int count;
    named_field fields[MAX_NAMED_FIELDS];
} field_table;

/* Gives the new entry, or NULL if the table is full. */
named_field *relief_name_field(field_table *table, const char *name, size_t length, point_field at);

/* Where one attribute's values come from: one field, or three for red, green and blue. */
typedef struct field_choice {
    relief_attribute_type type;
    int part_count;
    named_field parts[MAX_FIELD_PARTS];
    bool is_packed;   /* the one field's bits are a colour, as PCL stores it */
    double brightest; /* of all parts of all points, for a colour whose scale the file does not state */
} field_choice;

/* `is_binary` says that the values are read as bytes, and not from text. */
relief_status relief_choose_field(const field_table *table, const relief_attribute *attribute, bool is_binary,
                                  field_choice *choice, relief_error *error);

/* Wider colours may go up to 1, 255 or 65535. If this is true, pass all values to relief_weigh_values first. */
bool relief_needs_weighing(const field_choice *choice);
void relief_weigh_values(field_choice *choice, const double *const parts[MAX_FIELD_PARTS], size_t count);

/* Turns stored values into four bytes each, which relief_converted_field describes. */
void relief_convert_values(const field_choice *choice, const double *const parts[MAX_FIELD_PARTS], size_t count,
                           uint32_t *words);
relief_field relief_converted_field(relief_attribute_type type, const uint32_t *words);

/* Makes room in `memory` for the wanted attributes of a cloud, and points its fields there. */
relief_status relief_reserve_fields(field_request request, relief_cloud *cloud, buffer *memory, relief_error *error);

/* Copies the wanted fields out of points in memory, which relief_pack_points has accepted. */
relief_status relief_take_fields(field_request request, const field_table *table, const point_layout *layout,
                                 const uint8_t *data, size_t size, relief_cloud *cloud, buffer *memory,
                                 relief_error *error);

#endif
