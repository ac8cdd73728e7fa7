#include "scenario/build/amount.h"

#include "scenario/document/format.h"

#define MOST_SHAPE 1000.0
#define LEAST_PARETO_SHAPE 0.001
#define MOST_WEIGHT 1e15

static const struct {
    const char *key;
    AmountKind kind;
    const char *pair; /* what its list of two holds */
} distributions[] = {
    {"uniform", AMOUNT_UNIFORM, "[least, most]"},
    {"exponential", AMOUNT_EXPONENTIAL, NULL},
    {"normal", AMOUNT_NORMAL, "[mean, standard deviation]"},
    {"lognormal", AMOUNT_LOGNORMAL, "[median, sigma]"},
    {"pareto", AMOUNT_PARETO, "[least, shape]"},
    {"choice", AMOUNT_CHOICE, NULL},
};

static bool read_weights(const Reader *reader, const cJSON *weights, Amount *amount)
{
    if (!weights)
        return true;
    if (!cJSON_IsArray(weights) || cJSON_GetArraySize(weights) != amount->choice_count)
        return reader_fail(reader, weights, "expected a list of %d weights, one for each choice",
                           amount->choice_count);
    double total = 0;
    Choice *choice = amount->choices;
    FOR_EACH_CHILD (weight, weights) {
        if (!reader_real(reader, weight, 0, MOST_WEIGHT, &choice->weight))
            return false;
        total += (choice++)->weight;
    }
    return total > 0 || reader_fail(reader, weights, "expected a weight above 0");
}

static bool read_choices(const Reader *reader, const cJSON *list, Range range, Amount *amount)
{
    if (!cJSON_IsArray(list) || !list->child)
        return reader_fail(reader, list, "expected a list of at least one value");
    amount->choices = g_new0(Choice, cJSON_GetArraySize(list));
    FOR_EACH_CHILD (item, list) {
        Choice *choice = &amount->choices[amount->choice_count++];
        choice->weight = 1;
        if (!reader_integer(reader, item, range, &choice->value))
            return false;
    }
    return true;
}

static bool read_uniform(const Reader *reader, const cJSON *pair, Range range, Amount *amount)
{
    if (!reader_integer(reader, pair->child, range, &amount->min))
        return false;
    range.min = amount->min;
    return reader_integer(reader, pair->child->next, range, &amount->max);
}

static bool read_normal(const Reader *reader, const cJSON *pair, Range range, Amount *amount)
{
    int64_t deviation = 0;
    bool is_read =
        reader_integer(reader, pair->child, range, &amount->value) &&
        reader_integer(reader, pair->child->next, (Range){range.unit, 0, range.max}, &deviation);
    amount->shape = (double)deviation;
    return is_read;
}

static bool read_parameters(const Reader *reader, const cJSON *node, Range range, Amount *amount)
{
    const Range positive = {range.unit, MAX(range.min, 1), range.max};
    switch (amount->kind) {
    case AMOUNT_UNIFORM:
        return read_uniform(reader, node, range, amount);
    case AMOUNT_EXPONENTIAL:
        return reader_integer(reader, node, positive, &amount->value);
    case AMOUNT_NORMAL:
        return read_normal(reader, node, range, amount);
    case AMOUNT_CHOICE:
        return read_choices(reader, node, range, amount);
    default:
        return reader_integer(reader, node->child, positive, &amount->value) &&
               reader_real(reader, node->child->next,
                           amount->kind == AMOUNT_PARETO ? LEAST_PARETO_SHAPE : 0, MOST_SHAPE,
                           &amount->shape);
    }
}

/* Sets the amount's kind, and returns the member that holds its parameters. */
static const cJSON *find_distribution(const Reader *reader, const cJSON *node, Amount *amount)
{
    const cJSON *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(distributions); i++) {
        const cJSON *member = reader_member(node, distributions[i].key);
        if (!member)
            continue;
        if (found) {
            reader_fail(reader, node, "expected one distribution, not both %s and %s",
                        found->string, member->string);
            return NULL;
        }
        if (distributions[i].pair && (!cJSON_IsArray(member) || cJSON_GetArraySize(member) != 2)) {
            reader_fail(reader, member, "expected %s", distributions[i].pair);
            return NULL;
        }
        found = member;
        amount->kind = distributions[i].kind;
    }
    if (!found)
        reader_fail(reader, node,
                    "expected a distribution: uniform, exponential, normal, lognormal, pareto or "
                    "choice");
    return found;
}

static bool read_bounds(const Reader *reader, const cJSON *node, Range range, Amount *amount)
{
    int64_t min = range.min;
    int64_t max = range.max;
    if (!reader_integer(reader, reader_member(node, "min"), range, &min) ||
        !reader_integer(reader, reader_member(node, "max"), range, &max))
        return false;
    amount->min = MAX(amount->min, min);
    amount->max = MIN(amount->max, max);
    return amount->min <= amount->max ||
           reader_fail(reader, node, "\"min\" and \"max\" leave no value to draw");
}

bool amount_read(const Reader *reader, const cJSON *node, Range range, Amount *amount)
{
    *amount = (Amount){.kind = AMOUNT_FIXED, .min = range.min, .max = range.max};
    if (!cJSON_IsObject(node))
        return reader_integer(reader, node, range, &amount->value);
    if (!shape_check(reader, node, &amount_shape))
        return false;
    const cJSON *parameters = find_distribution(reader, node, amount);
    const cJSON *weights = reader_member(node, "weights");
    if (!parameters)
        return false;
    if (weights && amount->kind != AMOUNT_CHOICE)
        return reader_fail(reader, weights, "\"weights\" go with \"choice\" only");
    return read_parameters(reader, parameters, range, amount) &&
           read_weights(reader, weights, amount) && read_bounds(reader, node, range, amount);
}

int64_t amount_most(const Amount *amount)
{
    int64_t most = amount->kind == AMOUNT_CHOICE ? 0 : amount->max;
    if (amount->kind == AMOUNT_FIXED || (amount->kind == AMOUNT_NORMAL && amount->shape == 0))
        most = amount->value;
    for (int i = 0; i < amount->choice_count; i++) {
        if (amount->choices[i].weight > 0)
            most = MAX(most, amount->choices[i].value);
    }
    return CLAMP(most, amount->min, amount->max);
}

bool amount_is_time(const Reader *reader, const cJSON *node)
{
    FOR_EACH_CHILD (child, node) {
        if (amount_is_time(reader, child))
            return true;
    }
    Quantity quantity = {0};
    return cJSON_IsString(node) &&
           expression_evaluate(node->valuestring, reader->lookup, reader->context, &quantity,
                               NULL) &&
           quantity.unit == UNIT_TIME;
}
