#include "sweep/spreadsheet.h"

#include <math.h>
#include <string.h>

#include "base/text/input_error.h"
#include "sweep/spreadsheet_cell.h"

enum {
    MOST_TITLE_LINES = 100
};

typedef struct Record {
    int64_t line;
    double run;
    guint first_cell;
} Record;

typedef struct Sheet {
    const char *name;
    const char *at;
    int64_t line; /* of `at` */
    char separator;
    GStringChunk *texts;
    GPtrArray *split;   /* the cells of the record just read */
    GPtrArray *columns; /* the sweep's own, then NULL */
    GArray *places;     /* of guint: where each of those is in a record */
    GArray *records;
    GPtrArray *cells; /* of all records, in the sweep's own columns */
    char decimal;     /* '.' or ',', or 0 while no cell shows which */
    const char *decimal_example;
    GString *remark;
} Sheet;

static void read_record(Sheet *sheet)
{
    const char *start = sheet->at;
    g_ptr_array_set_size(sheet->split, 0);
    sheet->at = csv_split(start, sheet->separator, sheet->split, sheet->texts);
    for (; start < sheet->at; start++)
        sheet->line += *start == '\n' || (*start == '\r' && start[1] != '\n');
    for (guint i = 0; i < sheet->split->len; i++)
        g_strstrip(sheet->split->pdata[i]);
}

static bool find_cell(const Sheet *sheet, const char *text, guint *place)
{
    return g_ptr_array_find_with_equal_func(sheet->split, text, g_str_equal, place);
}

/* The header is the first line that names the sweep's columns, and it shows the separator. */
static int64_t find_header(Sheet *sheet)
{
    for (int64_t line = 1; *sheet->at && line <= MOST_TITLE_LINES; line++) {
        const char *start = sheet->at;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            sheet->at = start;
            sheet->line = line;
            sheet->separator = *separator;
            read_record(sheet);
            if (find_cell(sheet, "seed", NULL) && find_cell(sheet, "error", NULL) &&
                find_cell(sheet, "run", NULL) && find_cell(sheet, "runs", NULL) &&
                find_cell(sheet, "sweep", NULL))
                return line;
        }
        sheet->at = start + strcspn(start, "\r\n");
        sheet->at += g_str_has_prefix(sheet->at, "\r\n") ? 2 : *sheet->at != '\0';
    }
    return 0;
}

static void remark_on_column(Sheet *sheet, const char *name)
{
    g_autofree char *quoted = input_quote(name);
    g_string_append_printf(sheet->remark, "; the column %s is left out", quoted);
}

/* Keeps the named columns before "error", and then the last four. */
static void choose_columns(Sheet *sheet)
{
    guint end = 0;
    find_cell(sheet, "error", &end);
    for (guint i = 0; i < sheet->split->len; i++) {
        char *name = sheet->split->pdata[i];
        if (*name && (i < end || g_strv_contains(table_last_columns, name))) {
            g_ptr_array_add(sheet->columns, name);
            g_array_append_val(sheet->places, i);
        } else if (*name) {
            remark_on_column(sheet, name);
        }
    }
    g_ptr_array_add(sheet->columns, NULL);
}

G_GNUC_PRINTF(4, 5)
static bool fail_at(const Sheet *sheet, int64_t line, GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    return input_fail(error, "%s:%" G_GINT64_FORMAT ": %s", sheet->name, line, message);
}

/* A cell that is a number with only one of the decimal signs settles it for the file. */
static bool learn_decimal_sign(Sheet *sheet, const char *cell, int64_t line, GError **error)
{
    bool with_point = !isnan(cell_read_number(cell, '.'));
    if (with_point == !isnan(cell_read_number(cell, ',')) ||
        sheet->decimal == (with_point ? '.' : ','))
        return true;
    if (sheet->decimal)
        return fail_at(sheet, line, error,
                       "\"%s\" and an earlier \"%s\" do not have the same decimal sign; open the "
                       "sweep's own file again, with a point as the decimal sign",
                       cell, sheet->decimal_example);
    sheet->decimal = with_point ? '.' : ',';
    sheet->decimal_example = cell;
    return true;
}

static const char *cell_at(const Sheet *sheet, guint record, guint column)
{
    return sheet->cells->pdata[g_array_index(sheet->records, Record, record).first_cell + column];
}

static double number_at(const Sheet *sheet, guint record, guint column)
{
    const char *cell = cell_at(sheet, record, column);
    return column_holds_names(sheet->columns->pdata[column])
               ? NAN
               : cell_read_number(cell, sheet->decimal ? sheet->decimal : '.');
}

static bool lacks_runs(const Sheet *sheet)
{
    return sheet->records->len == 0 ||
           sheet->records->len < number_at(sheet, 0, sheet->places->len - 2);
}

/* A line without a sweep id holds no run. Were it a damaged row, merge would miss that run. */
static bool read_rows(Sheet *sheet, GError **error)
{
    guint width = sheet->split->len;
    guint id_place = g_array_index(sheet->places, guint, sheet->places->len - 1);
    while (*sheet->at) {
        Record record = {.line = sheet->line, .first_cell = sheet->cells->len};
        read_record(sheet);
        char **cells = (char **)sheet->split->pdata;
        guint count = sheet->split->len;
        if (count <= id_place || !cell_is_sweep_id(cells[id_place])) {
            for (guint i = 0; i < count; i++) {
                if (cell_is_sweep_id(cells[i]))
                    return fail_at(sheet, record.line, error,
                                   "the row has %u cells, and the header %u", count, width);
            }
            if (sheet->line == record.line && lacks_runs(sheet))
                return fail_at(sheet, record.line, error, TABLE_CUT_OFF);
            continue;
        }
        for (guint i = 0; i < sheet->places->len; i++) {
            const char *cell = cells[g_array_index(sheet->places, guint, i)];
            bool is_name = column_holds_names(sheet->columns->pdata[i]);
            g_ptr_array_add(sheet->cells, (char *)(is_name ? cell : cell_respell(cell)));
            if (!is_name && !learn_decimal_sign(sheet, cell, record.line, error))
                return false;
        }
        g_array_append_val(sheet->records, record);
    }
    return true;
}

/* Settings and seeds form a grid. A column with gaps holds notes if the others fill that grid. */
static void drop_leading_notes(Sheet *sheet)
{
    double size = 1;
    char **with_gaps = NULL;
    bool is_setting = true;
    for (guint column = 0; is_setting; column++) {
        g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < sheet->records->len; i++)
            g_hash_table_add(values, (char *)cell_at(sheet, i, column));
        is_setting = !g_str_equal(sheet->columns->pdata[column], "seed");
        if (is_setting && !with_gaps && g_hash_table_contains(values, "") &&
            g_hash_table_size(values) > 1)
            with_gaps = (char **)&sheet->columns->pdata[column];
        else
            size *= g_hash_table_size(values) - (!is_setting && g_hash_table_contains(values, ""));
    }
    if (with_gaps && size == number_at(sheet, 0, sheet->places->len - 2)) {
        remark_on_column(sheet, *with_gaps);
        *with_gaps = "";
    }
}

static bool append_row(const Sheet *sheet, guint record, GString *text, GError **error)
{
    RowWriter row = {.text = text, .format = TABLE_CSV};
    for (guint i = 0; i < sheet->places->len; i++) {
        const char *column = sheet->columns->pdata[i];
        const char *cell = cell_at(sheet, record, i);
        if (!*column)
            continue;
        double number = number_at(sheet, record, i);
        if (isnan(number)) {
            row_put_text(&row, column, cell);
            continue;
        }
        /* Between commas, a point is the decimal sign unless a cell shows otherwise. */
        if (!sheet->decimal && number != cell_read_number(cell, ',') &&
            (sheet->separator != ',' || strchr(cell, ',')))
            return fail_at(sheet, g_array_index(sheet->records, Record, record).line, error,
                           "\"%s\" may be %.15g or %.15g, and no other cell shows the decimal "
                           "sign; save the file without thousands separators, with commas between "
                           "the cells and a decimal point",
                           cell, number, cell_read_number(cell, ','));
        row_put_number(&row, column, number);
    }
    row_end(&row);
    return true;
}

static int compare_runs(const void *left, const void *right)
{
    double first = ((const Record *)left)->run;
    double second = ((const Record *)right)->run;
    return (first > second) - (first < second);
}

static bool write_rows(Sheet *sheet, RestoredCsv *restored, GError **error)
{
    for (guint i = 0; i < sheet->records->len; i++)
        g_array_index(sheet->records, Record, i).run =
            fmax(number_at(sheet, i, sheet->places->len - 3), -1);
    g_array_sort(sheet->records, compare_runs);
    if (sheet->records->len > 0)
        drop_leading_notes(sheet);
    RowWriter header = {.text = restored->text, .format = TABLE_CSV};
    for (char **column = (char **)sheet->columns->pdata; *column; column++) {
        if (**column)
            row_put_text(&header, *column, *column);
    }
    row_end(&header);
    for (guint i = 0; i < sheet->records->len; i++) {
        g_array_append_val(restored->lines, g_array_index(sheet->records, Record, i).line);
        if (!append_row(sheet, i, restored->text, error))
            return false;
    }
    return true;
}

bool spreadsheet_restore(const char *text, const char *name, RestoredCsv *restored, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) split = g_ptr_array_new();
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_autoptr(GString) remark = g_string_new(NULL);
    Sheet sheet = {.name = name,
                   .at = text,
                   .texts = texts,
                   .split = split,
                   .columns = columns,
                   .places = places,
                   .records = records,
                   .cells = cells,
                   .remark = remark};
    int64_t header_line = find_header(&sheet);
    if (header_line == 0)
        return true;
    choose_columns(&sheet);
    if (!table_check_columns((const char *const *)columns->pdata, error)) {
        g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", name, header_line);
        return false;
    }
    restored->text = g_string_new(NULL);
    restored->lines = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_val(restored->lines, header_line);
    if (!read_rows(&sheet, error) || !write_rows(&sheet, restored, error))
        return false;
    if (sheet.separator == ';' && sheet.decimal == '.')
        g_string_append(remark, "; it has semicolons but decimal points, so check that 1.234 was "
                                "not opened as 1234");
    if (!g_str_equal(text, restored->text->str))
        restored->remark =
            g_strdup_printf("%s was saved by another program, which may have rounded its numbers%s",
                            name, remark->str);
    return true;
}
