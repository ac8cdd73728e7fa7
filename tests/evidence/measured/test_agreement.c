/* The linux-7.3 model against stored measurements. docs/validation.md gives the method. */
#include <math.h>
#include <stdbool.h>

#include "support/program.h"

#define LEAST_SHARE 0.95
/* A rate of marks was counted over 4.5 s, and may be off by a mark and a half. */
#define COUNTING_ERROR (1.5 / 4.5)

typedef struct Group {
    int cases;
    int agreeing;
} Group;

/* NAN if there is no such figure. */
static double simulate(const cJSON *measured)
{
    char *scenario = cJSON_PrintUnformatted(json_at(measured, "scenario"));
    g_autoptr(Outcome) run = STALLSIM_FED(scenario, "run", "-", "--json");
    cJSON_free(scenario);
    return cJSON_GetNumberValue(json_at(outcome_json(run), json_string_at(measured, "metric")));
}

static bool is_bound_by_cpu(const cJSON *measured)
{
    return g_str_equal(json_string_at(measured, "bound"), "cpu");
}

static bool agrees(const cJSON *measured, double simulated)
{
    double value = json_number_at(measured, "value");
    if (is_bound_by_cpu(measured))
        return simulated >= value / 10;
    bool counts_marks = g_str_has_prefix(json_string_at(measured, "metric"), "marks.");
    return fabs(simulated - value) <= fmax(value / 10, counts_marks ? COUNTING_ERROR : 0);
}

static void score(const char *line, Group *timers, Group *cpu)
{
    cJSON *measured = json_parsed(line);
    Group *group = is_bound_by_cpu(measured) ? cpu : timers;
    double simulated = simulate(measured);
    group->cases++;
    if (agrees(measured, simulated))
        group->agreeing++;
    else
        g_test_message("%s: bound by %s, measured %g, simulated %g", json_string_at(measured, "id"),
                       json_string_at(measured, "bound"), json_number_at(measured, "value"),
                       simulated);
    cJSON_Delete(measured);
}

static void assert_agreement(const char *name, int cases)
{
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/tests/evidence/measured/%s.jsonl", name);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_cmpint(g_strv_length(lines), ==, cases);
    Group timers = {0};
    Group cpu = {0};
    for (char **line = lines; *line; line++)
        score(*line, &timers, &cpu);
    g_test_message("%s: timers %d of %d, cpu %d of %d", name, timers.agreeing, timers.cases,
                   cpu.agreeing, cpu.cases);
    assert_between((double)timers.agreeing / timers.cases, LEAST_SHARE, 1);
    assert_between((double)cpu.agreeing / cpu.cases, LEAST_SHARE, 1);
}

TEST(agreement, first_set)
{
    assert_agreement("first", 243);
}

TEST(agreement, second_set)
{
    assert_agreement("second", 309);
}

TEST(agreement, held_out_set)
{
    assert_agreement("held-out", 208);
}

TEST(agreement, held_out_set_from_an_idle_machine)
{
    assert_agreement("held-out-idle", 302);
}
