/* Arithmetic over quantities: + - * / and brackets, floor, ceil, round, abs, min and max.
 * Units are carried along: a size over a rate is a time, and a time plus a size is an error. */
#pragma once

#include "base/text/units.h"

/* Gives the value of a name, which arrives as it was written: "$size", or a dotted path such as
 * "marks.exchange.per_s". Sets `error` if there is none. */
typedef bool (*ExpressionLookup)(const char *name, Quantity *value, void *context, GError **error);

/* With a NULL `lookup`, every name is an error. Errors quote the text; the caller adds the place.
 */
bool expression_evaluate(const char *text, ExpressionLookup lookup, void *context, Quantity *value,
                         GError **error);

/* In seconds, bytes or bits a second. */
double expression_plain_value(Quantity quantity);

/* As expression_evaluate, but over plain values, so that units never clash. The result is NaN
 * after a division by zero or a name that gives NaN. */
bool expression_evaluate_plain(const char *text, ExpressionLookup lookup, void *context,
                               double *value, GError **error);

/* The length of the minus that `text` starts with, or 0. Word processors turn it into a dash. */
size_t expression_minus_length(const char *text);

/* The length of the name or path that `text` starts with. A hyphen between letters or digits is
 * part of it, so a minus there needs spaces. */
size_t expression_name_length(const char *text);
