#include "explain/cure/cure.h"

#include <math.h>

#include "base/text/json_text.h"
#include "scenario/expanded.h"

RunResult run_result_of(const Scenario *scenario, const Summary *summary)
{
    int64_t bytes = 0;
    int64_t packets = 0;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        bytes += from[SIDE_CLIENT].bytes + from[SIDE_SERVER].bytes;
        packets += from[SIDE_CLIENT].segments + from[SIDE_SERVER].segments;
    }
    int64_t work = scenario->mark_count > 0 ? summary->marks[0].count : bytes;
    return (RunResult){summary_per_s(summary, work),
                       work > 0 ? (double)packets / (double)work : NAN, summary->stalls.main_cause};
}

void cure_free(Cure *cure)
{
    g_free(cure->name);
    g_free(cure->description);
    g_free(cure->obstacle);
    cJSON_Delete(cure->set);
    g_free(cure);
}

char **cure_settings(const cJSON *set)
{
    GPtrArray *settings = g_ptr_array_new();
    FOR_EACH_CHILD (member, set) {
        GString *setting = g_string_new(member->string);
        g_string_append_c(setting, '=');
        json_append(setting, member, JSON_ONE_LINE);
        g_ptr_array_add(settings, g_string_free(setting, FALSE));
    }
    g_ptr_array_add(settings, NULL);
    return (char **)g_ptr_array_free(settings, FALSE);
}

Baseline *baseline_new(const ScenarioFile *source, const ScenarioChanges *changes,
                       const Diagnosis *diagnosis, GError **error)
{
    g_autoptr(ExpandedScenario) draft = expanded_scenario_new(source, changes, error);
    cJSON *written = draft ? scenario_file_document(source, changes, error) : NULL;
    if (!written)
        return NULL;
    const Reader reader = expanded_scenario_reader(draft, NULL);
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){source,    changes,
                           diagnosis, diagnosis->scenario,
                           written,   cJSON_Duplicate(reader.document->root, true)};
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    cJSON_Delete(baseline->written);
    cJSON_Delete(baseline->filled);
    g_free(baseline);
}

Scenario *baseline_build(const Baseline *baseline, const cJSON *set, GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) added = cure_settings(set);
    if (baseline->changes->settings)
        g_strv_builder_addv(all, (const char **)baseline->changes->settings);
    g_strv_builder_addv(all, (const char **)added);
    g_auto(GStrv) settings = g_strv_builder_end(all);
    const ScenarioChanges changes = {baseline->changes->variant, (const char *const *)settings};
    return scenario_build(baseline->source, &changes, error);
}
