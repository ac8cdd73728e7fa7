/* The built-in scenario of a throttled container, and how the outputs show a quota. */
#include "support/program.h"

#define SCENARIO "throttled-container"
#define POD "hosts.node.groups.pod."
#define PAGE "marks.page.interval_ms.p50"

TEST(container, is_throttled_although_its_average_use_is_under_the_limit)
{
    g_autoptr(Outcome) run = STALLSIM("run", SCENARIO, "--json");
    g_assert_cmpstr(outcome_string(run, "stalls.main_cause"), ==, "cpu-quota");
    assert_between(outcome_number(run, POD "cpu_s") / outcome_number(run, "measured_s"), 0.09,
                   0.11);
    g_assert_cmpfloat(outcome_number(run, POD "throttled_periods"), ==, 20);
    assert_between(outcome_number(run, PAGE), 298, 302);
    g_assert_cmpfloat_with_epsilon(outcome_number(run, POD "throttled_s"),
                                   outcome_number(run, "stalls.by_cause.cpu-quota"), 1e-6);
}

TEST(container, is_cured_by_a_quota_that_covers_a_burst)
{
    for (const char *const *cure = STRINGS("no-limit", "larger-quota", "longer-period"); *cure;
         cure++) {
        g_autoptr(Outcome) run = STALLSIM("run", SCENARIO, "--json", "--variant", *cure);
        g_assert_cmpfloat(outcome_number(run, "stalls.count"), ==, 0);
        assert_between(outcome_number(run, PAGE), 229, 232);
    }
}

TEST(container, every_output_names_the_quota)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "run", SCENARIO, "--set", "duration=120ms", "--events", "events",
                    "--timeline", "timeline", "--html", "page");
    assert_contains(run->out, "20 ms in 100 ms");
    assert_contains(run->out, "1 of 1");
    assert_contains(temp_read(folder, "events"), "\"reason\":\"quota\"");
    assert_contains(temp_read(folder, "events"), "\"cause\":\"cpu-quota\"");
    assert_contains(temp_read(folder, "timeline"), "runnable: quota");
    assert_contains(temp_read(folder, "page"), "server is throttled");
    assert_contains(temp_read(folder, "page"), "after being throttled for");
}
