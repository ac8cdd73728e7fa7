#include "verify/verify.h"

#include <math.h>

#include "base/text/human_text.h"
#include "base/text/json_text.h"
#include "base/text/number_text.h"

enum {
    SHOWN_DIGITS = 5
};

Verdict verdict_of(const Reported *figure, double simulated)
{
    if (reported_in_range(figure, simulated))
        return figure->known_miss ? VERDICT_STALE_NOTE : VERDICT_OK;
    return figure->known_miss ? VERDICT_KNOWN_MISS : VERDICT_MISS;
}

const char *verdict_label(Verdict verdict)
{
    static const char *const labels[] = {
        [VERDICT_OK] = "ok",
        [VERDICT_MISS] = "MISS",
        [VERDICT_KNOWN_MISS] = "known miss",
        [VERDICT_STALE_NOTE] = "ok now",
    };
    return labels[verdict];
}

guint verdict_count(const GPtrArray *figures, const double *simulated, Verdict verdict)
{
    guint count = 0;
    for (guint i = 0; i < figures->len; i++)
        count += verdict_of(figures->pdata[i], simulated[i]) == verdict;
    return count;
}

/* NaN if either is undefined, or 0 was reported. */
static double relative_error(const Reported *figure, double simulated)
{
    return figure->value == 0 ? NAN : (simulated - figure->value) / fabs(figure->value);
}

/* cJSON casts each number to an int as well, which is undefined for NaN. */
static void add_number(cJSON *row, const char *key, double value)
{
    cJSON_AddItemToObject(row, key, isnan(value) ? cJSON_CreateNull() : cJSON_CreateNumber(value));
}

static void add_runs(cJSON *row, const Reported *figure)
{
    cJSON *runs = cJSON_AddArrayToObject(row, "runs");
    for (guint i = 0; i < figure->runs->len; i++) {
        cJSON *settings = cJSON_CreateArray();
        for (char **setting = figure->runs->pdata[i]; *setting; setting++)
            cJSON_AddItemToArray(settings, cJSON_CreateString(*setting));
        cJSON_AddItemToArray(runs, settings);
    }
}

static cJSON *figure_json(const Reported *figure, double simulated)
{
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "id", figure->id);
    cJSON_AddStringToObject(row, "scenario", scenario_file_name(figure->source));
    json_add_optional_string(row, "variant", figure->variant);
    cJSON_AddStringToObject(row, "metric", figure->metric);
    cJSON_AddNumberToObject(row, "reported", figure->value);
    add_number(row, "simulated", simulated);
    cJSON_AddStringToObject(row, "kind", reported_kind_name(figure->kind));
    cJSON_AddBoolToObject(row, "ok", reported_in_range(figure, simulated));
    add_number(row, "error", relative_error(figure, simulated));
    cJSON_AddItemToObject(row, "range",
                          cJSON_CreateDoubleArray((const double[]){figure->low, figure->high}, 2));
    json_add_optional_string(row, "unit", figure->unit);
    json_add_optional_string(row, "note", figure->note);
    json_add_optional_string(row, "known_miss", figure->known_miss);
    add_runs(row, figure);
    return row;
}

cJSON *verify_json(const GPtrArray *figures, const double *simulated)
{
    cJSON *rows = cJSON_CreateArray();
    for (guint i = 0; i < figures->len; i++)
        cJSON_AddItemToArray(rows, figure_json(figures->pdata[i], simulated[i]));
    return rows;
}

char *verify_value_text(double value)
{
    char text[NUMBER_TEXT_SIZE] = "undefined";
    if (!isnan(value))
        number_put_rounded(text, value, SHOWN_DIGITS);
    return g_strdup(text);
}

char *verify_error_text(const Reported *figure, double simulated)
{
    double percent = round(relative_error(figure, simulated) * 1000) / 10;
    if (!isfinite(percent))
        return g_strdup("-");
    if (percent == 0)
        return g_strdup("0.0%");
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, "%+.1f", percent), "%", NULL);
}

char *verify_range_text(const Reported *figure)
{
    g_autofree char *low = verify_value_text(figure->low);
    g_autofree char *high = verify_value_text(figure->high);
    return g_strconcat(low, "..", high, NULL);
}

static void add_row(TextTable *table, const Reported *figure, double simulated)
{
    g_autofree char *reported = verify_value_text(figure->value);
    g_autofree char *value = verify_value_text(simulated);
    g_autofree char *unit = human_line(figure->unit ? figure->unit : "");
    g_autofree char *error = verify_error_text(figure, simulated);
    g_autofree char *range = verify_range_text(figure);
    text_table_add(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", figure->id, reported, value, unit,
                   error, range, reported_kind_name(figure->kind),
                   verdict_label(verdict_of(figure, simulated)));
}

static void append_known_miss(GString *text, const Reported *figure, double simulated, int width)
{
    g_autofree char *reason = human_line(figure->known_miss);
    g_autofree char *line =
        reported_in_range(figure, simulated)
            ? g_strdup_printf("%s is in range now: remove its \"known_miss\".", figure->id)
            : g_strdup_printf("%s is a known miss: %s", figure->id, reason);
    human_wrap(text, line, 2, width);
}

static void append_count(GString *text, const GPtrArray *figures, const double *simulated)
{
    guint misses = verdict_count(figures, simulated, VERDICT_MISS);
    guint known = verdict_count(figures, simulated, VERDICT_KNOWN_MISS);
    guint calibrated = 0;
    for (guint i = 0; i < figures->len; i++)
        calibrated += ((const Reported *)figures->pdata[i])->kind == REPORTED_CALIBRATED;
    g_autofree char *total = human_count(figures->len, "figure");
    g_string_append_printf(text, "%s (%u predicted, %u calibrated): %u in range", total,
                           figures->len - calibrated, calibrated, figures->len - misses - known);
    if (known > 0)
        g_string_append_printf(text, ", %u known %s", known, known == 1 ? "miss" : "misses");
    if (misses > 0)
        g_string_append_printf(text, ", %u MISSED", misses);
    g_string_append(text, ".\n");
}

char *verify_text(const GPtrArray *figures, const double *simulated, int width)
{
    g_autoptr(TextTable) table = text_table_new("lrrlrlll");
    text_table_add(table, "Figure\tReported\tSimulated\tUnit\tError\tRange\tKind\tResult");
    for (guint i = 0; i < figures->len; i++)
        add_row(table, figures->pdata[i], simulated[i]);
    GString *text = g_string_new(NULL);
    text_table_append(text, table, 0, 0);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < figures->len; i++) {
        const Reported *figure = figures->pdata[i];
        if (figure->known_miss)
            append_known_miss(text, figure, simulated[i], width);
    }
    append_count(text, figures, simulated);
    return g_string_free(text, FALSE);
}
