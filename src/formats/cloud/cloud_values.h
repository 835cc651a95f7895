/* Reads one attribute's values from a file of points. */
#ifndef RELIEF_FORMATS_CLOUD_CLOUD_VALUES_H
#define RELIEF_FORMATS_CLOUD_CLOUD_VALUES_H

#include "formats/cloud/cloud_file.h"

/* `words` has a value for each point of the batch, as relief_converted_field describes. */
typedef relief_status value_callback(const cloud_file *cloud, const point_batch *batch, const uint32_t *words,
                                     void *context, relief_error *error);

/* Fails as relief_cloud_read_values would for a field that the file lacks. */
relief_status relief_cloud_check_field(const cloud_file *cloud, const relief_attribute *attribute, relief_error *error);

/* Like relief_cloud_read. Without `with_points`, the batches hold no positions, times or classes. */
relief_status relief_cloud_read_values(const cloud_file *cloud, const relief_attribute *attribute, bool with_points,
                                       value_callback *callback, void *context, relief_error *error);

#endif
