#include <math.h>

#include "base/text/number_text.h"
#include "support/test.h"

#define assert_put(function, expected, ...)              \
    G_STMT_START                                         \
    {                                                    \
        char text_[NUMBER_TEXT_SIZE];                    \
        const char *end_ = function(text_, __VA_ARGS__); \
        g_assert_cmpstr(text_, ==, expected);            \
        g_assert_true(end_ == text_ + strlen(text_));    \
    }                                                    \
    G_STMT_END

TEST(number_text, integers)
{
    assert_put(number_put_integer, "0", 0);
    assert_put(number_put_integer, "1000", 1000);
    assert_put(number_put_integer, "-9223372036854775808", INT64_MIN);
    assert_put(number_put_unsigned, "18446744073709551615", UINT64_MAX);
}

TEST(number_text, fixed_point_is_exact)
{
    assert_put(number_put_fixed, "0", 0, 9);
    assert_put(number_put_fixed, "0.000000001", 1, 9);
    assert_put(number_put_fixed, "10", 10000000000, 9);
    assert_put(number_put_fixed, "-1.5", -1500, 3);
    assert_put(number_put_fixed, "9223372036.854775807", INT64_MAX, 9);
}

TEST(number_text, reals_hide_binary_noise)
{
    assert_put(number_put_real, "0.3", 0.1 + 0.2);
    assert_put(number_put_real, "0", -0.0);
    assert_put(number_put_real, "25", 25.0);
    assert_put(number_put_real, "0.333333333333333", 1.0 / 3);
    assert_put(number_put_real, "86400.000000001", 86400000000001 / 1e9);
    assert_put(number_put_real, "9007199254740991", 9007199254740991.0);
    assert_put(number_put_real, "1e-09", 1e-9);
    assert_put(number_put_real, "-1.5e+300", -1.5e300);
}

TEST(number_text, rounding_spares_the_whole_part)
{
    assert_put(number_put_rounded, "13876", 13876.4, 4);
    assert_put(number_put_rounded, "0.4297", 0.429652, 4);
    assert_put(number_put_rounded, "100", 99.996, 4);
}

TEST(number_text, any_real_reads_back_to_15_digits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double value =
            g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -12, 22));
        char text[NUMBER_TEXT_SIZE];
        number_put_real(text, value);
        g_assert_cmpfloat(fabs(g_ascii_strtod(text, NULL) - value), <=, fabs(value) * 6e-15);
    }
}
