/* Turns a chunk's points into layers. The points are read several times, straight from the scratch file. */
#ifndef RELIEF_CLOUD_CHUNK_LAYERS_H
#define RELIEF_CLOUD_CHUNK_LAYERS_H

#include "cloud/workspace.h"

/* Puts the layers of the chunk's core into the survey. `at` is the chunk's column and row. */
relief_status relief_grid_chunk(workspace *w, const chunk *c, const int64_t at[2], relief_error *error);

#endif
