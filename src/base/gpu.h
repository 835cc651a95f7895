/* Finding the GPU, for the CUDA back ends. */
#ifndef RELIEF_BASE_GPU_H
#define RELIEF_BASE_GPU_H

#include <cuda_runtime.h>

#include "base/error.h"

/* A missing driver gives a different CUDA error from a missing device, so every error here means "unavailable". */
static inline relief_status probe_gpu(struct cudaDeviceProp *properties, relief_error *error) {
    int device;
    cudaError_t probe = cudaGetDevice(&device);
    if (probe == cudaSuccess) probe = cudaGetDeviceProperties(properties, device);
    if (probe == cudaSuccess && !properties->cooperativeLaunch)
        return FAIL(error, RELIEF_UNAVAILABLE, "CUDA is unavailable: %s lacks cooperative launches", properties->name);
    if (probe == cudaSuccess) return RELIEF_OK;
    return FAIL(error, RELIEF_UNAVAILABLE, "CUDA is unavailable: no NVIDIA GPU with a working driver was found (%s)",
                cudaGetErrorString(probe));
}

#endif
