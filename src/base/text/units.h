/* Numbers with units, read the same way in every locale. */
#pragma once

#include <stdbool.h>

#include "base/sim_time.h"
#include "base/text/input_error.h"

typedef enum {
    UNIT_NONE,
    UNIT_SIZE, /* bytes */
    UNIT_TIME, /* nanoseconds */
    UNIT_RATE, /* bits a second */
} Unit;

typedef struct Quantity {
    double value;
    Unit unit;
} Quantity;

/* Errors quote the text and give the cause; the caller adds the place. None takes a negative.
 * A size of a kilobyte or more is rounded to a byte. */
bool units_parse_as(const char *text, Unit unit, int64_t *value, GError **error);
bool units_parse_time(const char *text, SimTime *time, GError **error);

/* A number with any unit or none. "2%" is 0.02. */
bool units_parse(const char *text, Quantity *quantity, GError **error);

/* The same for the start of `*text`, which is moved past what was read. */
bool units_scan(const char **text, Quantity *quantity, GError **error);

/* A whole number of `unit`. Times and rates are rounded; a fraction of anything else is an
 * error. A size needs no unit, and nor does 0. */
bool units_to_integer(Quantity quantity, Unit unit, int64_t *value, GError **error);

/* Text that reads back as exactly `value`, such as "40ms". The caller frees it. */
char *units_format(int64_t value, Unit unit);

/* As units_format, for any quantity; meant for messages. */
char *units_describe(Quantity quantity);

/* "a number", "a size", "a time" or "a rate". */
const char *units_noun(Unit unit);

/* `text` past any spaces, the no-break and thin ones of word processors included. */
const char *units_skip_spaces(const char *text);
