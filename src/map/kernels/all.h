/* Every kernel that stages.h names. */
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
#include "map/kernels/readout.h"
#include "map/kernels/reduce.h"
#include "map/kernels/slide.h"
#include "map/kernels/slope.h"
#include "map/kernels/smooth.h"

#endif
