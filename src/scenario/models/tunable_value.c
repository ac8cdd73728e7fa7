#include "scenario/models/tunable_value.h"

#include <errno.h>

#include "base/arithmetic.h"
#include "base/text/nearest.h"
#include "sim/host/clock.h"

static bool choose_case(const char *word, TunableValue *value, GError **error)
{
    const GArray *cases = value->tunable->cases;
    g_autofree const char **words = g_new0(const char *, cases->len + 1);
    for (guint i = 0; i < cases->len; i++)
        words[i] = g_array_index(cases, TunableCase, i).word;
    g_autofree char *lower = g_strstrip(g_ascii_strdown(word, -1));
    int index = nearest_find("value", lower, words, error);
    if (index >= 0)
        value->chosen = &g_array_index(cases, TunableCase, index);
    return index >= 0;
}

/* One more than is wanted at most, so that a long text costs no more than a short one. */
static char **split_words(const char *text)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    text = units_skip_spaces(text);
    for (int count = 0; *text && count <= TUNABLE_MOST_NUMBERS; count++) {
        const char *end = text;
        while (*end && units_skip_spaces(end) == end)
            end++;
        g_autofree char *word = g_strndup(text, end - text);
        g_strv_builder_add(words, word);
        text = units_skip_spaces(end);
    }
    return g_strv_builder_end(words);
}

static bool check_count(const Tunable *tunable, int count, GError **error)
{
    int wanted = tunable->number_count;
    return count == wanted ||
           input_fail(error, "expected %d number%s", wanted, wanted > 1 ? "s" : "");
}

static bool set_number(TunableValue *value, int position, int64_t number, GError **error)
{
    const Tunable *tunable = value->tunable;
    value->numbers[position] = number;
    if (number >= tunable->min && number <= tunable->max)
        return true;
    int64_t scale = greatest(tunable->unit, 1);
    Unit unit = tunable->unit ? UNIT_TIME : UNIT_NONE;
    g_autofree char *found = units_describe((Quantity){(double)number * (double)scale, unit});
    g_autofree char *min = units_format(tunable->min * scale, unit);
    g_autofree char *max = units_format(tunable->max * scale, unit);
    return input_fail(error, "%s is out of range; it must be from %s to %s", found, min, max);
}

bool tunable_value_parse(const char *text, TunableValue *value, GError **error)
{
    if (value->tunable->cases->len > 0)
        return choose_case(text, value, error);
    g_auto(GStrv) words = split_words(text);
    if (!check_count(value->tunable, (int)g_strv_length(words), error))
        return false;
    for (int i = 0; words[i]; i++) {
        /* The kernel reads hexadecimal and octal as C does (kernel/sysctl.c: proc_get_long). */
        char *end = NULL;
        int64_t number = g_ascii_strtoll(words[i], &end, 0);
        if (*end || errno == ERANGE) {
            g_autofree char *quoted = input_quote(words[i]);
            return input_fail(error, "expected a whole number without a unit, not %s", quoted);
        }
        if (!set_number(value, i, number, error))
            return false;
    }
    return true;
}

static bool takes_size(const Tunable *tunable)
{
    return tunable->targets->len > 0 &&
           g_array_index(tunable->targets, TunableTarget, 0).field->type == FIELD_SIZE;
}

static bool set_quantity(TunableValue *value, int position, Quantity quantity, GError **error)
{
    const Tunable *tunable = value->tunable;
    bool is_time = tunable->unit > 0 && quantity.unit == UNIT_TIME;
    Unit unit = takes_size(tunable) ? UNIT_SIZE : UNIT_NONE;
    int64_t sign = quantity.value < 0 ? -1 : 1;
    int64_t number = 0;
    quantity.value *= (double)sign;
    if (!units_to_integer(quantity, is_time ? UNIT_TIME : unit, &number, error))
        return false;
    if (is_time)
        number = (number + tunable->unit - 1) / tunable->unit;
    return set_number(value, position, sign * number, error);
}

static bool read_number(const Reader *reader, const cJSON *node, int position, TunableValue *value)
{
    Quantity quantity = {cJSON_IsTrue(node), UNIT_NONE};
    if (!cJSON_IsBool(node) && !reader_quantity(reader, node, &quantity))
        return false;
    return set_quantity(value, position, quantity, reader->error) || reader_blame(reader, node);
}

static bool read_words(const Reader *reader, const char *text, TunableValue *value)
{
    g_auto(GStrv) words = split_words(text);
    if (!check_count(value->tunable, (int)g_strv_length(words), reader->error))
        return false;
    for (int i = 0; words[i]; i++) {
        Quantity quantity = {0};
        if (!expression_evaluate(words[i], reader->lookup, reader->context, &quantity,
                                 reader->error) ||
            !set_quantity(value, i, quantity, reader->error))
            return false;
    }
    return true;
}

static char *word_of(const cJSON *node)
{
    if (cJSON_IsBool(node))
        return g_strdup(cJSON_IsTrue(node) ? "1" : "0");
    return cJSON_IsString(node) ? g_strdup(node->valuestring) : node_describe(node);
}

bool tunable_value_read(const Reader *reader, const cJSON *node, TunableValue *value)
{
    const Tunable *tunable = value->tunable;
    if (tunable->cases->len > 0) {
        g_autofree char *word = word_of(node);
        return choose_case(word, value, reader->error) || reader_blame(reader, node);
    }
    if (tunable->number_count == 1)
        return read_number(reader, node, 0, value);
    if (cJSON_IsString(node))
        return read_words(reader, node->valuestring, value) || reader_blame(reader, node);
    if (!check_count(tunable, cJSON_IsArray(node) ? cJSON_GetArraySize(node) : 1, reader->error))
        return reader_blame(reader, node);
    int position = 0;
    FOR_EACH_CHILD (item, node) {
        if (!read_number(reader, item, position++, value))
            return false;
    }
    return true;
}

char *tunable_value_format(const TunableValue *value)
{
    if (value->chosen)
        return g_strdup(value->chosen->word);
    GString *text = g_string_new(NULL);
    for (int i = 0; i < value->tunable->number_count; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? " " : "", value->numbers[i]);
    return g_string_free(text, FALSE);
}

static int64_t constant_for(const TunableValue *value, const TunableTarget *target, int64_t hz)
{
    const Tunable *tunable = value->tunable;
    int64_t number = value->numbers[target->position];
    if (target->field->type == FIELD_FLAG)
        return number != 0;
    if (tunable->unit == 0)
        return number;
    const TickClock clock = {.hz = hz};
    SimTime time = number * tunable->unit;
    return tunable->whole_ticks && time > 0
               ? clock_time_of(&clock, clock_ticks_covering(&clock, time))
               : time;
}

GArray *tunable_value_constants(const TunableValue *value, int64_t hz)
{
    if (value->chosen)
        return g_array_copy(value->chosen->values);
    const GArray *targets = value->tunable->targets;
    GArray *constants = g_array_new(FALSE, FALSE, sizeof(FieldValue));
    for (guint i = 0; i < targets->len; i++) {
        const TunableTarget *target = &g_array_index(targets, TunableTarget, i);
        FieldValue constant = {target->field, constant_for(value, target, hz)};
        g_array_append_val(constants, constant);
    }
    return constants;
}

void tunable_value_apply(const TunableValue *value, KernelModel *kernel)
{
    g_autoptr(GArray) constants = tunable_value_constants(value, kernel->clock.hz);
    for (guint i = 0; i < constants->len; i++) {
        const FieldValue *constant = &g_array_index(constants, FieldValue, i);
        const Field *field = constant->field;
        field_set(field, kernel, within(constant->value, field->min, field->max));
    }
}
