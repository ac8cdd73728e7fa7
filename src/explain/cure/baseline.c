#include "explain/cure/baseline.h"

#include "scenario/expanded.h"

static char **settings_with(const ScenarioChanges *changes, const cJSON *set)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) added = changes_settings_of(set);
    if (changes->settings)
        g_strv_builder_addv(all, (const char **)changes->settings);
    g_strv_builder_addv(all, (const char **)added);
    return g_strv_builder_end(all);
}

Baseline *baseline_new(const ScenarioFile *source, const ScenarioChanges *changes, const cJSON *set,
                       GError **error)
{
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline =
        (Baseline){.source = source,
                   .changes = {changes->variant, (const char *const *)settings_with(changes, set)}};
    g_autoptr(ExpandedScenario) draft = expanded_scenario_new(source, &baseline->changes, error);
    baseline->written = draft ? scenario_file_document(source, &baseline->changes, error) : NULL;
    if (!baseline->written)
        return NULL;
    baseline->filled = cJSON_Duplicate(expanded_scenario_reader(draft, NULL).document->root, true);
    return g_steal_pointer(&baseline);
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    g_strfreev((char **)baseline->changes.settings);
    cJSON_Delete(baseline->written);
    cJSON_Delete(baseline->filled);
    g_free(baseline);
}

Scenario *baseline_build(const Baseline *baseline, const cJSON *set, GError **error)
{
    g_auto(GStrv) settings = settings_with(&baseline->changes, set);
    const ScenarioChanges changes = {baseline->changes.variant, (const char *const *)settings};
    return scenario_build(baseline->source, &changes, error);
}

cJSON *baseline_document(const Baseline *baseline, const cJSON *set, GError **error)
{
    g_auto(GStrv) settings = settings_with(&baseline->changes, set);
    const ScenarioChanges changes = {baseline->changes.variant, (const char *const *)settings};
    cJSON *document = scenario_file_document(baseline->source, &changes, error);
    if (!document)
        return NULL;
    scenario_file_anchor_paths(baseline->source, document);
    /* They describe the scenario without the cure. */
    cJSON_DeleteItemFromObjectCaseSensitive(document, "reported");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "variants");
    return document;
}
