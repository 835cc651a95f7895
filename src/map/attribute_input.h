/* Checks the fields and pictures that the user hands in, and takes them to the kernels. */
#ifndef RELIEF_MAP_ATTRIBUTE_INPUT_H
#define RELIEF_MAP_ATTRIBUTE_INPUT_H

#include "map/mapper.h"

/* Copies the fields to `checked` with their strides filled in. Those that have no attribute are left out. */
relief_status relief_check_fields(const relief_attribute_config *config, const relief_field *fields,
                                  relief_field checked[RELIEF_MAX_ATTRIBUTES], relief_error *error);

/* Call it just after the scan's frame has run, with the checked fields. */
relief_status relief_add_fields(relief_map *map, const relief_cloud *cloud, const relief_field *checked,
                                relief_error *error);

/* The camera and the pose must have been checked. */
relief_status relief_add_picture(relief_map *map, const map_sensor *camera, const relief_picture *picture,
                                 const relief_pose *pose, const relief_pose *base, relief_error *error);

#endif
