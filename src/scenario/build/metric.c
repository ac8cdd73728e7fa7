#include "scenario/build/metric.h"

#include "base/text/nearest.h"
#include "summary/summary_walk.h"

static void collect_number(void *builder, const char *path, G_GNUC_UNUSED const char *key,
                           SummaryValue value)
{
    if (value.type != VALUE_TEXT)
        g_strv_builder_add(builder, path);
}

char **metric_paths(const Scenario *scenario)
{
    g_autoptr(Summary) blank = summary_new(scenario);
    /* Without a cause this text would be null, and so be listed as a number. */
    blank->stalls.main_cause = CAUSE_DEADLOCK;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    summary_walk(scenario, blank, &(SummaryVisitor){.value = collect_number, .context = builder});
    return g_strv_builder_end(builder);
}

bool metric_check(const char *path, char *const *known, GError **error)
{
    if (g_strv_contains((const char *const *)known, path))
        return true;
    g_autofree char *quoted = input_quote(path);
    for (char *const *other = known; *other; other++) {
        if (g_str_has_prefix(path, *other) && path[strlen(*other)] == '-')
            return input_fail(
                error, "the summary has no number %s; to subtract, put spaces around the minus",
                quoted);
    }
    const char *nearest = nearest_name(path, (const char *const *)known);
    if (nearest)
        return input_fail(error, "the summary has no number %s; did you mean \"%s\"?", quoted,
                          nearest);
    return input_fail(error, "the summary has no number %s; `stallsim run --json` shows its paths",
                      quoted);
}
