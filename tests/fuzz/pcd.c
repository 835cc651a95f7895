/* Reads the input as a PCD file. */
#include "cloud.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_cloud(relief_decode_pcd, data, size); }
