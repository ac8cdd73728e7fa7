#include "scenario/reported.h"

#include <float.h>

#include "base/text/input_limits.h"
#include "base/text/json_text.h"
#include "scenario/build/metric.h"
#include "scenario/document/format.h"
#include "scenario/expanded.h"

static const char *const kind_names[] = {"predicted", "calibrated", NULL};

const char *reported_kind_name(ReportedKind kind)
{
    return kind_names[kind];
}

Reported *reported_new(const ScenarioFile *source)
{
    Reported *figure = g_new0(Reported, 1);
    figure->source = source;
    figure->runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return figure;
}

void reported_free(Reported *figure)
{
    g_free(figure->id);
    g_free(figure->metric);
    g_free(figure->unit);
    g_free(figure->note);
    g_free(figure->known_miss);
    g_free(figure->variant);
    g_ptr_array_unref(figure->runs);
    g_free(figure);
}

GPtrArray *reported_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)reported_free);
}

ScenarioChanges reported_changes(const Reported *figure, guint run)
{
    return (ScenarioChanges){figure->variant, figure->runs->pdata[run]};
}

bool reported_in_range(const Reported *figure, double value)
{
    return value >= figure->low && value <= figure->high;
}

static bool copy_text(const Reader *reader, const cJSON *object, const char *key, char **copy)
{
    const char *text = NULL;
    if (!reader_text(reader, reader_member(object, key), &text))
        return false;
    *copy = g_strdup(text);
    return true;
}

static bool read_texts(const Reader *reader, const cJSON *node, Reported *figure)
{
    if (!copy_text(reader, node, "id", &figure->id) ||
        !reader_check_name(reader, reader_member(node, "id"), figure->id, ".") ||
        !copy_text(reader, node, "metric", &figure->metric) ||
        !copy_text(reader, node, "unit", &figure->unit) ||
        !copy_text(reader, node, "note", &figure->note) ||
        !copy_text(reader, node, "known_miss", &figure->known_miss) ||
        !copy_text(reader, node, "variant", &figure->variant))
        return false;
    if (figure->known_miss && !*figure->known_miss)
        return reader_fail(reader, reader_member(node, "known_miss"), "give the reason");
    const char *const *variants = scenario_file_variants(figure->source);
    return !figure->variant || g_strv_contains(variants, figure->variant) ||
           reader_fail_unknown(reader, reader_member(node, "variant"), "variant", figure->variant,
                               variants);
}

static bool read_numbers(const Reader *reader, const cJSON *node, Reported *figure)
{
    const cJSON *range = reader_member(node, "range");
    if (!cJSON_IsArray(range) || cJSON_GetArraySize(range) != 2)
        return reader_fail(reader, range, "expected two numbers: [low, high]");
    if (!reader_real(reader, reader_member(node, "value"), -DBL_MAX, DBL_MAX, &figure->value) ||
        !reader_real(reader, range->child, -DBL_MAX, DBL_MAX, &figure->low) ||
        !reader_real(reader, range->child->next, -DBL_MAX, DBL_MAX, &figure->high))
        return false;
    return reported_in_range(figure, figure->value) ||
           reader_fail(reader, range, "expected [low, high] with the reported value between them");
}

static bool check_over(const Reader *reader, const cJSON *over)
{
    if (!over)
        return true;
    int param = 0;
    if (!shape_check(reader, over, &over_shape) ||
        !reader_reference(reader, reader_member(over, "param"),
                          reader_member(reader->document->root, "params"), "parameter", &param))
        return false;
    const cJSON *values = reader_member(over, "values");
    int count = cJSON_GetArraySize(values);
    return reader_list(reader, values) &&
           ((count >= 1 && count <= LIMIT_OVER_VALUES) ||
            reader_fail(reader, values, "expected 1 to %d values", LIMIT_OVER_VALUES));
}

static void add_setting(GStrvBuilder *settings, const char *path, const cJSON *value)
{
    g_autoptr(GString) setting = g_string_new(path);
    g_string_append_c(setting, '=');
    json_append(setting, value, JSON_ONE_LINE);
    g_strv_builder_add(settings, setting->str);
}

/* `over_value` is NULL for a figure of one run. */
static bool add_run(const Reader *reader, const cJSON *node, const cJSON *over_value,
                    const char *const *last_settings, Reported *figure)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    FOR_EACH_CHILD (change, reader_member(node, "set"))
        add_setting(settings, change->string, change);
    if (over_value)
        add_setting(settings, reader_member(reader_member(node, "over"), "param")->valuestring,
                    over_value);
    if (last_settings)
        g_strv_builder_addv(settings, (const char **)last_settings);
    g_ptr_array_add(figure->runs, g_strv_builder_end(settings));

    ScenarioChanges changes = reported_changes(figure, figure->runs->len - 1);
    g_autoptr(Scenario) scenario = scenario_build(figure->source, &changes, reader->error);
    if (!scenario)
        return reader_blame(reader, over_value ? over_value : node);
    g_auto(GStrv) paths = metric_paths(scenario);
    return metric_check(figure->metric, paths, reader->error) ||
           reader_blame(reader, reader_member(node, "metric"));
}

static bool read_runs(const Reader *reader, const cJSON *node, const char *const *settings,
                      Reported *figure)
{
    const cJSON *over = reader_member(node, "over");
    if (!reader_object(reader, reader_member(node, "set"), NULL) || !check_over(reader, over))
        return false;
    if (!over)
        return add_run(reader, node, NULL, settings, figure);
    FOR_EACH_CHILD (value, reader_member(over, "values")) {
        if (!add_run(reader, node, value, settings, figure))
            return false;
    }
    return true;
}

static bool check_new_id(const Reader *reader, const cJSON *node, const GPtrArray *list,
                         const char *id)
{
    for (guint i = 0; i < list->len; i++) {
        const Reported *other = list->pdata[i];
        if (g_str_equal(other->id, id))
            return reader_fail(reader, reader_member(node, "id"),
                               "the id \"%s\" is already used in %s", id,
                               scenario_file_name(other->source));
    }
    return true;
}

bool reported_read(const ScenarioFile *source, const char *const *settings, GPtrArray *list,
                   GError **error)
{
    g_autoptr(ExpandedScenario) expanded = expanded_scenario_new(source, NULL, error);
    if (!expanded)
        return false;
    const Reader reader = expanded_scenario_reader(expanded, error);
    const cJSON *section = reader_member(reader.document->root, "reported");
    if (!reader_list(&reader, section))
        return false;
    if (cJSON_GetArraySize(section) > LIMIT_FIGURES)
        return reader_fail(&reader, section, "more figures than the limit of %d", LIMIT_FIGURES);
    FOR_EACH_CHILD (node, section) {
        g_autoptr(Reported) figure = reported_new(source);
        int kind = REPORTED_PREDICTED;
        if (!shape_check(&reader, node, &reported_shape) || !read_texts(&reader, node, figure) ||
            !check_new_id(&reader, node, list, figure->id) ||
            !read_numbers(&reader, node, figure) ||
            !reader_choice(&reader, reader_member(node, "kind"), kind_names, &kind) ||
            !read_runs(&reader, node, settings, figure))
            return false;
        figure->kind = kind;
        g_ptr_array_add(list, g_steal_pointer(&figure));
    }
    return true;
}
