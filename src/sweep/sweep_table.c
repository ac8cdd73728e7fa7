#include "sweep/sweep_table.h"

#include <math.h>
#include <string.h>

#include "base/text/input_error.h"
#include "base/text/json_text.h"
#include "scenario/document/node.h"

TableFormat table_format_of_name(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    bool is_json =
        dot && (!g_ascii_strcasecmp(dot, ".jsonl") || !g_ascii_strcasecmp(dot, ".ndjson"));
    return is_json ? TABLE_JSONL : TABLE_CSV;
}

static bool looks_like_a_formula(const char *cell)
{
    char first = cell[strspn(cell, " ")];
    return first && strchr("=+-@", first);
}

const char *table_text_without_guard(const char *cell)
{
    return cell + (*cell == '\'' && looks_like_a_formula(cell + 1));
}

static void append_csv_text(GString *text, const char *cell)
{
    bool quoted = strpbrk(cell, ",\";") != NULL;
    if (quoted)
        g_string_append_c(text, '"');
    if (looks_like_a_formula(cell))
        g_string_append_c(text, '\'');
    for (const char *at = cell; *at; at++) {
        if (*at == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *at);
    }
    if (quoted)
        g_string_append_c(text, '"');
}

static bool is_plain_text(const cJSON *value)
{
    if (!cJSON_IsString(value))
        return false;
    for (const char *at = value->valuestring; *at; at++) {
        if (g_ascii_iscntrl(*at))
            return false;
    }
    return g_utf8_validate(value->valuestring, -1, NULL);
}

static void append_csv_cell(GString *text, const cJSON *value)
{
    if (cJSON_IsNumber(value) || cJSON_IsBool(value) || cJSON_IsRaw(value)) {
        json_append(text, value, JSON_ONE_LINE);
    } else if (is_plain_text(value)) {
        append_csv_text(text, value->valuestring);
    } else if (!cJSON_IsNull(value)) {
        g_autoptr(GString) json = g_string_new(NULL);
        json_append(json, value, JSON_ONE_LINE);
        append_csv_text(text, json->str);
    }
}

void row_put(RowWriter *row, const char *column, const cJSON *value)
{
    static const cJSON null = {.type = cJSON_NULL};
    if (row->cells++ > 0)
        g_string_append_c(row->text, ',');
    if (row->format == TABLE_CSV) {
        append_csv_cell(row->text, value ? value : &null);
        return;
    }
    if (row->cells == 1)
        g_string_append_c(row->text, '{');
    json_append_string(row->text, column);
    g_string_append_c(row->text, ':');
    json_append(row->text, value ? value : &null, JSON_ONE_LINE);
}

void row_put_text(RowWriter *row, const char *column, const char *text)
{
    row_put(row, column, text ? &(cJSON){.type = cJSON_String, .valuestring = (char *)text} : NULL);
}

void row_put_number(RowWriter *row, const char *column, double number)
{
    row_put(row, column,
            isfinite(number) ? &(cJSON){.type = cJSON_Number, .valuedouble = number} : NULL);
}

void row_end(RowWriter *row)
{
    g_string_append(row->text, row->format == TABLE_CSV ? "\n" : "}\n");
    row->cells = 0;
}

char *table_header(TableFormat format, const char *const *columns)
{
    RowWriter row = {.text = g_string_new(NULL), .format = format};
    if (format == TABLE_CSV) {
        for (const char *const *column = columns; *column; column++)
            row_put_text(&row, *column, *column);
        row_end(&row);
    }
    return g_string_free(row.text, FALSE);
}

bool sweep_cell_is_decimal(const char *cell)
{
    const char *start = cell + (*cell == '-');
    const char *at = start;
    while (g_ascii_isdigit(*at))
        at++;
    if (at == start || at > start + 20 || (*start == '0' && at > start + 1))
        return false;
    if (*at != '.')
        return !*at;
    for (at++; g_ascii_isdigit(*at);)
        at++;
    return !*at && at[-1] > '0';
}

double sweep_cell_number(const char *cell)
{
    const char *digits = cell + (*cell == '-');
    if (!g_ascii_isdigit(*digits) || (digits[0] == '0' && g_ascii_isalnum(digits[1])))
        return NAN;
    char *end = NULL;
    double number = g_ascii_strtod(cell, &end);
    return *end || !isfinite(number) ? NAN : number;
}

typedef enum {
    CELL_EMPTY,
    CELL_NUMBER,
    CELL_WORD,
    CELL_OTHER
} CellKind;

struct RowParser {
    TableFormat format;
    char **columns;  /* in JSON Lines, NULL before the first row */
    CellKind *kinds; /* what each column has held so far */
    GPtrArray *cells;
    GStringChunk *texts;
    GString *scratch;
    SweepRow row;
};

const char *csv_split(const char *at, char separator, GPtrArray *cells, GStringChunk *texts)
{
    const char ends[] = {separator, '\r', '\n', '\0'};
    do {
        const char *start = *at == ' ' ? at + strspn(at, " ") : at;
        bool quoted = *start == '"';
        if (quoted) {
            for (at = ++start; *at && (*at != '"' || at[1] == '"');)
                at += *at == '"' ? 2 : 1;
        } else {
            for (start = at; *at && *at != separator && *at != '\r' && *at != '\n';)
                at++;
        }
        char *cell = g_string_chunk_insert_len(texts, start, at - start);
        g_ptr_array_add(cells, cell);
        for (const char *from = cell; quoted && (*cell = *from); cell++)
            from += *from == '"' ? 2 : 1;
        at += quoted ? strcspn(at, ends) : 0;
    } while (*at == separator && *at++);
    return at + (g_str_has_prefix(at, "\r\n") ? 2 : *at != '\0');
}

const char *const table_last_columns[] = {"error", "run", "runs", "sweep", NULL};

static int count_before(const char *const *columns, const char *name)
{
    int count = 0;
    while (columns[count] && !g_str_equal(columns[count], name))
        count++;
    return count;
}

bool table_check_columns(const char *const *columns, GError **error)
{
    int end = (int)g_strv_length((char **)columns) - 4;
    int seed = count_before(columns, "seed");
    int format = count_before(columns, "format");
    if (seed >= end || !g_strv_equal(columns + end, table_last_columns))
        return input_fail(error, "not the result of a sweep, which has the column seed and ends "
                                 "with error, run, runs and sweep, in that order");
    return format == seed + 1 || !columns[format] ||
           input_fail(error, "format must follow seed, as only the columns' order tells settings "
                             "from results");
}

/* Takes `columns`. */
static bool set_columns(RowParser *parser, char **columns, GError **error)
{
    SweepRow *row = &parser->row;
    parser->columns = columns;
    row->columns = (const char *const *)columns;
    row->summary_end = (int)g_strv_length(columns) - 4;
    row->varied_count = count_before(row->columns, "seed");
    parser->kinds = g_new0(CellKind, g_strv_length(columns));
    return table_check_columns(row->columns, error);
}

static bool split_json(RowParser *parser, const char *line, GError **error)
{
    g_autoptr(cJSON) object = cJSON_ParseWithOpts(line, NULL, true);
    if (!object || !cJSON_IsObject(object))
        return input_fail(error, "expected a JSON object");
    g_autofree const char **keys = node_keys(object);
    if (!parser->columns && !set_columns(parser, g_strdupv((char **)keys), error))
        return false;
    if (!g_strv_equal(keys, parser->row.columns))
        return input_fail(error, "the keys differ from those of the first row");
    for (const cJSON *value = object->child; value; value = value->next) {
        if (is_plain_text(value))
            g_string_assign(parser->scratch, value->valuestring);
        else if (!cJSON_IsNull(value))
            json_append(parser->scratch, value, JSON_ONE_LINE);
        g_ptr_array_add(parser->cells, g_string_chunk_insert(parser->texts, parser->scratch->str));
        g_string_truncate(parser->scratch, 0);
    }
    return true;
}

RowParser *row_parser_new(const char *header, GError **error)
{
    g_autoptr(RowParser) parser = g_new0(RowParser, 1);
    parser->format = header ? TABLE_CSV : TABLE_JSONL;
    parser->cells = g_ptr_array_new();
    parser->texts = g_string_chunk_new(4096);
    parser->scratch = g_string_new(NULL);
    if (header) {
        csv_split(header, ',', parser->cells, parser->texts);
        g_ptr_array_add(parser->cells, NULL);
        if (!set_columns(parser, g_strdupv((char **)parser->cells->pdata), error))
            return NULL;
    }
    return g_steal_pointer(&parser);
}

void row_parser_free(RowParser *parser)
{
    if (!parser)
        return;
    g_strfreev(parser->columns);
    g_free(parser->kinds);
    g_ptr_array_unref(parser->cells);
    g_string_chunk_free(parser->texts);
    g_string_free(parser->scratch, TRUE);
    g_free(parser);
}

static bool read_last_cells(SweepRow *row, GError **error)
{
    const char *const *last = row->cells + row->summary_end;
    gint64 run = 0;
    gint64 runs = 0;
    if (!g_ascii_string_to_signed(last[2], 10, 1, G_MAXINT64, &runs, NULL) ||
        !g_ascii_string_to_signed(last[1], 10, 0, runs - 1, &run, NULL))
        return input_fail(error, "run and runs must be whole numbers, with run the smaller");
    row->error = *last[0] ? last[0] : NULL;
    row->run = run;
    row->runs = runs;
    row->sweep = last[3];
    return true;
}

/* "May-25" and "Mai 25" are not words: a spreadsheet took 5.25 for a date. */
static CellKind cell_kind(const char *cell)
{
    if (!*cell)
        return CELL_EMPTY;
    if (sweep_cell_is_decimal(cell) || !isnan(sweep_cell_number(cell)))
        return CELL_NUMBER;
    bool is_date =
        strlen(cell) == 6 && strchr(" -", cell[3]) && strspn(cell + 4, "0123456789") == 2;
    return g_unichar_isalpha(g_utf8_get_char_validated(cell, -1)) && !is_date ? CELL_WORD
                                                                              : CELL_OTHER;
}

/* The statistics skip what is not a number, so a damaged number must not get that far. */
static bool check_results(RowParser *parser, GError **error)
{
    const SweepRow *row = &parser->row;
    for (int i = row->varied_count; i < row->summary_end; i++) {
        CellKind kind = cell_kind(row->cells[i]);
        if (parser->kinds[i] == CELL_EMPTY)
            parser->kinds[i] = kind;
        if (kind == CELL_EMPTY || (kind == parser->kinds[i] && kind != CELL_OTHER))
            continue;
        g_autofree char *cell = input_quote(row->cells[i]);
        g_autofree char *column = input_quote(row->columns[i]);
        return input_fail(error,
                          kind == CELL_NUMBER
                              ? "%s in the column %s is a number, but a cell above is not"
                              : "%s in the column %s is not a plain number; a spreadsheet may have "
                                "taken it for a date or a text",
                          cell, column);
    }
    return true;
}

const SweepRow *row_parser_parse(RowParser *parser, const char *line, GError **error)
{
    g_ptr_array_set_size(parser->cells, 0);
    g_string_chunk_clear(parser->texts);
    if (parser->format == TABLE_CSV)
        csv_split(line, ',', parser->cells, parser->texts);
    else if (!split_json(parser, line, error))
        return NULL;
    SweepRow *row = &parser->row;
    if ((int)parser->cells->len != row->summary_end + 4) {
        input_fail(error, "the row has %u cells, and the header %d", parser->cells->len,
                   row->summary_end + 4);
        return NULL;
    }
    row->cells = (const char *const *)parser->cells->pdata;
    return read_last_cells(row, error) && check_results(parser, error) ? row : NULL;
}
