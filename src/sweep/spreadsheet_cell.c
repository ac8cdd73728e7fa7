#include "sweep/spreadsheet_cell.h"

#include <math.h>
#include <string.h>

#include "base/text/input_error.h"

static const char *const digits = "0123456789";

bool cell_is_sweep_id(const char *cell)
{
    return *cell == 's' && strspn(cell + 1, "0123456789abcdef") == 16 && !cell[17];
}

/* The length of a thousands separator that cannot be a decimal sign, or of `mark`; else 0. */
static size_t group_mark(const char *at, char mark)
{
    static const char *const marks[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_has_prefix(at, marks[i]))
            return strlen(marks[i]);
    }
    return *at == mark;
}

double cell_read_number(const char *at, char decimal)
{
    char plain[64];
    size_t length = 0;
    if (strlen(at) >= sizeof plain)
        return NAN;
    if (*at == '-')
        plain[length++] = *at++;
    size_t whole = strspn(at, digits);
    bool may_group = whole <= 3 && *at != '0';
    if (whole == 0)
        return NAN;
    for (size_t mark = 0; whole > 0; at += whole > 0 ? mark : 0) {
        memcpy(plain + length, at, whole);
        length += whole;
        at += whole;
        mark = may_group ? group_mark(at, decimal == '.' ? ',' : '.') : 0;
        whole = mark > 0 && strspn(at + mark, digits) == 3 ? 3 : 0;
    }
    if (*at == '.' && decimal != '.')
        return NAN;
    g_strlcpy(plain + length, at, sizeof plain - length);
    if (*at == decimal)
        plain[length] = '.';
    char *tail = plain + strspn(plain, "-+.0123456789eE");
    bool is_percent = g_str_equal(tail + (*tail ? group_mark(tail, ' ') : 0), "%");
    if (is_percent)
        *tail = '\0';
    return sweep_cell_number(plain) / (is_percent ? 100 : 1);
}

const char *cell_respell(const char *cell)
{
    static const char *const words[][2] = {
        {"TRUE", "true"},   {"True", "true"},    {"WAHR", "true"}, {"FALSE", "false"},
        {"False", "false"}, {"FALSCH", "false"}, {"NA", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_str_equal(cell, words[i][0]))
            return words[i][1];
    }
    return cell;
}

bool column_holds_names(const char *column)
{
    return g_str_equal(column, "variant");
}

static bool is_spelled_by_sweep(const char *cell)
{
    if (!*cell || sweep_cell_is_decimal(cell) ||
        (strchr(cell, 'e') && !isnan(sweep_cell_number(cell))))
        return true;
    return *cell != ' ' && cell_respell(cell) == cell && isnan(cell_read_number(cell, '.')) &&
           isnan(cell_read_number(cell, ','));
}

bool row_is_as_written(const SweepRow *row)
{
    for (int i = 0; i <= row->summary_end; i++) {
        const char *cell = row->cells[i];
        bool is_setting = i < row->varied_count;
        bool is_users_text = column_holds_names(row->columns[i]) ||
                             (is_setting && (*cell == ' ' || g_str_equal(cell, "NA")));
        /* A column of notes at the left looks like a setting, but for its gaps. */
        if (!*row->columns[i] || (is_setting && !*cell) ||
            (!is_users_text && !is_spelled_by_sweep(cell)))
            return false;
    }
    return cell_is_sweep_id(row->sweep);
}

typedef struct ColumnSizes {
    double largest_fraction;
    double largest_whole; /* of those that may have had three decimals */
} ColumnSizes;

void lost_points_add(LostPoints *check, const SweepRow *row)
{
    if (!check->sizes)
        check->sizes = g_new0(ColumnSizes, row->summary_end);
    for (int i = 0; i < row->summary_end && !check->has_three_decimals; i++) {
        ColumnSizes *sizes = &check->sizes[i];
        const char *point = strchr(row->cells[i], '.');
        double number = sweep_cell_number(row->cells[i]);
        if (isnan(number) || column_holds_names(row->columns[i]))
            continue;
        if (number != floor(number))
            sizes->largest_fraction = MAX(sizes->largest_fraction, number);
        else if (number < 1e6 && fmod(number, 10) != 0)
            sizes->largest_whole = MAX(sizes->largest_whole, number);
        check->has_three_decimals = point && number < 1000 && strlen(point) == 4;
    }
}

char *lost_points_remark(const LostPoints *check, const char *const *columns)
{
    for (int i = 0; check->sizes && !check->has_three_decimals && columns[i + 4]; i++) {
        ColumnSizes sizes = check->sizes[i];
        /* Above this bound, a thousandth of the number is nearer to the column's others. */
        double bound = sizes.largest_fraction > 0 ? sizes.largest_fraction * sqrt(1000) : INFINITY;
        if (sizes.largest_whole <= (g_str_has_suffix(columns[i], ".loss") ? 1 : bound))
            continue;
        g_autofree char *column = input_quote(columns[i]);
        return g_strdup_printf("%.0f in the column %s may have been %.3f: a spreadsheet that "
                               "expects decimal commas drops such a point",
                               sizes.largest_whole, column, sizes.largest_whole / 1000);
    }
    return NULL;
}
