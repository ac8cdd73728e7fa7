#include "base/text/human_text.h"

#include <stdbool.h>
#include <string.h>

#include "base/text/number_text.h"

enum {
    SHOWN_DIGITS = 4,
    COLUMN_GAP = 2,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

static bool reorders_text(gunichar character)
{
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *human_line(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (g_unichar_iscntrl(character) || reorders_text(character))
            character = g_unichar_isspace(character) ? ' ' : REPLACEMENT_CHARACTER;
        g_string_append_unichar(safe, character);
    }
    return g_string_free(safe, FALSE);
}

static char *with_unit(double value, int digits, const char *unit)
{
    char number[NUMBER_TEXT_SIZE];
    number_put_rounded(number, value, digits);
    GString *text = g_string_new(number);
    gssize first = number[0] == '-';
    for (gssize at = first + (gssize)strspn(number + first, "0123456789") - 3; at > first; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(g_string_append(text, unit), FALSE);
}

char *human_number(double value)
{
    return with_unit(value, SHOWN_DIGITS, "");
}

char *human_time(SimTime time)
{
    if (time == 0 || time >= TIME_S)
        return with_unit(time_to_s(time), SHOWN_DIGITS, " s");
    if (time >= TIME_MS)
        return with_unit(time_to_ms(time), SHOWN_DIGITS, " ms");
    if (time >= TIME_US)
        return with_unit((double)time / TIME_US, SHOWN_DIGITS, " us");
    return with_unit((double)time, SHOWN_DIGITS, " ns");
}

char *human_rate(double bytes_per_s)
{
    return with_unit(bytes_per_s * 8 / 1e6, SHOWN_DIGITS, " Mbit/s");
}

char *human_share(double fraction)
{
    double percent = fraction * 100;
    if (percent > 0 && percent < 0.01)
        return g_strdup("under 0.01%");
    return with_unit(percent, percent < 1 ? 2 : 3, "%");
}

char *human_count(int64_t count, const char *noun)
{
    g_autofree char *number = human_number((double)count);
    return g_strconcat(number, " ", noun, count == 1 ? "" : "s", NULL);
}

static int columns_of(const char *start, const char *end)
{
    int columns = 0;
    for (const char *next = start; next < end; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (!g_unichar_iszerowidth(character))
            columns += g_unichar_iswide(character) ? 2 : 1;
    }
    return columns;
}

static int current_column(const GString *text)
{
    const char *end = text->str + text->len;
    const char *start = end;
    while (start > text->str && start[-1] != '\n')
        start--;
    return columns_of(start, end);
}

static void pad(GString *text, int spaces)
{
    g_string_append_printf(text, "%*s", MAX(spaces, 0), "");
}

void human_wrap(GString *text, const char *words, int indent, int width)
{
    int column = current_column(text);
    for (const char *next = words; *next;) {
        int spaces = (int)strspn(next, " ");
        const char *word = next + spaces;
        next = word + strcspn(word, " \n");
        int columns = columns_of(word, next);
        if (columns > 0 && column > indent && column + spaces + columns > width) {
            g_string_append_c(text, '\n');
            column = spaces = 0;
        }
        if (columns > 0) {
            spaces += column == 0 ? indent : 0;
            pad(text, spaces);
            g_string_append_len(text, word, next - word);
            column += spaces + columns;
        }
        if (*next == '\n') {
            g_string_append_c(text, *next++);
            column = 0;
        }
    }
    g_string_append_c(text, '\n');
}

struct TextTable {
    char *alignments;
    int *widths;
    GPtrArray *rows; /* each a list of cells that ends with NULL */
};

TextTable *text_table_new(const char *alignments)
{
    TextTable *table = g_new(TextTable, 1);
    table->alignments = g_strdup(alignments);
    table->widths = g_new0(int, strlen(alignments));
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return table;
}

void text_table_free(TextTable *table)
{
    if (!table)
        return;
    g_free(table->alignments);
    g_free(table->widths);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static int cell_columns(const char *cell)
{
    return columns_of(cell, cell + strlen(cell));
}

static bool runs_on(const TextTable *table, char *const *cells, int index)
{
    return !cells[index + 1] && (table->alignments[index] == 'l' || table->alignments[index + 1]);
}

void text_table_add(TextTable *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *row = g_strdup_vprintf(format, values);
    va_end(values);

    char **cells = g_strsplit(row, "\t", (int)strlen(table->alignments));
    for (int i = 0; cells[i]; i++) {
        if (!runs_on(table, cells, i))
            table->widths[i] = MAX(table->widths[i], cell_columns(cells[i]));
    }
    g_ptr_array_add(table->rows, cells);
}

static void append_row(GString *text, const TextTable *table, char *const *cells, int indent,
                       int width)
{
    int start = indent;
    for (int i = 0; cells[i]; start += table->widths[i++] + COLUMN_GAP) {
        if (!*cells[i])
            continue;
        bool last = runs_on(table, cells, i);
        bool to_right = table->alignments[i] == 'r' && !last;
        int shift = to_right ? table->widths[i] - cell_columns(cells[i]) : 0;
        pad(text, start + shift - current_column(text));
        if (last && width > 0) {
            human_wrap(text, cells[i], start, width);
            return;
        }
        g_string_append(text, cells[i]);
    }
    g_string_append_c(text, '\n');
}

void text_table_append(GString *text, const TextTable *table, int indent, int width)
{
    for (guint i = 0; i < table->rows->len; i++)
        append_row(text, table, table->rows->pdata[i], indent, width);
}
