#include <math.h>

#include "scenario/build/builder.h"
#include "scenario/build/metric.h"

typedef struct Scope {
    const Reader *reader;
    const Scenario *scenario;
    char **paths;
    int current; /* the figure being read */
} Scope;

static bool is_still_undefined(const Scope *scope, const char *path)
{
    const char *prefix = "figures.";
    if (!g_str_has_prefix(path, prefix))
        return false;
    for (int i = scope->current; i < scope->scenario->figure_count; i++) {
        if (g_str_equal(scope->scenario->figures[i].name, path + strlen(prefix)))
            return true;
    }
    return false;
}

static bool check_name(const char *name, Quantity *value, void *context, GError **error)
{
    const Scope *scope = context;
    if (*name == '$')
        return scope->reader->lookup(name, value, scope->reader->context, error);
    if (is_still_undefined(scope, name))
        return input_fail(error, "a figure can use only the figures before it, not %s", name);
    *value = (Quantity){NAN, UNIT_NONE};
    return metric_check(name, scope->paths, error);
}

static void append_number(GString *text, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "(%s)", g_ascii_dtostr(digits, sizeof digits, value));
}

/* Replaces each parameter by its value, since a Scenario has none. `text` has been checked. */
static void append_with_values(GString *result, const Reader *reader, const char *text)
{
    while (*text) {
        if (*text != '$') {
            g_string_append_c(result, *text++);
            continue;
        }
        g_autofree char *name = g_strndup(text, 1 + expression_name_length(text + 1));
        Quantity value = {0};
        reader->lookup(name, &value, reader->context, NULL);
        append_number(result, expression_plain_value(value));
        text += strlen(name);
    }
}

static bool read_expression(Scope *scope, const cJSON *node, char **expression)
{
    const Reader *reader = scope->reader;
    const char *text = cJSON_GetStringValue(node);
    double unused = 0;
    if (!text && !cJSON_IsNumber(node))
        return reader_fail_expected(reader, node, "an expression in double quotes");
    if (text && !expression_evaluate_plain(text, check_name, scope, &unused, reader->error))
        return reader_blame(reader, node);
    GString *result = g_string_new(NULL);
    if (text)
        append_with_values(result, reader, text);
    else
        append_number(result, node->valuedouble);
    *expression = g_string_free(result, FALSE);
    return true;
}

static bool read_figure(Scope *scope, const cJSON *node, FigureSpec *figure)
{
    const Reader *reader = scope->reader;
    if (!cJSON_IsObject(node))
        return read_expression(scope, node, &figure->expression);
    const char *unit = NULL;
    const char *description = NULL;
    if (!shape_check(reader, node, &figure_shape) ||
        !reader_text(reader, reader_member(node, "unit"), &unit) ||
        !reader_text(reader, reader_member(node, "description"), &description))
        return false;
    figure->unit = g_strdup(unit);
    figure->description = g_strdup(description);
    return read_expression(scope, reader_member(node, "value"), &figure->expression);
}

bool build_figures(const Reader *reader, Scenario *scenario)
{
    const cJSON *section = reader_member(reader->document->root, "figures");
    if (!section)
        return true;
    if (!reader_named_members(reader, section))
        return false;
    if (cJSON_GetArraySize(section) > LIMIT_FIGURES)
        return reader_fail(reader, section, "more members than the limit of %d", LIMIT_FIGURES);
    scenario->figures = g_new0(FigureSpec, cJSON_GetArraySize(section));
    FOR_EACH_CHILD (node, section) {
        if (!cJSON_IsNull(node))
            scenario->figures[scenario->figure_count++].name = g_strdup(node->string);
    }
    g_auto(GStrv) paths = metric_paths(scenario);
    Scope scope = {reader, scenario, paths, 0};
    for (; scope.current < scenario->figure_count; scope.current++) {
        FigureSpec *figure = &scenario->figures[scope.current];
        if (!read_figure(&scope, reader_member(section, figure->name), figure))
            return false;
    }
    return true;
}
