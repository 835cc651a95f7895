/* Takes the place of backend.cu in a build without nvcc. */
#include "base/error.h"
#include "control/backend.h"

relief_status relief_rollouts_on_cuda(int rollouts, rollout_backend **opened, relief_error *error) {
    (void)rollouts, (void)opened;
    return FAIL(error, RELIEF_UNAVAILABLE, "CUDA is unavailable: this build was made without nvcc");
}
