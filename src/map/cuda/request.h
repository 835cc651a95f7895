/* What a launch tells one of the mapper's entry points, beside the map_data. */
#ifndef RELIEF_MAP_CUDA_REQUEST_H
#define RELIEF_MAP_CUDA_REQUEST_H

#include "map/kernels/output/readout.h"

typedef struct launch_request {
    uint64_t stages; /* A bit for each of the entry point's stages that is to run. The first has the lowest. */
    readout reading;
} launch_request;

#endif
