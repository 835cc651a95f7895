/* Takes the place of backend.cu in a build without nvcc. */
#include "base/error.h"
#include "map/backend.h"

relief_status relief_cuda_open(const relief_map_config *config, backend **opened, relief_error *error) {
    (void)config;
    (void)opened;
    return FAIL(error, RELIEF_UNAVAILABLE, "CUDA is unavailable: this build was made without nvcc");
}
