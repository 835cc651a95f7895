/* Raises the costs of a map folder by the classes in its layers. */
#ifndef RELIEF_JOBS_PLANNING_CLASS_COSTS_H
#define RELIEF_JOBS_PLANNING_CLASS_COSTS_H

#include <relief/attributes.h>

#include "jobs/planning/tile_map.h"

bool relief_has_class_costs(const relief_attribute_config *config);

/* The classes of `wanted` count, and with `was_regraded` also those that the folder was made with. */
relief_status relief_raise_by_classes(tile_map *map, const char *folder, const relief_attribute_config *wanted,
                                      bool was_regraded, relief_error *error);

#endif
