/* Every kernel that stages.h names, and the forms that they come in. */
#ifndef RELIEF_KERNELS_ALL_H
#define RELIEF_KERNELS_ALL_H

#include "map/kernels/align/residuals.h"
#include "map/kernels/align/update.h"
#include "map/kernels/body/plan.h"
#include "map/kernels/body/recognise.h"
#include "map/kernels/body/trail.h"
#include "map/kernels/changes.h"
#include "map/kernels/derive.h"
#include "map/kernels/ground/bounds.h"
#include "map/kernels/ground/fast_path.h"
#include "map/kernels/ground/footprint.h"
#include "map/kernels/ground/fuse.h"
#include "map/kernels/ground/learn_noise.h"
#include "map/kernels/ground/smooth.h"
#include "map/kernels/growth/judge.h"
#include "map/kernels/growth/weigh.h"
#include "map/kernels/occupancy/evidence.h"
#include "map/kernels/output/readout.h"
#include "map/kernels/reduce/cloud.h"
#include "map/kernels/reduce/voxel_filter.h"
#include "map/kernels/revisit/join.h"
#include "map/kernels/revisit/slide.h"

/* over_items runs a kernel for each number under a count. */
typedef void item_kernel(const map_data *d, int item);
typedef int item_count(const map_data *d);

/* The next four loops hand their kernel two numbers. */
typedef void place_kernel(const map_data *d, int x, int y);

/* over_bands runs it for each band of an image, and each item in that band. A scan is one band. */
typedef int band_count(const map_data *d, int band);

/* over_tiles runs it for each tile in a box. */
typedef tile_box tile_choice(const map_data *d);

/* over_cells runs it for the cells that a mask chooses in each active tile. */
typedef uint64_t cell_choice(const map_data *d, int tile_x, int tile_y);

/* over_areas runs it for all cells of the chosen active tiles. It is vectorised, so the kernel must not branch. */
typedef bool area_choice(const map_data *d, int tile_x, int tile_y);

/* over_unlinked runs a kernel for each of a camera's unlinked samples. A band_count says how many there are. */
typedef void unlinked_kernel(const map_data *d, const sample *unlinked, int place);

#endif
