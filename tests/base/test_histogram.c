#include "base/histogram.h"
#include "support/test.h"

TEST(histogram, percentiles_are_close_at_every_scale)
{
    for (int64_t unit = 1; unit < INT64_MAX / 100000; unit *= 7) {
        Histogram histogram = {0};
        for (int64_t i = 1; i <= 10000; i++)
            histogram_add(&histogram, i * unit);
        assert_between(histogram_percentile(&histogram, 50), 4980.0 * unit, 5020.0 * unit);
        assert_between(histogram_percentile(&histogram, 99), 9861.0 * unit, 9939.0 * unit);
        g_assert_cmpint(histogram.max, ==, 10000 * unit);
        histogram_clear(&histogram);
    }
}

TEST(histogram, equal_values_come_back_exactly)
{
    Histogram histogram = {0};
    g_assert_cmpint(histogram_percentile(&histogram, 50), ==, 0);
    for (int i = 0; i < 100; i++)
        histogram_add(&histogram, i < 2 ? 200000001 : 40000001);
    g_assert_cmpint(histogram_percentile(&histogram, 98), ==, 40000001);
    g_assert_cmpint(histogram_percentile(&histogram, 99), ==, 200000001);
    histogram_clear(&histogram);
}
