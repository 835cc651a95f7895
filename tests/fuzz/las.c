/* Reads the input as a LAS file. */
#include "cloud.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_cloud(relief_decode_las, data, size); }
