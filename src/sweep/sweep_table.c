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

double sweep_cell_number(const char *cell)
{
    const char *digits = cell + (*cell == '-');
    if (!g_ascii_isdigit(*digits) || (digits[0] == '0' && g_ascii_isalnum(digits[1])))
        return NAN;
    char *end = NULL;
    double number = g_ascii_strtod(cell, &end);
    return *end || !isfinite(number) ? NAN : number;
}

struct RowParser {
    TableFormat format;
    char **columns; /* in JSON Lines, NULL before the first row */
    GPtrArray *cells;
    GStringChunk *texts;
    GString *scratch;
    SweepRow row;
};

static void take_cell(RowParser *parser)
{
    g_ptr_array_add(parser->cells, g_string_chunk_insert(parser->texts, parser->scratch->str));
    g_string_truncate(parser->scratch, 0);
}

static void split_csv(RowParser *parser, const char *line)
{
    bool in_quotes = false;
    for (const char *at = line; *at && *at != '\n'; at++) {
        if (*at == '"' && !(in_quotes && at[1] == '"'))
            in_quotes = !in_quotes;
        else if (*at == ',' && !in_quotes)
            take_cell(parser);
        else
            g_string_append_c(parser->scratch, *at == '"' ? *at++ : *at);
    }
    take_cell(parser);
}

/* Takes `columns`. */
static bool set_columns(RowParser *parser, char **columns, GError **error)
{
    static const char *const last[] = {"error", "run", "runs", "sweep", NULL};
    parser->columns = columns;
    SweepRow *row = &parser->row;
    row->columns = (const char *const *)columns;
    row->summary_end = (int)g_strv_length(columns) - 4;
    while (row->varied_count < row->summary_end && !g_str_equal(columns[row->varied_count], "seed"))
        row->varied_count++;
    if (row->varied_count < row->summary_end && g_strv_equal(row->columns + row->summary_end, last))
        return true;
    return input_fail(error, "not the result of a sweep, which has the column seed and ends with "
                             "error, run, runs and sweep");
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
        take_cell(parser);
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
        split_csv(parser, header);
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

const SweepRow *row_parser_parse(RowParser *parser, const char *line, GError **error)
{
    g_ptr_array_set_size(parser->cells, 0);
    g_string_chunk_clear(parser->texts);
    if (parser->format == TABLE_CSV)
        split_csv(parser, line);
    else if (!split_json(parser, line, error))
        return NULL;
    SweepRow *row = &parser->row;
    if ((int)parser->cells->len != row->summary_end + 4) {
        input_fail(error, "the row has %u cells, and the header %d", parser->cells->len,
                   row->summary_end + 4);
        return NULL;
    }
    row->cells = (const char *const *)parser->cells->pdata;
    return read_last_cells(row, error) ? row : NULL;
}
