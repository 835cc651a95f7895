/* The controller's CUDA back end, compiled as C against the shim. */
#include "gpu_nan.h"

#include "control/cuda/backend.cu" /* NOLINT(bugprone-suspicious-include) */
