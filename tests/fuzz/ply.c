/* Reads the input as a PLY file. */
#include "cloud.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_cloud(relief_decode_ply, data, size); }
