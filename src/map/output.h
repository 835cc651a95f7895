/* Lends the public layers. A layer is put into the user's layout only when it is asked for. */
#ifndef RELIEF_MAP_OUTPUT_H
#define RELIEF_MAP_OUTPUT_H

#include "map/mapper.h"

bool relief_outputs_create(relief_map *map);

/* Between frames the inflation borrows the memory of the samples. Once a sensor has been added, there is enough. */
bool relief_outputs_reserve_inflation(relief_map *map);
size_t relief_layer_bytes(const relief_map *map, relief_layer layer);

/* Marks the layers as out of date where the newest frame has changed them. */
void relief_outputs_expire(relief_map *map);

/* Marks the attributes as out of date, and the costs that they raise. */
void relief_outputs_expire_attributes(relief_map *map);

/* Marks the layers as out of date everywhere. */
void relief_outputs_reset(relief_map *map);

#endif
