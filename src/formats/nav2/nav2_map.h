/* A map for Nav2's map_server, read as a cost grid. */
#ifndef RELIEF_FORMATS_NAV2_NAV2_MAP_H
#define RELIEF_FORMATS_NAV2_NAV2_MAP_H

#include <relief/grid.h>

/* The caller frees the values, also after a failure. */
relief_status relief_read_nav2_map(const char *path, relief_grid *cost, relief_error *error);

#endif
