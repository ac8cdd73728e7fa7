#include "scenario/models/tunable.h"

#include "base/text/input_limits.h"

static void clear_case(void *each)
{
    g_array_unref(((TunableCase *)each)->values);
}

static void free_tunable(void *data)
{
    Tunable *tunable = data;
    g_array_unref(tunable->cases);
    g_array_unref(tunable->targets);
    g_free(tunable);
}

GPtrArray *tunables_new(void)
{
    return g_ptr_array_new_with_free_func(free_tunable);
}

static bool read_target(const Reader *reader, const cJSON *node, int position, Tunable *tunable)
{
    const char *path = NULL;
    if (cJSON_IsNull(node))
        return true;
    if (!reader_text(reader, node, &path))
        return false;
    TunableTarget target = {model_field_at(reader, node, &kernel_fields, path), position};
    if (!target.field)
        return false;
    if (target.field->type == FIELD_RULE)
        return reader_fail(reader, node, "%s is a rule and no number; choose it under \"cases\"",
                           path);
    if ((target.field->type == FIELD_TIME) != (tunable->unit > 0))
        return reader_fail(reader, node, "%s is %s time, so there must be %s \"unit\"", path,
                           tunable->unit ? "no" : "a", tunable->unit ? "no" : "a");
    g_array_append_val(tunable->targets, target);
    return true;
}

static bool read_sets(const Reader *reader, const cJSON *sets, Tunable *tunable)
{
    if (sets && !cJSON_IsArray(sets))
        return read_target(reader, sets, 0, tunable);
    FOR_EACH_CHILD (key, sets) {
        if (!read_target(reader, key, 0, tunable))
            return false;
    }
    return true;
}

static bool read_numbers(const Reader *reader, const cJSON *numbers, Tunable *tunable)
{
    if (!numbers)
        return true;
    int count = cJSON_GetArraySize(numbers);
    if (!cJSON_IsArray(numbers) || count == 0 || count > TUNABLE_MOST_NUMBERS)
        return reader_fail(reader, numbers, "expected a list of 1 to %d constants",
                           TUNABLE_MOST_NUMBERS);
    tunable->number_count = 0;
    FOR_EACH_CHILD (key, numbers) {
        if (!read_target(reader, key, tunable->number_count++, tunable))
            return false;
    }
    return true;
}

static bool read_case(const Reader *reader, const cJSON *node, Tunable *tunable)
{
    TunableCase each = {node->string, g_array_new(FALSE, FALSE, sizeof(FieldValue))};
    g_array_append_val(tunable->cases, each);
    if (!reader_object(reader, node, NULL))
        return false;
    FOR_EACH_CHILD (member, node) {
        FieldValue given = {.field =
                                model_field_at(reader, member, &kernel_fields, member->string)};
        if (!given.field || !model_value_read(reader, member, given.field, &given.value))
            return false;
        g_array_append_val(each.values, given);
    }
    return true;
}

static bool read_cases(const Reader *reader, const cJSON *cases, Tunable *tunable)
{
    if (!reader_named_members(reader, cases))
        return false;
    FOR_EACH_CHILD (each, cases) {
        if (!read_case(reader, each, tunable))
            return false;
    }
    return !cases || cases->child || reader_fail(reader, cases, "expected at least one case");
}

static bool read_range(const Reader *reader, const cJSON *range, Tunable *tunable)
{
    if (!range)
        return true;
    if (!cJSON_IsArray(range) || cJSON_GetArraySize(range) != 2)
        return reader_fail_expected(reader, range, "a list of the least and the most");
    return reader_integer(reader, range->child, (Range){UNIT_NONE, G_MININT32, G_MAXUINT32},
                          &tunable->min) &&
           reader_integer(reader, range->child->next, (Range){UNIT_NONE, tunable->min, G_MAXUINT32},
                          &tunable->max);
}

static bool read_tunable(const Reader *reader, const cJSON *node, Tunable *tunable)
{
    static const char *const keys[] = {"sets",  "numbers", "cases",       "no_effect",
                                       "range", "unit",    "whole_ticks", NULL};
    if (!reader_object(reader, node, keys))
        return false;
    const cJSON *sets = reader_member(node, "sets");
    const cJSON *numbers = reader_member(node, "numbers");
    const cJSON *cases = reader_member(node, "cases");
    const cJSON *no_effect = reader_member(node, "no_effect");
    if ((sets != NULL) + (numbers != NULL) + (cases != NULL) + (no_effect != NULL) != 1)
        return reader_fail(reader, node,
                           "expected one of \"sets\", \"numbers\", \"cases\" and \"no_effect\"");
    return reader_integer(reader, reader_member(node, "unit"), (Range){UNIT_TIME, 1, TIME_S},
                          &tunable->unit) &&
           reader_flag(reader, reader_member(node, "whole_ticks"), &tunable->whole_ticks) &&
           read_range(reader, reader_member(node, "range"), tunable) &&
           reader_text(reader, no_effect, &tunable->no_effect) &&
           read_sets(reader, sets, tunable) && read_numbers(reader, numbers, tunable) &&
           read_cases(reader, cases, tunable);
}

static bool replace_tunable(const Reader *reader, const cJSON *node, GPtrArray *tunables)
{
    if (!reader_check_name(reader, node, node->string, "."))
        return false;
    g_ptr_array_remove(tunables, (void *)tunables_find(tunables, node->string));
    if (cJSON_IsFalse(node))
        return true;
    Tunable *tunable = g_new(Tunable, 1);
    *tunable = (Tunable){.name = node->string,
                         .cases = g_array_new(FALSE, FALSE, sizeof(TunableCase)),
                         .targets = g_array_new(FALSE, FALSE, sizeof(TunableTarget)),
                         .number_count = 1,
                         .max = G_MAXINT32};
    g_array_set_clear_func(tunable->cases, clear_case);
    g_ptr_array_add(tunables, tunable);
    if (tunables->len > LIMIT_TUNABLES)
        return reader_fail(reader, node, "more than the limit of %d", LIMIT_TUNABLES);
    return read_tunable(reader, node, tunable);
}

bool tunables_read(const Reader *reader, const cJSON *object, GPtrArray *tunables)
{
    if (!reader_object(reader, object, NULL))
        return false;
    FOR_EACH_CHILD (node, object) {
        if (!cJSON_IsNull(node) && !replace_tunable(reader, node, tunables))
            return false;
    }
    return true;
}

const Tunable *tunables_find(const GPtrArray *tunables, const char *name)
{
    for (guint i = 0; i < tunables->len; i++) {
        const Tunable *tunable = tunables->pdata[i];
        if (g_str_equal(tunable->name, name))
            return tunable;
    }
    return NULL;
}

const char **tunables_names(const GPtrArray *tunables)
{
    const char **names = g_new0(const char *, tunables->len + 1);
    for (guint i = 0; i < tunables->len; i++)
        names[i] = ((const Tunable *)tunables->pdata[i])->name;
    return names;
}
