#include "formats/cloud/cloud_values.h"

#include <stdlib.h>

typedef struct value_reader {
    cloud_file cloud; /* a copy, whose POINT_VALUE fields are the chosen ones */
    field_choice choice;
    value_callback *callback;
    void *context;
    double classes[BATCH_POINTS];
    uint32_t words[BATCH_POINTS];
} value_reader;

#define PARTS_OF(batch)                                                                                                \
    { (batch)->values[POINT_VALUE], (batch)->values[POINT_VALUE + 1], (batch)->values[POINT_VALUE + 2] }

static relief_status weigh_batch(const cloud_file *cloud, const point_batch *batch, void *context,
                                 relief_error *error) {
    (void)cloud;
    (void)error;
    const double *parts[] = PARTS_OF(batch);
    relief_weigh_values(&((value_reader *)context)->choice, parts, batch->count);
    return RELIEF_OK;
}

static relief_status convert_batch(const cloud_file *cloud, const point_batch *batch, void *context,
                                   relief_error *error) {
    value_reader *reader = context;
    const double *parts[] = PARTS_OF(batch);
    if (reader->choice.parts[0].is_las_class) {
        for (size_t i = 0; i < batch->count; i++)
            reader->classes[i] = relief_las_class(cloud, parts[0][i]);
        parts[0] = reader->classes;
    }
    relief_convert_values(&reader->choice, parts, batch->count, reader->words);
    return reader->callback(cloud, batch, reader->words, reader->context, error);
}

relief_status relief_cloud_check_field(const cloud_file *cloud, const relief_attribute *attribute,
                                       relief_error *error) {
    return relief_choose_field(&cloud->named, attribute, true, &(field_choice){0}, error);
}

static relief_status read_values(value_reader *reader, const cloud_file *cloud, const relief_attribute *attribute,
                                 bool with_points, relief_error *error) {
    TRY(relief_choose_field(&cloud->named, attribute, cloud->encoding != CLOUD_TEXT, &reader->choice, error));
    point_field *fields = reader->cloud.fields;
    memset(fields, 0, sizeof cloud->fields);
    for (int k = 0; k < reader->choice.part_count; k++) {
        fields[POINT_VALUE + k] = reader->choice.parts[k].at;
        /* Compressed data is stored field by field, and each has a stride of its own. */
        if (cloud->encoding != CLOUD_LZF) fields[POINT_VALUE + k].stride = cloud->point_size;
    }
    if (relief_needs_weighing(&reader->choice)) TRY(relief_cloud_read(&reader->cloud, weigh_batch, reader, error));
    if (with_points) memcpy(fields, cloud->fields, POINT_VALUE * sizeof *fields);
    return relief_cloud_read(&reader->cloud, convert_batch, reader, error);
}

relief_status relief_cloud_read_values(const cloud_file *cloud, const relief_attribute *attribute, bool with_points,
                                       value_callback *callback, void *context, relief_error *error) {
    value_reader *reader = malloc(sizeof *reader);
    if (!reader) return OUT_OF_MEMORY(error);
    reader->cloud = *cloud;
    reader->callback = callback;
    reader->context = context;
    relief_status status = read_values(reader, cloud, attribute, with_points, error);
    free(reader);
    return status;
}
