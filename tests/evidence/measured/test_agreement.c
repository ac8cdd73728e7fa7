/* The linux-7.3 model against stored measurements. docs/validation.md gives the method. */
#include <math.h>
#include <stdbool.h>

#include "support/program.h"

/* A rate of marks was counted over 4.5 s, and may be off by a mark and a half. */
#define COUNTING_ERROR (1.5 / 4.5)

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

static void note_if_missed(const char *line, GString *misses)
{
    cJSON *measured = json_parsed(line);
    double simulated = simulate(measured);
    if (!agrees(measured, simulated)) {
        g_string_append_printf(misses, "%s%s", misses->len ? " " : "",
                               json_string_at(measured, "id"));
        g_test_message("%s: bound by %s, measured %g, simulated %g", json_string_at(measured, "id"),
                       json_string_at(measured, "bound"), json_number_at(measured, "value"),
                       simulated);
    }
    cJSON_Delete(measured);
}

/* Every case agrees but the known misses, which docs/validation.md explains. */
static void assert_agreement(const char *name, int cases, const char *known_misses)
{
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/tests/evidence/measured/%s.jsonl", name);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_cmpint(g_strv_length(lines), ==, cases);
    g_autoptr(GString) misses = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        note_if_missed(*line, misses);
    g_assert_cmpstr(misses->str, ==, known_misses);
}

TEST(agreement, first_set)
{
    assert_agreement("first", 243, "rpc-54 small-sndbuf-18");
}

TEST(agreement, second_set)
{
    assert_agreement("second", 309, "think-1.118");
}

TEST(agreement, held_out_set)
{
    assert_agreement("held-out", 208, "");
}

TEST(agreement, held_out_set_from_an_idle_machine)
{
    assert_agreement("held-out-idle", 302, "pipeline-90210.109");
}
