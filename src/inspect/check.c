#include "inspect/check.h"

#include "scenario/reported.h"

bool check_variants_and_figures(const ScenarioFile *file, GError **error)
{
    for (const char *const *variant = scenario_file_variants(file); *variant; variant++) {
        g_autoptr(GError) mistake = NULL;
        g_autoptr(Scenario) scenario =
            scenario_build(file, &(ScenarioChanges){.variant = *variant}, &mistake);
        if (!scenario)
            return input_fail(error, "%s (under --variant %s)", mistake->message, *variant);
    }
    g_autoptr(GPtrArray) reported = reported_list_new();
    return reported_read(file, NULL, reported, error);
}
