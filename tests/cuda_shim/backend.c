/* The CUDA back end's own source, compiled as C against the shim. */
#include "gpu_nan.h"

#include "map/cuda/backend.cu" /* NOLINT(bugprone-suspicious-include) */
