#include "sweep/sweep_grid.h"

#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/json_text.h"
#include "base/text/text_file.h"
#include "scenario/document/json_parser.h"
#include "scenario/models/catalogue.h"

enum {
    MOST_PATTERNS = 10000 /* a longer list is a range of numbers */
};

Grid *grid_new(void)
{
    Grid *grid = g_new0(Grid, 1);
    grid->seeds = 1;
    return grid;
}

void grid_free(Grid *grid)
{
    if (!grid)
        return;
    for (int i = 0; i < grid->axis_count; i++) {
        g_free(grid->axes[i].path);
        g_free(grid->axes[i].place);
        sweep_values_free(grid->axes[i].values);
    }
    g_free(grid);
}

static AxisKind kind_of(const char *path)
{
    if (g_str_equal(path, "variant"))
        return AXIS_VARIANT;
    return g_str_equal(path, "seed") ? AXIS_SEED : AXIS_SETTING;
}

static bool is_param_path(const char *path, const char *name)
{
    return kind_of(name) == AXIS_SETTING && g_str_has_prefix(path, "params.") &&
           g_str_equal(path + strlen("params."), name);
}

static bool check_path(const Grid *grid, const char *path, GError **error)
{
    if (!*path || strchr(path, '='))
        return input_fail(error, "expected a path such as hosts.NAME.hz, or a parameter");
    if (grid->axis_count == MAX_AXES)
        return input_fail(error, "a sweep varies at most %d settings", MAX_AXES);
    for (int i = 0; i < grid->axis_count; i++) {
        const char *other = grid->axes[i].path;
        if (g_str_equal(path, other) || is_param_path(path, other) || is_param_path(other, path))
            return input_fail(error, "it is varied twice; give all its values in one list");
    }
    return true;
}

static bool is_pattern(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return text && strchr(text, '*') && !strchr(text, '$') && !g_str_has_suffix(text, ".json");
}

static bool add_matching_kernels(cJSON *list, const char *pattern, GError **error)
{
    g_auto(GStrv) names = catalogue_match(BUILTIN_KERNEL, pattern);
    for (char **name = names; *name; name++)
        cJSON_AddItemToArray(list, cJSON_CreateString(*name));
    g_autofree char *quoted = input_quote(pattern);
    return *names ||
           input_fail(error, "no kernel's name matches %s; see `stallsim list kernels`", quoted);
}

/* Among kernels, a value such as "linux-5*" stands for each built-in that it matches. */
static bool expand_kernels(Axis *axis, GError **error)
{
    if (!g_str_has_suffix(axis->path, "kernel") || sweep_values_count(axis->values) > MOST_PATTERNS)
        return true;
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (int64_t i = 0; i < sweep_values_count(axis->values); i++) {
        g_autoptr(cJSON) value = sweep_values_at(axis->values, i);
        axis->has_pattern |= is_pattern(value);
        if (!is_pattern(value))
            cJSON_AddItemToArray(list, g_steal_pointer(&value));
        else if (!add_matching_kernels(list, value->valuestring, error))
            return false;
    }
    if (axis->has_pattern) {
        sweep_values_free(axis->values);
        axis->values = sweep_values_from_list(list, false, error);
    }
    return true;
}

/* Takes `values`, which is NULL if reading them failed. */
static bool add_axis(Grid *grid, const char *path, SweepValues *values, const char *place,
                     GError **error)
{
    if (!values)
        return false;
    int at = grid->axis_count++;
    if (at > 0 && grid->axes[at - 1].kind == AXIS_SEED) {
        grid->axes[at] = grid->axes[at - 1];
        at--;
    }
    grid->axes[at] = (Axis){
        .kind = kind_of(path), .path = g_strdup(path), .place = g_strdup(place), .values = values};
    return expand_kernels(&grid->axes[at], error);
}

static SweepValues *parse_values(const char *path, const char *text, GError **error)
{
    return kind_of(path) == AXIS_VARIANT ? sweep_values_parse_names(text, error)
                                         : sweep_values_parse(text, error);
}

bool grid_add_axis(Grid *grid, const char *text, GError **error)
{
    g_autofree char *decoded = text_decode(text, strlen(text), "--vary", error);
    if (!decoded)
        return false;
    const char *equals = strchr(decoded, '=');
    g_autofree char *path = g_strstrip(g_strndup(decoded, strcspn(decoded, "=")));
    if (!equals)
        input_fail(error, "expected PATH=VALUES, such as hosts.NAME.hz=100,250,1000");
    else if (check_path(grid, path, error) &&
             add_axis(grid, path, parse_values(path, equals + 1, error), NULL, error))
        return true;
    g_autofree char *quoted = input_quote(decoded);
    g_prefix_error(error, "--vary %s: ", quoted);
    return false;
}

static bool read_axis(Grid *grid, const Reader *reader, const cJSON *node)
{
    const char *path = node->string;
    if (!cJSON_IsArray(node) && !cJSON_IsString(node))
        return reader_fail_expected(reader, node, "a list, or a text such as \"1k..64k*2\"");
    if (!check_path(grid, path, reader->error))
        return reader_blame(reader, node);
    SweepValues *values =
        cJSON_IsArray(node)
            ? sweep_values_from_list(node, kind_of(path) == AXIS_VARIANT, reader->error)
            : parse_values(path, node->valuestring, reader->error);
    g_autofree char *place = document_place(reader->document, node, false);
    return add_axis(grid, path, values, place, reader->error) || reader_blame(reader, node);
}

bool grid_read_members(Grid *grid, const Reader *reader, const cJSON *object)
{
    if (!reader_object(reader, reader_member(object, "vary"), NULL) ||
        !reader_integer(reader, reader_member(object, "seeds"),
                        (Range){UNIT_NONE, 1, LIMIT_INTEGER}, &grid->seeds))
        return false;
    FOR_EACH_CHILD (axis, reader_member(object, "vary")) {
        if (!read_axis(grid, reader, axis))
            return false;
    }
    return true;
}

bool grid_read(Grid *grid, const char *path, GError **error)
{
    static const char *const keys[] = {"format", "title", "description", "vary", "seeds", NULL};
    g_autoptr(Document) document = document_read(g_str_equal(path, "-") ? NULL : path, error);
    if (!document)
        return false;
    const Reader reader = {.document = document, .error = error};
    const cJSON *root = document->root;
    return reader_format(&reader) && reader_object(&reader, root, keys) &&
           grid_read_members(grid, &reader, root);
}

const Axis *grid_find_axis(const Grid *grid, AxisKind kind)
{
    for (int i = 0; i < grid->axis_count; i++) {
        if (grid->axes[i].kind == kind)
            return &grid->axes[i];
    }
    return NULL;
}

double grid_size(const Grid *grid)
{
    double size = (double)grid->seeds;
    for (int i = 0; i < grid->axis_count; i++)
        size *= (double)sweep_values_count(grid->axes[i].values);
    return size;
}

GridPoint grid_point(const Grid *grid, int64_t number)
{
    GridPoint point = {0};
    for (int i = grid->axis_count - 1; i >= 0; i--) {
        int64_t count = sweep_values_count(grid->axes[i].values);
        point.at[i] = number % count;
        number /= count;
    }
    return point;
}

/* Whether --set takes the text as it stands, which reads better in its messages. */
static bool is_bare(const char *text)
{
    if (!text || !g_ascii_isalnum(text[0]) || g_ascii_isspace(text[strlen(text) - 1]))
        return false;
    size_t offset = 0;
    g_autoptr(cJSON) json = json_parse(text, NULL, &offset, NULL);
    return !json;
}

static char *setting_of(const Axis *axis, const cJSON *value)
{
    GString *setting = g_string_new(axis->path);
    g_string_append_c(setting, '=');
    if (is_bare(cJSON_GetStringValue(value)))
        g_string_append(setting, value->valuestring);
    else
        json_append(setting, value, JSON_ONE_LINE);
    return g_string_free(setting, FALSE);
}

Scenario *grid_build(const Grid *grid, const GridPoint *point, const ScenarioFile *source,
                     const ScenarioChanges *changes, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (changes->settings)
        g_strv_builder_addv(builder, (const char **)changes->settings);
    g_autofree char *variant = g_strdup(changes->variant);
    for (int i = 0; i < grid->axis_count; i++) {
        const Axis *axis = &grid->axes[i];
        g_autoptr(cJSON) value = sweep_values_at(axis->values, point->at[i]);
        if (axis->kind == AXIS_VARIANT) {
            g_free(variant);
            variant = g_strdup(cJSON_GetStringValue(value));
        } else {
            g_autofree char *setting = setting_of(axis, value);
            g_strv_builder_add(builder, setting);
        }
    }
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    return scenario_build(source, &(ScenarioChanges){variant, (const char *const *)settings},
                          error);
}

static bool reword(GString *message, const char *quote, const char *path)
{
    g_autofree char *set = g_strdup_printf("--set %s%s=", quote, path);
    g_autofree char *with = g_strdup_printf("with %s%s=", quote, path);
    return g_string_replace(message, set, with, 1) > 0;
}

void grid_reword_error(const Grid *grid, GError *error)
{
    GString *message = g_string_new(error->message);
    for (int i = 0; i < grid->axis_count; i++) {
        const Axis *axis = &grid->axes[i];
        bool blamed = reword(message, "", axis->path) || reword(message, "\"", axis->path) ||
                      (axis->kind == AXIS_VARIANT && strstr(message->str, "unknown variant"));
        if (blamed && axis->place) {
            g_string_prepend(message, ": ");
            g_string_prepend(message, axis->place);
        }
    }
    g_free(error->message);
    error->message = g_string_free(message, FALSE);
}
