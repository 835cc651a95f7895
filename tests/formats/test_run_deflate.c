/* The packing of runs, against another's decompressor. */
#include <libdeflate.h>

#include "formats/geotiff/run_deflate.h"
#include "support.h"

/* The buffers have their exact sizes, so that a sanitizer sees any overrun. */
static size_t check_round_trip(const uint32_t *words, size_t count) {
    size_t bytes = count * sizeof *words;
    uint8_t *stream = malloc(bytes + bytes / 1000 + 16);
    void *unpacked = malloc(bytes);
    size_t size = relief_deflate_runs(words, count, stream);
    assert_true(size <= bytes + bytes / 1000 + 16);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t used;
    assert_int_equal(libdeflate_zlib_decompress_ex(decompressor, stream, size, unpacked, bytes, &used, NULL),
                     LIBDEFLATE_SUCCESS);
    assert_int_equal(used, size);
    assert_memory_equal(unpacked, words, bytes);
    libdeflate_free_decompressor(decompressor);
    free(unpacked);
    free(stream);
    return size;
}

static uint32_t words[1 << 16];

TEST(a_run_of_any_length_comes_back) {
    for (size_t count = 1; count < 600; count++)
        assert_in_range(check_round_trip(words, count), 1, 48);
    assert_in_range(check_round_trip(words, LENGTH(words)), 1, 2000);
}

TEST(runs_among_noise_come_back) {
    unsigned seed = 1;
    for (int round = 0; round < 100; round++) {
        int longest = 1 + round * round / 20;
        for (int i = 0; i < LENGTH(words);) {
            uint32_t value = (uint32_t)rand_r(&seed);
            for (int left = round % 2 || value % 2 ? 1 + rand_r(&seed) % longest : 1; left && i < LENGTH(words); left--)
                words[i++] = value;
        }
        size_t size = check_round_trip(words, LENGTH(words) - round);
        if (longest > 100) assert_true(size < sizeof words / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_run_of_any_length_comes_back),
                                       cmocka_unit_test(runs_among_noise_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
