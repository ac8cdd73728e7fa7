/* Numbers as text, the same in every locale and without printf's cost.
 * Each function writes at most NUMBER_TEXT_SIZE bytes with the NUL, and returns the NUL's place. */
#pragma once

#include <stdint.h>

enum {
    NUMBER_TEXT_SIZE = 32
};

char *number_put_integer(char *text, int64_t value);
char *number_put_unsigned(char *text, uint64_t value);

/* Exactly value / 10^decimals, without trailing zeros: (1500, 3) is "1.5". Up to 24 decimals. */
char *number_put_fixed(char *text, int64_t value, int decimals);

/* Rounded to `digits` significant digits (1 to 15), but never within the whole part. Only what is
 * under 1e-7 or beyond 64 bits gets an exponent. `value` must be finite. */
char *number_put_rounded(char *text, double value, int digits);

/* To 15 digits: the form of every real number in JSON and CSV. */
char *number_put_real(char *text, double value);
