#include "cli/reported_options.h"

#include "base/text/nearest.h"
#include "cli/watched_run.h"
#include "scenario/models/catalogue.h"

enum {
    MAX_JOBS = 1024
};

const Option reported_options[] = {
    {.name = "only",
     .value = "GLOB",
     .help = "Take only the figures whose id matches, with * and ? as in the shell",
     .repeats = true},
    {.name = "jobs", .value = "N", .help = "Make N runs at a time (default: one on each core)"},
    {0},
};

static bool add_source(GPtrArray *sources, ScenarioFile *source)
{
    if (source)
        g_ptr_array_add(sources, source);
    return source != NULL;
}

/* Not by name, which a file in the current folder could take over. */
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

GPtrArray *reported_open_sources(const Arguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)scenario_file_free);
    const char *const *operands = arguments_operands(arguments);
    if (!*operands && !add_builtins(sources, error))
        return NULL;
    for (; *operands; operands++) {
        if (!add_source(sources, scenario_file_open(*operands, error)))
            return NULL;
    }
    return g_steal_pointer(&sources);
}

GPtrArray *reported_gather(const GPtrArray *sources, const char *const *settings, GError **error)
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
        return cli_usage_error(error, "--only %s matches no %s; did you mean \"%s\"?", quoted, what,
                               nearest);
    return cli_usage_error(error, "--only %s matches no %s", quoted, what);
}

bool reported_select(const Arguments *arguments, GPtrArray *figures, const char *what,
                     GError **error)
{
    const char *const *patterns = arguments_list(arguments, "only");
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

bool reported_measure_options(const Arguments *arguments, MeasureOptions *options, GError **error)
{
    int64_t jobs = 0;
    if (!arguments_integer(arguments, "jobs", 1, MAX_JOBS, &jobs, error))
        return false;
    options->jobs = (int)jobs;
    return watched_run_limit(arguments, &options->max_events, error);
}
