#include "formats/rig/layer_sources.h"

#include "base/portable.h"

static uint32_t listed_layers(const rig_file *file, int sensor) {
    const relief_attribute_config *config = &file->rig.config.attributes;
    const supplied_layers *listed = &file->sensors[sensor].layers;
    if (!listed->is_given) return config->count == 1 ? 1 : 0;
    uint32_t layers = 0;
    for (int i = 0; i < listed->count; i++) {
        int attribute = relief_attribute_named(config, listed->names[i]);
        if (attribute >= 0) layers |= 1u << attribute;
    }
    return layers;
}

field_request relief_rig_request(const rig_file *file, int sensor) {
    const relief_rig *rig = &file->rig;
    field_request request = {&rig->config.attributes, 0};
    relief_sensor_type type = rig->sensors[sensor].config.type;
    if (!request.config->count || type == RELIEF_SENSOR_DEPTH) return request;
    if (type == RELIEF_SENSOR_IMAGE || file->sensors[sensor].layers.is_given) {
        request.wanted = listed_layers(file, sensor);
        return request;
    }
    uint32_t painted = 0;
    for (int i = 0; i < rig->sensor_count; i++)
        if (rig->sensors[i].config.type == RELIEF_SENSOR_IMAGE) painted |= listed_layers(file, i);
    for (int i = 0; i < request.config->count; i++)
        if (*request.config->list[i].field || !(painted >> i & 1)) request.wanted |= 1u << i;
    return request;
}

relief_status relief_rig_check_request(const rig_file *file, int sensor, relief_error *error) {
    const supplied_layers *listed = &file->sensors[sensor].layers;
    for (int i = 0; i < listed->count; i++)
        if (relief_attribute_named(&file->rig.config.attributes, listed->names[i]) < 0)
            return REFUSE(error, "it supplies the layer %s, which is not among the rig's layers", listed->names[i]);
    relief_sensor_type type = file->rig.sensors[sensor].config.type;
    if (type == RELIEF_SENSOR_DEPTH && listed->count)
        return REFUSE(error, "a depth image holds no layers; add a sensor of type image for the camera's pictures");
    if (type == RELIEF_SENSOR_IMAGE && count_bits(listed_layers(file, sensor)) != 1)
        return REFUSE(error,
                      "an image paints one layer: list that under the rig's layers, and name it as the sensor's");
    return RELIEF_OK;
}
