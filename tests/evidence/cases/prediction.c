#include "evidence/cases/prediction.h"

#include <string.h>

Outcome *case_run(const char *words)
{
    g_test_message("%s", words);
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, STALLSIM_PATH, "run", parts[0], "--json", NULL);
    for (char **part = parts + 1; *part; part++)
        g_strv_builder_add_many(builder, strchr(*part, '=') ? "--set" : "--variant", *part, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return run_program(NULL, NULL, (const char *const *)command);
}

static void assert_value(Outcome *run, const char *path, const char *expected)
{
    if (!g_ascii_isdigit(*expected)) {
        g_assert_cmpstr(outcome_string(run, path), ==, expected);
        return;
    }
    g_auto(GStrv) ends = g_strsplit(expected, "..", 2);
    double low = g_ascii_strtod(ends[0], NULL);
    double high = ends[1] ? g_ascii_strtod(ends[1], NULL) : low;
    double value = outcome_number(run, path);
    if (value < low || value > high)
        g_test_fail_printf("%s is %g, not %s", path, value, expected);
}

void assert_summary(Outcome *run, const char *expected)
{
    g_auto(GStrv) items = g_strsplit(expected, " ", -1);
    for (char **item = items; *item; item++) {
        if (**item == '\0')
            continue;
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        g_assert_nonnull(sides[1]);
        assert_value(run, sides[0], sides[1]);
    }
}

void assert_case(const char *words, const char *expected)
{
    g_autoptr(Outcome) run = case_run(words);
    assert_summary(run, expected);
}

double case_number(const char *words, const char *path)
{
    g_autoptr(Outcome) run = case_run(words);
    return outcome_number(run, path);
}
