#include "verify/selection.h"

#include "base/text/nearest.h"
#include "scenario/models/catalogue.h"

static bool add_source(GPtrArray *sources, ScenarioFile *source)
{
    if (source)
        g_ptr_array_add(sources, source);
    return source != NULL;
}

/* They are not opened by name, because a file of that name in the current folder would win. */
static bool add_builtins(GPtrArray *sources, GError **error)
{
    g_autoptr(GPtrArray) builtins = catalogue_list(BUILTIN_SCENARIO);
    for (guint i = 0; i < builtins->len; i++) {
        const Builtin *builtin = builtins->pdata[i];
        if (!add_source(sources,
                        scenario_file_from_text(builtin->text, builtin->name, NULL, error)))
            return false;
    }
    return true;
}

GPtrArray *selection_open_scenarios(const char *const *references, GError **error)
{
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)scenario_file_free);
    if (!*references && !add_builtins(sources, error))
        return NULL;
    for (; *references; references++) {
        if (!add_source(sources, scenario_file_open(*references, error)))
            return NULL;
    }
    return g_steal_pointer(&sources);
}

GPtrArray *selection_gather(const GPtrArray *sources, const char *const *settings, GError **error)
{
    g_autoptr(GPtrArray) figures = reported_list_new();
    for (guint i = 0; i < sources->len; i++) {
        if (!reported_read(sources->pdata[i], settings, figures, error))
            return NULL;
    }
    return g_steal_pointer(&figures);
}

static const char *id_at(const GPtrArray *figures, guint index)
{
    return ((const Reported *)figures->pdata[index])->id;
}

static bool check_pattern(const char *pattern, const GPtrArray *figures, const char *what,
                          GError **error)
{
    g_autofree const char **ids = g_new0(const char *, figures->len + 1);
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    for (guint i = 0; i < figures->len; i++) {
        ids[i] = id_at(figures, i);
        if (g_pattern_match_simple(valid, ids[i]))
            return true;
    }
    g_autofree char *quoted = input_quote(pattern);
    const char *nearest = nearest_name(pattern, ids);
    if (nearest)
        return input_fail(error, "--only %s matches no %s; did you mean \"%s\"?", quoted, what,
                          nearest);
    return input_fail(error, "--only %s matches no %s", quoted, what);
}

bool selection_keep_matching(GPtrArray *figures, const char *const *patterns, const char *what,
                             GError **error)
{
    for (const char *const *pattern = patterns; *pattern; pattern++) {
        if (!check_pattern(*pattern, figures, what, error))
            return false;
    }
    for (guint i = figures->len; *patterns && i-- > 0;) {
        const char *const *pattern = patterns;
        while (*pattern && !g_pattern_match_simple(*pattern, id_at(figures, i)))
            pattern++;
        if (!*pattern)
            g_ptr_array_remove_index(figures, i);
    }
    return true;
}

bool selection_keep_variant(GPtrArray *figures, const char *variant, GError **error)
{
    if (!variant)
        return true;
    for (guint i = figures->len; i-- > 0;) {
        if (g_strcmp0(((const Reported *)figures->pdata[i])->variant, variant) != 0)
            g_ptr_array_remove_index(figures, i);
    }
    g_autofree char *quoted = input_quote(variant);
    return figures->len > 0 || input_fail(error, "--variant %s has no reported figure", quoted);
}

bool selection_covers(const GPtrArray *sources, const GPtrArray *figures, GError **error)
{
    for (guint i = 0; i < sources->len; i++) {
        bool found = false;
        for (guint j = 0; j < figures->len && !found; j++)
            found = ((const Reported *)figures->pdata[j])->source == sources->pdata[i];
        if (!found)
            return input_fail(error, "%s has no \"reported\" figures to verify",
                              scenario_file_name(sources->pdata[i]));
    }
    return true;
}
