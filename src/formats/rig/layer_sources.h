/* Which sensor of a rig supplies which of its layers. */
#ifndef RELIEF_FORMATS_RIG_LAYER_SOURCES_H
#define RELIEF_FORMATS_RIG_LAYER_SOURCES_H

#include "formats/common/field_request.h"
#include "formats/rig/rig_file.h"

/* A sensor supplies the layers that it lists. Without a list, a camera of type image paints the rig's only layer, and a
 * lidar supplies each layer that names a field or that no camera paints. The request points into `file`. */
field_request relief_rig_request(const rig_file *file, int sensor);

/* Refuses a sensor whose list does not fit the rig's layers, or its own type. */
relief_status relief_rig_check_request(const rig_file *file, int sensor, relief_error *error);

#endif
