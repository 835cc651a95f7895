/* Decimal text, against the C library's. */
#include <stdio.h>

#include "base/random.h"
#include "formats/text/decimal.h"
#include "support.h"

static int parsed_texts;

static void check_parsing(const char *text) {
    double parsed;
    if (!relief_parse_plain_decimal(text, &parsed)) return;
    char *end;
    double expected = strtod(text, &end);
    assert_true(end != text && !*end);
    assert_memory_equal(&parsed, &expected, sizeof parsed);
    parsed_texts++;
}

static void check_value(double value) {
    for (int digits = 1; digits <= 17; digits++) {
        char expected[MAX_DECIMAL_BYTES];
        char text[MAX_DECIMAL_BYTES];
        int length = snprintf(expected, sizeof expected, "%.*g", digits, value);
        assert_int_equal(relief_format_decimal(text, value, digits) - text, length);
        assert_string_equal(text, expected);
        check_parsing(text);
    }
}

TEST(numbers_of_any_size_give_the_c_librarys_text_and_come_back) {
    for (uint64_t i = 0; i < 10000; i++) {
        uint64_t bits = random_mix(i + 1);
        check_value(ldexp((double)(int64_t)bits, (int)(i % 160) - 160));
        check_value(ldexp((double)(bits % 4096), (int)(i % 40) - 25)); /* These are ties at some length. */
    }
    for (int power = -30; power < 20; power++) {
        check_value(pow(10, power));
        check_value(nextafter(pow(10, power), 0));
        check_value(-nextafter(pow(10, power), INFINITY));
    }
    const double odd_ones[] = {0, -0.0, NAN, INFINITY, 5e-324, 1.7e308, 9.5, 0.95, 99999.5};
    for (int i = 0; i < LENGTH(odd_ones); i++)
        check_value(odd_ones[i]);
    assert_true(parsed_texts > 100000);
}

TEST(other_texts_are_left_to_the_c_library) {
    const char *const texts[] = {"",
                                 "-",
                                 ".",
                                 "-.",
                                 "1.",
                                 ".5",
                                 "-0",
                                 "007",
                                 "1.2.3",
                                 "1 ",
                                 " 1",
                                 "1e3",
                                 "0x10",
                                 "--1",
                                 "+1",
                                 "1,5",
                                 "9007199254740993",
                                 "18446744073709551617"};
    parsed_texts = 0;
    for (int i = 0; i < LENGTH(texts); i++)
        check_parsing(texts[i]);
    assert_int_equal(parsed_texts, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_any_size_give_the_c_librarys_text_and_come_back),
        cmocka_unit_test(other_texts_are_left_to_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
