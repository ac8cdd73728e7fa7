#include "base/text/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KIB 1024.0
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define TIB (KIB * GIB)
#define LARGEST_INTEGER 9e18

typedef struct Suffix {
    const char *spellings; /* each between spaces */
    bool any_case;
    Unit unit;
    double factor;
} Suffix;

/* The first match counts, so those in which case tells bytes from bits come first. "/sec" is read
 * as "/s". A prefix before the word "byte" is binary, as iperf and netperf print it. */
static const Suffix suffixes[] = {
    {" B/s Bps ", false, UNIT_RATE, 8},
    {" kB/s kBps KB/s KBps ", false, UNIT_RATE, 8e3},
    {" MB/s MBps ", false, UNIT_RATE, 8e6},
    {" GB/s GBps ", false, UNIT_RATE, 8e9},
    {" TB/s TBps ", false, UNIT_RATE, 8e12},
    {" byte/s bytes/s ", true, UNIT_RATE, 8},
    {" kib/s kibps kbyte/s kbytes/s ", true, UNIT_RATE, 8 * KIB},
    {" mib/s mibps mbyte/s mbytes/s ", true, UNIT_RATE, 8 * MIB},
    {" gib/s gibps gbyte/s gbytes/s ", true, UNIT_RATE, 8 * GIB},
    {" tib/s tibps tbyte/s tbytes/s ", true, UNIT_RATE, 8 * TIB},
    {" bit/s bits/s bit bits b/s bps 10^0bits/s ", true, UNIT_RATE, 1},
    {" kbit/s kbits/s kbit kbits kb/s kbps 10^3bits/s ", true, UNIT_RATE, 1e3},
    {" mbit/s mbits/s mbit mbits mb/s mbps 10^6bits/s ", true, UNIT_RATE, 1e6},
    {" gbit/s gbits/s gbit gbits gb/s gbps 10^9bits/s ", true, UNIT_RATE, 1e9},
    {" tbit/s tbits/s tbit tbits tb/s tbps ", true, UNIT_RATE, 1e12},
    {" kibit kibit/s ", true, UNIT_RATE, KIB},
    {" mibit mibit/s ", true, UNIT_RATE, MIB},
    {" gibit gibit/s ", true, UNIT_RATE, GIB},
    {" tibit tibit/s ", true, UNIT_RATE, TIB},
    {" ps ", true, UNIT_TIME, 1e-3},
    {" ns nsec nsecs nanosecond nanoseconds ", true, UNIT_TIME, 1},
    {" us usec usecs microsecond microseconds \u00b5s \u03bcs \u00b5sec \u03bcsec ", true,
     UNIT_TIME, 1e3},
    {" ms msec msecs millisecond milliseconds ", true, UNIT_TIME, 1e6},
    {" s sec secs second seconds ", true, UNIT_TIME, 1e9},
    {" min mins minute minutes ", true, UNIT_TIME, 60e9},
    {" h hr hrs hour hours ", true, UNIT_TIME, 3600e9},
    {" d day days ", true, UNIT_TIME, 86400e9},
    {" b byte bytes ", true, UNIT_SIZE, 1},
    {" k ki kib kbyte kbytes ", true, UNIT_SIZE, KIB},
    {" M ", false, UNIT_SIZE, MIB},
    {" mi mib mbyte mbytes ", true, UNIT_SIZE, MIB},
    {" g gi gib gbyte gbytes ", true, UNIT_SIZE, GIB},
    {" t ti tib tbyte tbytes ", true, UNIT_SIZE, TIB},
    {" kB ", false, UNIT_SIZE, 1e3},
    {" MB ", false, UNIT_SIZE, 1e6},
    {" GB ", false, UNIT_SIZE, 1e9},
    {" TB ", false, UNIT_SIZE, 1e12},
};

/* Spellings, in any case, that tools and people use in several senses. */
static const struct {
    const char *spellings;
    const char *readings;
} ambiguities[] = {
    {" kb kilobyte kilobytes ", "KiB (1024 bytes) or kB (1000), or kbit/s for a rate"},
    {" mb megabyte megabytes ", "MiB (1024^2 bytes) or MB (1000^2), or Mbit/s for a rate"},
    {" gb gigabyte gigabytes ", "GiB (1024^3 bytes) or GB (1000^3), or Gbit/s for a rate"},
    {" tb terabyte terabytes ", "TiB (1024^4 bytes) or TB (1000^4), or Tbit/s for a rate"},
    {" m ", "ms, min or MiB, or Mbit/s for a rate"},
    {" k/s ", "kbit/s, kB/s (1000 bytes) or KiB/s (1024)"},
    {" m/s ", "Mbit/s, MB/s (1000^2 bytes) or MiB/s (1024^2)"},
    {" g/s ", "Gbit/s, GB/s (1000^3 bytes) or GiB/s (1024^3)"},
};

const char *units_noun(Unit unit)
{
    static const char *const nouns[] = {"a number", "a size", "a time", "a rate"};
    return nouns[unit];
}

const char *units_skip_spaces(const char *text)
{
    for (;;) {
        if (g_ascii_isspace(*text))
            text++;
        else if (strncmp(text, "\u00a0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\u2009", 3) == 0 || strncmp(text, "\u202f", 3) == 0)
            text += 3;
        else
            return text;
    }
}

static const char *skip_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* Decimal only: strtod alone would also take "nan", "inf" and hexadecimal. */
static const char *number_end(const char *text)
{
    const char *start = text + (*text == '+' || *text == '-');
    if (!g_ascii_isdigit(start[*start == '.']))
        return text;
    const char *end = skip_digits(start);
    if (*end == '.' && g_ascii_isdigit(end[1]))
        end = skip_digits(end + 1);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (g_ascii_isdigit(*exponent))
            end = skip_digits(exponent);
    }
    return end;
}

static const char *skip_letters(const char *text)
{
    while (g_ascii_isalpha(*text))
        text++;
    return text;
}

/* The unit that `*text` starts with, which may be empty, with any "per second" written as "/s".
 * Moves `*text` past it. The caller frees the result. */
static char *take_spelling(const char **text)
{
    const char *start = *text;
    const char *end = start;
    if (g_str_has_prefix(end, "\u00b5") || g_str_has_prefix(end, "\u03bc"))
        end += strlen("\u00b5");
    else if (g_str_has_prefix(end, "10^"))
        end = skip_digits(end + strlen("10^"));
    *text = end = skip_letters(end);
    GString *spelling = g_string_new_len(start, end - start);
    if (end > start && *end == '/') {
        const char *after = skip_letters(end + 1);
        g_autofree char *divisor = g_ascii_strdown(end + 1, after - (end + 1));
        if (g_strv_contains((const char *const[]){"s", "sec", "second", NULL}, divisor)) {
            g_string_append(spelling, "/s");
            *text = after;
        }
    }
    return g_string_free(spelling, FALSE);
}

static const Suffix *find_suffix(const char *spelling)
{
    g_autofree char *exact = g_strconcat(" ", spelling, " ", NULL);
    g_autofree char *lower = g_ascii_strdown(exact, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (strstr(suffixes[i].spellings, suffixes[i].any_case ? lower : exact))
            return &suffixes[i];
    }
    return NULL;
}

static bool fail_suffix(const char *spelling, GError **error)
{
    g_autofree char *quoted = input_quote(spelling);
    g_autofree char *exact = g_strconcat(" ", spelling, " ", NULL);
    g_autofree char *lower = g_ascii_strdown(exact, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(ambiguities); i++) {
        if (strstr(ambiguities[i].spellings, lower))
            return input_fail(error, "the unit %s is ambiguous; write %s", quoted,
                              ambiguities[i].readings);
    }
    return input_fail(error,
                      "unknown unit %s; a time takes ns, us, ms, s, min, h or d, a size KiB, MiB, "
                      "kB or MB, and a rate kbit/s, Mbit/s or Gbit/s",
                      quoted);
}

static bool scan_suffix(const char **text, Quantity *quantity, GError **error)
{
    const char *start = units_skip_spaces(*text);
    if (*start == '%') {
        quantity->value /= 100;
        *text = start + 1;
        return true;
    }
    const char *end = start;
    g_autofree char *spelling = take_spelling(&end);
    if (end == start)
        return true;
    const Suffix *suffix = find_suffix(spelling);
    if (!suffix)
        return fail_suffix(spelling, error);
    *quantity = (Quantity){quantity->value * suffix->factor, suffix->unit};
    *text = end;
    return true;
}

bool units_scan(const char **text, Quantity *quantity, GError **error)
{
    const char *start = units_skip_spaces(*text);
    const char *end = number_end(start);
    if (end == start)
        return input_fail(error, "expected a number");
    g_autofree char *digits = g_strndup(start, end - start);
    *quantity = (Quantity){g_ascii_strtod(digits, NULL), UNIT_NONE};
    if (!scan_suffix(&end, quantity, error))
        return false;
    if (!isfinite(quantity->value))
        return input_fail(error, "the number is too large");
    *text = end;
    return true;
}

static bool check_nothing_follows(const char *rest, GError **error)
{
    rest = units_skip_spaces(rest);
    if (*rest == ',' && g_ascii_isdigit(rest[1]))
        return input_fail(error, "a comma in a number is ambiguous; write a decimal point, and "
                                 "nothing between thousands");
    if (*rest) {
        g_autofree char *quoted = input_quote(rest);
        return input_fail(error, "unexpected %s after the number", quoted);
    }
    return true;
}

static bool blame_text(const char *text, GError **error)
{
    g_autofree char *quoted = input_quote(text);
    g_prefix_error(error, "%s: ", quoted);
    return false;
}

bool units_parse(const char *text, Quantity *quantity, GError **error)
{
    const char *rest = text;
    return (units_scan(&rest, quantity, error) && check_nothing_follows(rest, error)) ||
           blame_text(text, error);
}

static bool fail_unit(Quantity quantity, Unit unit, GError **error)
{
    g_autofree char *text = units_describe(quantity);
    if (quantity.unit == UNIT_NONE && unit == UNIT_TIME)
        return input_fail(error, "a time needs a unit (ns, us, ms or s), as in \"%sms\"", text);
    if (quantity.unit == UNIT_NONE)
        return input_fail(error, "a rate needs a unit, as in \"100Mbit/s\"");
    const char *hint = "";
    if (unit == UNIT_RATE && quantity.unit == UNIT_SIZE)
        hint = "; write a rate as in \"100Mbit/s\" for bits or \"100MB/s\" for bytes";
    else if (unit == UNIT_SIZE && quantity.unit == UNIT_RATE)
        hint = "; write a size in bytes, as in \"4KiB\"";
    return input_fail(error, "expected %s, but %s is %s%s", units_noun(unit), text,
                      units_noun(quantity.unit), hint);
}

bool units_to_integer(Quantity quantity, Unit unit, int64_t *value, GError **error)
{
    bool is_plain = quantity.unit == UNIT_NONE;
    if (quantity.unit != unit && !(is_plain && (unit == UNIT_SIZE || quantity.value == 0)))
        return fail_unit(quantity, unit, error);
    if (!(fabs(quantity.value) <= LARGEST_INTEGER))
        return input_fail(error, "the number is too large");
    double whole = round(quantity.value);
    /* Allow for floating-point error: 1.1kB is not exactly 1100 as a double. */
    bool is_whole = fabs(quantity.value - whole) <= fmin(fabs(whole) * 1e-14, 1e-3);
    if (!is_whole && (unit == UNIT_NONE || unit == UNIT_SIZE)) {
        g_autofree char *text = units_describe((Quantity){quantity.value, UNIT_NONE});
        return input_fail(error, "expected a whole number%s, not %s",
                          unit == UNIT_SIZE ? " of bytes" : "", text);
    }
    *value = (int64_t)whole;
    return true;
}

bool units_parse_as(const char *text, Unit unit, int64_t *value, GError **error)
{
    Quantity quantity = {0};
    if (!units_parse(text, &quantity, error))
        return false;
    if (quantity.value < 0) {
        input_fail(error, "%s cannot be negative", units_noun(unit));
        return blame_text(text, error);
    }
    /* Tools print sizes to a few digits, so "1.2 MBytes" stands for the nearest byte. */
    if (quantity.unit == UNIT_SIZE && quantity.value >= 1000)
        quantity.value = round(quantity.value);
    return units_to_integer(quantity, unit, value, error) || blame_text(text, error);
}

bool units_parse_time(const char *text, SimTime *time, GError **error)
{
    return units_parse_as(text, UNIT_TIME, time, error);
}

char *units_format(int64_t value, Unit unit)
{
    static const struct {
        int64_t step;
        const char *names[6];
    } scales[] = {
        [UNIT_NONE] = {1, {""}},
        [UNIT_SIZE] = {1024, {"", "KiB", "MiB", "GiB", "TiB"}},
        [UNIT_TIME] = {1000, {"ns", "us", "ms", "s"}},
        [UNIT_RATE] = {1000, {"bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"}},
    };
    if (value == 0 && unit == UNIT_TIME)
        return g_strdup("0s");
    const char *const *name = scales[unit].names;
    for (; name[1] && value != 0 && value % scales[unit].step == 0; name++)
        value /= scales[unit].step;
    return g_strdup_printf("%" PRId64 "%s", value, *name);
}

char *units_describe(Quantity quantity)
{
    static const char *const base_units[] = {"", "B", "ns", "bit/s"};
    if (fabs(quantity.value) <= LARGEST_INTEGER && quantity.value == round(quantity.value))
        return units_format((int64_t)quantity.value, quantity.unit);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", quantity.value);
    return g_strconcat(digits, base_units[quantity.unit], NULL);
}
