/* Migrates the saved states of version 1. Their layout is frozen, so nothing here may follow a change of state.h. */
#ifndef RELIEF_MAP_VERSION_1_H
#define RELIEF_MAP_VERSION_1_H

#include <relief/archive.h>

#include "map/mapper.h"

/* These read the arrays that later versions lack, or hold in another form. */
void relief_version_1_skip_views(relief_archive *archive);
void relief_version_1_load_filter(relief_map *map, relief_archive *archive, drift_filter *filter, const int *places);

/* It comes after the layers and the tiles, which it completes. The host must be able to use all of `d`. */
void relief_version_1_load_columns(const map_data *d, relief_archive *archive, const relief_robot *saved_robot);

/* Version 1 saved the tilt layers in place of the gradient. Gives the layer of a patch to load one into, or -1. */
int relief_version_1_holder(int layer);

/* Works out the layers that version 1 lacked, in a patch that holds the others. */
void relief_version_1_complete_patch(patch *p);

#endif
