/* The CUDA back end's own source, compiled as C against the shim. */
#include "map/cuda/backend.cu" /* NOLINT(bugprone-suspicious-include) */
