/* The random numbers against their distributions, and the elementary functions against libm. */
#include "base/random.h"
#include "support.h"

enum { DRAWS = 1 << 19, BINS = 16 };

TEST(elementary_functions_match_libm) {
    for (int i = -5000; i <= 5000; i++) {
        float turns = (float)i / 2048;
        float power = (float)i / 64;
        float positive = expf(power);
        assert_near(sine_of_turns(turns), sin(2 * PI * turns), 1e-6);
        assert_near(cosine_of_turns(turns), cos(2 * PI * turns), 1e-6);
        assert_near(exponential(power) / exp((double)power), 1, 1e-5);
        assert_near(logarithm(positive), log((double)positive), 1e-6 * fabs((double)power));
    }
}

TEST(gaussians_have_the_normal_distribution) {
    uint64_t key = random_key(0, 0);
    double below[9] = {0};
    double product = 0;
    for (uint32_t i = 0; i < DRAWS; i++) {
        gaussian_pair pair = random_gaussians(key, i);
        product += pair.first * pair.second;
        for (int k = 0; k < LENGTH(below); k++)
            below[k] += (pair.first < (float)k - 4) + (pair.second < (float)k - 4);
    }
    assert_near(product / DRAWS, 0, 4 / sqrt(DRAWS));
    for (int k = 0; k < LENGTH(below); k++) {
        double share = erfc((4 - k) / sqrt(2)) / 2;
        assert_near(below[k] / (2 * DRAWS), share, 4 * sqrt(share * (1 - share) / (2 * DRAWS)));
    }
}

/* Pearson's chi-squared test on pairs of numbers, which has BINS * BINS - 1 degrees of freedom. */
static void assert_independent(uint64_t key, uint64_t other_key, uint32_t lag) {
    double counts[BINS * BINS] = {0};
    double expected = (double)DRAWS / (BINS * BINS);
    double statistic = 0;
    for (uint32_t i = 0; i < DRAWS; i++)
        counts[(int)(random_uniform(key, i) * BINS) * BINS + random_below(other_key, i + lag, BINS)]++;
    for (int i = 0; i < BINS * BINS; i++)
        statistic += pow(counts[i] - expected, 2) / expected;
    assert_near(statistic, BINS * BINS - 1, 4 * sqrt(2) * BINS);
}

TEST(neighbouring_counters_streams_and_seeds_are_independent) {
    uint64_t key = random_key(1, 1);
    assert_independent(key, key, 1);
    assert_independent(key, key, 4096);
    assert_independent(key, ~key, 0);
    assert_independent(key, random_key(1, 2), 0);
    assert_independent(key, random_key(2, 1), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_match_libm),
        cmocka_unit_test(gaussians_have_the_normal_distribution),
        cmocka_unit_test(neighbouring_counters_streams_and_seeds_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
