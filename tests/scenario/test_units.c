#include "fixture.h"
#include "scenario/document/expression.h"

static bool look_up(const char *name, Quantity *value, void *context, GError **error)
{
    if (g_str_equal(name, "$n") || g_str_equal(name, "stalls.by_cause.run-queue")) {
        *value = (Quantity){*(const double *)context, UNIT_NONE};
        return true;
    }
    return input_fail(error, "no %s", name);
}

static const struct {
    const char *text;
    Quantity quantity;
} spellings[] =
    {
        {"40ms", {40e6, UNIT_TIME}},
        {" 40 ms ", {40e6, UNIT_TIME}},
        {"40\u00a0MS", {40e6, UNIT_TIME}},
        {"40\u00b5s", {40e3, UNIT_TIME}},
        {"40\u202f\u03bcs", {40e3, UNIT_TIME}},
        {".5s", {5e8, UNIT_TIME}},
        {"1e3ns", {1e3, UNIT_TIME}},
        {"2min", {120e9, UNIT_TIME}},
        {"3d", {259200e9, UNIT_TIME}},
        {"64k", {65536, UNIT_SIZE}},
        {"64KiB", {65536, UNIT_SIZE}},
        {"64kB", {64000, UNIT_SIZE}},
        {"1M", {1048576, UNIT_SIZE}},
        {"1MB", {1e6, UNIT_SIZE}},
        {"100Mbit/s", {1e8, UNIT_RATE}},
        {"1Gbps", {1e9, UNIT_RATE}},
        {"10Mb/s", {1e7, UNIT_RATE}},
        {"10MB/s", {8e7, UNIT_RATE}},
        {"10 Mbits/sec", {1e7, UNIT_RATE}}, /* iperf */
        {"112 MBytes/sec", {112 * 8 * 1048576.0, UNIT_RATE}},
        {"64 KBytes", {65536, UNIT_SIZE}},
        {"64 kbytes", {65536, UNIT_SIZE}},
        {"10Mbit/sec", {1e7, UNIT_RATE}},
        {"941 10^6bits/sec", {941e6, UNIT_RATE}}, /* netperf */
        {"100Kbit", {1e5, UNIT_RATE}},            /* tc */
        {"2Mibit", {2097152, UNIT_RATE}},
        {"2KiBps", {16384, UNIT_RATE}},
        {"40 msecs", {40e6, UNIT_TIME}},
        {"40usecs", {40e3, UNIT_TIME}},
        {"1000Mb/s", {1e9, UNIT_RATE}},  /* ethtool */
        {"1.5 GB/s", {12e9, UNIT_RATE}}, /* dd */
        {"2 TB/s", {16e12, UNIT_RATE}},
        {"9 bytes/sec", {72, UNIT_RATE}},
        {"2 %", {0.02, UNIT_NONE}},
        {"-7", {-7, UNIT_NONE}},
},
  expressions[] = {
      {"1 + 2 * 3", {7, UNIT_NONE}},
      {"(1 + 2) * -3", {-9, UNIT_NONE}},
      {"10 \u2013 3 \u2212 2", {5, UNIT_NONE}},
      {"10 - 3 - 2", {5, UNIT_NONE}},
      {"floor($n / 2)", {2, UNIT_NONE}},
      {"ceil($n / 2) + round(0.6) + abs(-1)", {5, UNIT_NONE}},
      {"$n-$n", {0, UNIT_NONE}},
      {"min(3,$n, 4) * max(1ms, 2ms)", {6e6, UNIT_TIME}},
      {"4 + 1k", {1028, UNIT_SIZE}},
      {"0 + 1ms", {1e6, UNIT_TIME}},
      {"1s / 4ms", {250, UNIT_NONE}},
      {"1250 / 10Mbit/s", {1e6, UNIT_TIME}},
      {"1kB / 1ms", {8e6, UNIT_RATE}},
      {"1Gbit/s * 2ms", {250000, UNIT_SIZE}},
      {"2 * stalls.by_cause.run-queue", {10, UNIT_NONE}},
};

static void assert_evaluates(const char *text, Quantity expected)
{
    double five = 5;
    Quantity quantity = {0};
    g_autoptr(GError) error = NULL;
    expression_evaluate(text, look_up, &five, &quantity, &error);
    g_assert_no_error(error);
    g_assert_cmpfloat(quantity.value, ==, expected.value);
    g_assert_cmpint(quantity.unit, ==, expected.unit);
}

TEST(units, every_spelling_reads_alone_and_in_an_expression)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        Quantity quantity = {0};
        g_assert_true(units_parse(spellings[i].text, &quantity, NULL));
        g_assert_cmpfloat(quantity.value, ==, spellings[i].quantity.value);
        assert_evaluates(spellings[i].text, spellings[i].quantity);
    }
}

TEST(units, faults_name_their_cause)
{
    static const struct {
        Unit unit;
        const char *text;
        const char *message;
    } rows[] = {
        {UNIT_TIME, "40", "'40': a time needs a unit"},
        {UNIT_TIME, "1,5ms", "a comma in a number is ambiguous"},
        {UNIT_TIME, "5m", "write ms, min or MiB"},
        {UNIT_TIME, "-1s", "cannot be negative"},
        {UNIT_TIME, "1e30s", "too large"},
        {UNIT_TIME, "1e999s", "too large"},
        {UNIT_TIME, "4k", "expected a time, but 4KiB is a size"},
        {UNIT_TIME, "1s 2", "unexpected '2'"},
        {UNIT_SIZE, "64KB", "KiB (1024 bytes) or kB (1000)"},
        {UNIT_SIZE, "1mb", "MiB (1024^2 bytes) or MB (1000^2), or Mbit/s"},
        {UNIT_SIZE, "2Gb", "GiB (1024^3 bytes) or GB"},
        {UNIT_SIZE, "32kbit", "write a size in bytes"},
        {UNIT_RATE, "100M", "'100Mbit/s' for bits"},
        {UNIT_RATE, "100M/sec", "Mbit/s, MB/s"},
        {UNIT_SIZE, "1.5", "whole number of bytes, not 1.5"},
        {UNIT_SIZE, "0x10", "unknown unit 'x'"},
        {UNIT_SIZE, "nan", "expected a number"},
        {UNIT_SIZE, "", "expected a number"},
        {UNIT_RATE, "100", "a rate needs a unit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int64_t value = 0;
        g_autoptr(GError) error = NULL;
        g_assert_false(units_parse_as(rows[i].text, rows[i].unit, &value, &error));
        assert_error_has(error, rows[i].message);
    }
}

TEST(units, decimal_fractions_come_out_whole)
{
    int64_t value = 1;
    g_assert_true(units_parse_time("0", &value, NULL));
    g_assert_cmpint(value, ==, 0);
    g_assert_true(units_parse_time("0.35s", &value, NULL));
    g_assert_cmpint(value, ==, 350 * TIME_MS);
    g_assert_true(units_parse_as("1.001kB", UNIT_SIZE, &value, NULL));
    g_assert_cmpint(value, ==, 1001);
}

TEST(units, a_printed_size_is_rounded_but_arithmetic_is_not)
{
    g_autoptr(Scenario) scenario = BUILD("connections.rpc.client.sndbuf=1.2 MBytes");
    g_assert_cmpint(scenario->connections[0].ends[SIDE_CLIENT].options.sndbuf, ==, 1258291);
    assert_refused(NULL, STRINGS("connections.rpc.client.sndbuf=4k / 3"), "whole number of bytes");
}

TEST(units, formatted_values_read_back)
{
    static const int64_t values[] = {0, 1, 1000, 1024, 1500, 40000000, INT64_C(5) << 40};
    for (Unit unit = UNIT_NONE; unit <= UNIT_RATE; unit++) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            g_autofree char *text = units_format(values[i], unit);
            Quantity quantity = {0};
            int64_t value = -1;
            g_assert_true(units_parse(text, &quantity, NULL));
            g_assert_true(units_to_integer(quantity, unit, &value, NULL));
            g_assert_cmpint(value, ==, values[i]);
        }
    }
    g_autofree char *text = units_format(40 * TIME_MS, UNIT_TIME);
    g_assert_cmpstr(text, ==, "40ms");
}

TEST(expression, follows_precedence_and_carries_units)
{
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++)
        assert_evaluates(expressions[i].text, expressions[i].quantity);
}

TEST(expression, faults_name_their_cause)
{
    g_autofree char *deep = g_strnfill(100000, '(');
    const char *const rows[][2] = {
        {"1ms + 4", "cannot combine a time with a number"},
        {"1ms * 1ms", "cannot multiply a time by a time"},
        {"1ms / 1k", "cannot divide a time by a size"},
        {"1 / 0", "division by zero"},
        {"1e300 * 1e300", "too large"},
        {"(1", "expected ')' at the end"},
        {"1 +", "expected a number at the end"},
        {"1 000", "expected an operator or the end at '000'"},
        {"1,5ms", "a comma in a number"},
        {"flor(1)", "did you mean 'floor'?"},
        {"$m * 2", "'$m * 2': no $m"},
        {deep, "nest over 100 deep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Quantity quantity = {0};
        g_autoptr(GError) error = NULL;
        g_assert_false(expression_evaluate(rows[i][0], look_up, NULL, &quantity, &error));
        assert_error_has(error, rows[i][1]);
    }
}
