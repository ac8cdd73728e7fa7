#include "base/text/number_text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Writes backwards from `end`, padding with zeros, and returns the first digit's place. */
static char *digits_before(char *end, uint64_t value, int least_digits)
{
    for (; value > 0 || least_digits > 0; value /= 10, least_digits--)
        *--end = (char)('0' + value % 10);
    return end;
}

static char *put_scaled(char *text, uint64_t value, int decimals)
{
    for (; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    char digits[NUMBER_TEXT_SIZE];
    char *end = digits + sizeof digits;
    for (const char *digit = digits_before(end, value, decimals + 1); digit < end; digit++) {
        if (end - digit == decimals)
            *text++ = '.';
        *text++ = *digit;
    }
    *text = '\0';
    return text;
}

char *number_put_unsigned(char *text, uint64_t value)
{
    return put_scaled(text, value, 0);
}

char *number_put_fixed(char *text, int64_t value, int decimals)
{
    if (value >= 0)
        return put_scaled(text, (uint64_t)value, decimals);
    *text = '-';
    return put_scaled(text + 1, -(uint64_t)value, decimals);
}

char *number_put_integer(char *text, int64_t value)
{
    return number_put_fixed(text, value, 0);
}

static char *put_with_exponent(char *text, double value, int digits)
{
    char format[8];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    g_ascii_formatd(text, NUMBER_TEXT_SIZE, format, value);
    return text + strlen(text);
}

char *number_put_rounded(char *text, double value, int digits)
{
    double size = fabs(value);
    if (size == 0)
        return number_put_unsigned(text, 0);
    if (size < 1e-7 || size >= 9e18)
        return put_with_exponent(text, value, digits);

    double least = 1;
    for (int i = 1; i < digits; i++)
        least *= 10;
    /* The scale stays under 1e23, so it is exact and the product is rounded only once. */
    double scale = 1;
    int decimals = 0;
    for (; size * scale < least; decimals++)
        scale *= 10;
    return number_put_fixed(text, llround(value * scale), decimals);
}

char *number_put_real(char *text, double value)
{
    return number_put_rounded(text, value, 15);
}
