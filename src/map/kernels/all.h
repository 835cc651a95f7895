/* Every kernel that stages.h names, and the forms that they come in. */
#ifndef RELIEF_KERNELS_ALL_H
#define RELIEF_KERNELS_ALL_H

#include "map/kernels/align/residuals.h"
#include "map/kernels/align/update.h"
#include "map/kernels/changes.h"
#include "map/kernels/derive/drop.h"
#include "map/kernels/derive/grade.h"
#include "map/kernels/derive/slope.h"
#include "map/kernels/ground/bounds.h"
#include "map/kernels/ground/fast_path.h"
#include "map/kernels/ground/footprint.h"
#include "map/kernels/ground/fuse.h"
#include "map/kernels/ground/learn_noise.h"
#include "map/kernels/ground/smooth.h"
#include "map/kernels/occupancy/evidence.h"
#include "map/kernels/output/readout.h"
#include "map/kernels/reduce/cloud.h"
#include "map/kernels/reduce/voxel_filter.h"
#include "map/kernels/revisit/join.h"
#include "map/kernels/revisit/slide.h"

typedef void item_kernel(const map_data *d, int item);
typedef void place_kernel(const map_data *d, int x, int y); /* of a tile or a cell; or a band, and an item in it */
typedef void loose_kernel(const map_data *d, const sample *loose, int place);

typedef int item_count(const map_data *d);                     /* for over_items */
typedef int band_count(const map_data *d, int band);           /* for over_bands and over_loose; a scan is one band */
typedef tile_box tile_choice(const map_data *d);               /* for over_tiles */
typedef uint64_t cell_choice(const map_data *d, int x, int y); /* for over_cells: some cells of a tile */
typedef bool area_choice(const map_data *d, int x, int y); /* for over_areas: all or none; its kernels do not branch */

#endif
