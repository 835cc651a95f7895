/* Every kernel that stages.h names, and the forms that they come in. */
#ifndef RELIEF_KERNELS_ALL_H
#define RELIEF_KERNELS_ALL_H

#include "map/kernels/align.h"
#include "map/kernels/changes.h"
#include "map/kernels/clear.h"
#include "map/kernels/cloud.h"
#include "map/kernels/compare.h"
#include "map/kernels/drop.h"
#include "map/kernels/footprint.h"
#include "map/kernels/fuse.h"
#include "map/kernels/grade.h"
#include "map/kernels/plain.h"
#include "map/kernels/readout.h"
#include "map/kernels/recall.h"
#include "map/kernels/reduce.h"
#include "map/kernels/slide.h"
#include "map/kernels/slope.h"
#include "map/kernels/smooth.h"

typedef void item_kernel(const frame *f, int item);
typedef void place_kernel(const frame *f, int x, int y); /* of a tile or a cell; or a band, and an item in it */
typedef void loose_kernel(const frame *f, const sample *loose, int place);

typedef int item_count(const frame *f);                     /* for over_items */
typedef int band_count(const frame *f, int band);           /* for over_bands and over_loose; a scan is one band */
typedef tile_box tile_choice(const frame *f);               /* for over_tiles */
typedef uint64_t cell_choice(const frame *f, int x, int y); /* for over_cells: some cells of a tile */
typedef bool area_choice(const frame *f, int x, int y);     /* for over_areas: all or none; its kernels do not branch */

#endif
