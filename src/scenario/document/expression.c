#include "scenario/document/expression.h"

#include <math.h>
#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/nearest.h"

/* One byte per nanosecond, in bits per second. */
#define RATE_OF_BYTE_PER_NS 8e9

typedef struct Evaluation {
    const char *at;
    ExpressionLookup lookup;
    void *context;
    int depth;
    bool is_plain;
    GError **error;
} Evaluation;

static const char *const function_names[] = {"floor", "ceil", "round", "abs", "min", "max", NULL};
static const struct {
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {{floor, NULL}, {ceil, NULL}, {round, NULL},
                 {fabs, NULL},  {NULL, fmin}, {NULL, fmax}};

static bool evaluate_sum(Evaluation *evaluation, Quantity *value);

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

size_t expression_name_length(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]) ||
           (length > 0 && (text[length] == '-' || text[length] == '.') &&
            is_name_character(text[length + 1])))
        length++;
    return length;
}

size_t expression_minus_length(const char *text)
{
    if (strncmp(text, "\u2013", 3) == 0 || strncmp(text, "\u2212", 3) == 0)
        return 3;
    return *text == '-';
}

static bool accept(Evaluation *evaluation, char symbol)
{
    evaluation->at = units_skip_spaces(evaluation->at);
    size_t length =
        symbol == '-' ? expression_minus_length(evaluation->at) : *evaluation->at == symbol;
    evaluation->at += length;
    return length > 0;
}

static bool fail_expected(const Evaluation *evaluation, const char *expected)
{
    if (!*evaluation->at)
        return input_fail(evaluation->error, "expected %s at the end", expected);
    g_autofree char *rest = input_quote(evaluation->at);
    return input_fail(evaluation->error, "expected %s at %s", expected, rest);
}

static bool expect_closing_bracket(Evaluation *evaluation)
{
    return accept(evaluation, ')') || fail_expected(evaluation, "\")\"");
}

static bool fits_unit(Quantity quantity, Unit unit)
{
    return quantity.unit == unit ||
           (quantity.unit == UNIT_NONE && (unit == UNIT_SIZE || quantity.value == 0));
}

/* Gives `left` the unit that both share. */
static bool unify(Quantity *left, Quantity right, GError **error)
{
    if (fits_unit(right, left->unit))
        return true;
    if (!fits_unit(*left, right.unit))
        return input_fail(error, "cannot combine %s with %s", units_noun(left->unit),
                          units_noun(right.unit));
    left->unit = right.unit;
    return true;
}

static bool multiply(Quantity *left, Quantity right, GError **error)
{
    double product = left->value * right.value;
    if (left->unit == UNIT_NONE || right.unit == UNIT_NONE)
        *left = (Quantity){product, left->unit == UNIT_NONE ? right.unit : left->unit};
    else if ((left->unit == UNIT_TIME && right.unit == UNIT_RATE) ||
             (left->unit == UNIT_RATE && right.unit == UNIT_TIME))
        *left = (Quantity){product / RATE_OF_BYTE_PER_NS, UNIT_SIZE};
    else
        return input_fail(error, "cannot multiply %s by %s", units_noun(left->unit),
                          units_noun(right.unit));
    return true;
}

static bool divide(Quantity *left, Quantity right, GError **error)
{
    if (right.value == 0)
        return input_fail(error, "division by zero");
    if (right.unit == UNIT_NONE)
        left->value /= right.value;
    else if (fits_unit(*left, right.unit))
        *left = (Quantity){left->value / right.value, UNIT_NONE};
    else if (fits_unit(*left, UNIT_SIZE))
        *left = (Quantity){left->value * RATE_OF_BYTE_PER_NS / right.value,
                           right.unit == UNIT_TIME ? UNIT_RATE : UNIT_TIME};
    else
        return input_fail(error, "cannot divide %s by %s", units_noun(left->unit),
                          units_noun(right.unit));
    return true;
}

static bool evaluate_call(Evaluation *evaluation, const char *name, Quantity *value)
{
    size_t index = 0;
    while (function_names[index] && !g_str_equal(function_names[index], name))
        index++;
    if (!function_names[index]) {
        g_autofree char *hint = nearest_hint(name, function_names);
        g_autofree char *quoted = input_quote(name);
        return input_fail(evaluation->error, "unknown function %s; %s", quoted, hint);
    }
    if (!evaluate_sum(evaluation, value))
        return false;
    if (functions[index].of_one)
        value->value = functions[index].of_one(value->value);
    while (functions[index].of_two && accept(evaluation, ',')) {
        Quantity next = {0};
        if (!evaluate_sum(evaluation, &next) || !unify(value, next, evaluation->error))
            return false;
        bool defined = !isnan(value->value) && !isnan(next.value);
        value->value = defined ? functions[index].of_two(value->value, next.value) : NAN;
    }
    return expect_closing_bracket(evaluation);
}

static bool evaluate_name(Evaluation *evaluation, Quantity *value)
{
    size_t sigil = *evaluation->at == '$';
    size_t length = expression_name_length(evaluation->at + sigil);
    if (length == 0)
        return fail_expected(evaluation, "a number");
    g_autofree char *name = g_strndup(evaluation->at, sigil + length);
    evaluation->at += sigil + length;
    if (!sigil && accept(evaluation, '('))
        return evaluate_call(evaluation, name, value);
    if (!evaluation->lookup)
        return input_fail(evaluation->error, "expected a number");
    return evaluation->lookup(name, value, evaluation->context, evaluation->error);
}

static bool evaluate_factor(Evaluation *evaluation, Quantity *value)
{
    double sign = accept(evaluation, '-') ? -1 : 1;
    if (sign > 0)
        accept(evaluation, '+');
    bool done = false;
    if (accept(evaluation, '('))
        done = evaluate_sum(evaluation, value) && expect_closing_bracket(evaluation);
    else if (g_ascii_isdigit(*evaluation->at) || *evaluation->at == '.')
        done = units_scan(&evaluation->at, value, evaluation->error);
    else
        done = evaluate_name(evaluation, value);
    if (!done)
        return false;
    if (evaluation->is_plain)
        *value = (Quantity){expression_plain_value(*value), UNIT_NONE};
    value->value *= sign;
    return true;
}

static bool evaluate_product(Evaluation *evaluation, Quantity *value)
{
    if (!evaluate_factor(evaluation, value))
        return false;
    for (;;) {
        bool is_product = accept(evaluation, '*');
        if (!is_product && !accept(evaluation, '/'))
            return true;
        Quantity right = {0};
        if (!evaluate_factor(evaluation, &right))
            return false;
        if (evaluation->is_plain && !is_product && right.value == 0)
            right.value = NAN;
        if (!(is_product ? multiply : divide)(value, right, evaluation->error))
            return false;
    }
}

static bool evaluate_sum(Evaluation *evaluation, Quantity *value)
{
    if (++evaluation->depth > LIMIT_NESTING)
        return input_fail(evaluation->error, "brackets nest over %d deep", LIMIT_NESTING);
    if (!evaluate_product(evaluation, value))
        return false;
    for (;;) {
        bool is_sum = accept(evaluation, '+');
        if (!is_sum && !accept(evaluation, '-'))
            break;
        Quantity right = {0};
        if (!evaluate_product(evaluation, &right) || !unify(value, right, evaluation->error))
            return false;
        value->value += is_sum ? right.value : -right.value;
    }
    evaluation->depth--;
    return isfinite(value->value) || evaluation->is_plain ||
           input_fail(evaluation->error, "the result is too large");
}

static bool evaluate_whole(Evaluation evaluation, Quantity *value)
{
    const char *text = evaluation.at;
    if (evaluate_sum(&evaluation, value)) {
        if (!*evaluation.at)
            return true;
        if (*evaluation.at == ',' && !strpbrk(text, "$(+-*") && !evaluation.is_plain)
            return units_parse(text, value, evaluation.error); /* which explains a decimal comma */
        fail_expected(&evaluation, "an operator or the end");
    }
    g_autofree char *quoted = input_quote(text);
    g_prefix_error(evaluation.error, "%s: ", quoted);
    return false;
}

bool expression_evaluate(const char *text, ExpressionLookup lookup, void *context, Quantity *value,
                         GError **error)
{
    return evaluate_whole(
        (Evaluation){.at = text, .lookup = lookup, .context = context, .error = error}, value);
}

double expression_plain_value(Quantity quantity)
{
    return quantity.unit == UNIT_TIME ? quantity.value / (double)TIME_S : quantity.value;
}

bool expression_evaluate_plain(const char *text, ExpressionLookup lookup, void *context,
                               double *value, GError **error)
{
    Evaluation evaluation = {
        .at = text, .lookup = lookup, .context = context, .is_plain = true, .error = error};
    Quantity result = {0};
    if (!evaluate_whole(evaluation, &result))
        return false;
    *value = isfinite(result.value) ? result.value : NAN;
    return true;
}
