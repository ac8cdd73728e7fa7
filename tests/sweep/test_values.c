#include "base/text/json_text.h"
#include "support/test.h"
#include "sweep/sweep_values.h"

static void assert_values(const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SweepValues) values = sweep_values_parse(text, &error);
    g_assert_no_error(error);
    g_autoptr(GString) all = g_string_new(NULL);
    for (int64_t i = 0; i < sweep_values_count(values); i++) {
        g_autoptr(cJSON) value = sweep_values_at(values, i);
        g_string_append(all, i > 0 ? " " : "");
        json_append(all, value, JSON_ONE_LINE);
    }
    g_assert_cmpstr(g_strdelimit(all->str, "\"", '\''), ==, expected);
}

TEST(values, lists)
{
    assert_values("100, 250 ,1000,", "100 250 1000");
    assert_values("linux-2.4.7,../mine.json,2.2.19", "'linux-2.4.7' '../mine.json' '2.2.19'");
    assert_values("true,null,40ms", "true null '40ms'");
    assert_values("[[], [\"a\", \"b\"], \"max(1, 2)\"]", "[] ['a','b'] 'max(1, 2)'");
}

TEST(values, linear_ranges)
{
    assert_values("100..130+10", "100 110 120 130");
    assert_values("100..129+10", "100 110 120");
    assert_values("-2..1", "-2 -1 0 1");
    assert_values("-0.3..0.3+0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
    assert_values("0..2%+1%", "0 0.01 0.02");
    assert_values("0..1s+500ms", "'0s' '500ms' '1s'");
    assert_values("512..1k+256", "'512B' '768B' '1024B'");
    assert_values("1e+3..1e+3+1", "1000");
    assert_values("1,5..7,20", "1 5 6 7 20");
    assert_values("9007199254740990..9007199254740991", "9007199254740990 9007199254740991");
}

TEST(values, geometric_ranges)
{
    assert_values("1k..4k*2", "'1024B' '2048B' '4096B'");
    assert_values("0.001..1*10", "0.001 0.01 0.1 1");
    assert_values("1..4*1.3", "1 2 3 4");
    assert_values("10Mbit/s..1Gbit/s*10", "'10Mbit/s' '100Mbit/s' '1Gbit/s'");
}

TEST(values, a_long_range_is_not_written_out)
{
    g_autoptr(SweepValues) values = sweep_values_parse("1..1e15", NULL);
    g_assert_cmpint(sweep_values_count(values), ==, 1000000000000000);
    g_autoptr(cJSON) last = sweep_values_at(values, 999999999999999);
    g_assert_cmpfloat(last->valuedouble, ==, 1e15);
    g_assert_cmpint(sweep_values_next_to_check(values, 5000), ==, 999999999999999);
}

TEST(values, mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"", "expected values"},
        {"[]", "expected values"},
        {"1,,2", "missing"},
        {"1,000", "part of a number"},
        {"5..1", "ends before it starts"},
        {"1...5", "two dots"},
        {"1..5+0", "above 0"},
        {"1..5+-1", "above 0"},
        {"1..5*1", "above 1"},
        {"0..5*2", "start above 0"},
        {"1ms..5ms", "needs a step"},
        {"1ms..5k+1", "mixes a time with a size"},
        {"1k..2k+0.5", "whole bytes"},
        {"1..1e300", "2^53"},
        {"0..1+1e-30", "too many"},
        {"1..1e15*1.0000001", "the limit is"},
        {"{\"a\":1,\"b\":2}", "JSON array"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(sweep_values_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}
