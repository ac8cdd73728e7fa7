#include "sweep/plot_scale.h"

#include <math.h>

#include "sweep/sweep_values.h"

enum {
    MOST_NUMBER_TICS = 12,
    MOST_NAME_TICS = 40,
};

struct PlotScale {
    const char *column;
    const GPtrArray *cells;
    Unit unit;
    bool is_names;
    bool is_log;
    ScaleSpan *spans; /* by cell */
    guint *order;     /* the cells from left to right */
};

static bool place_numbers(PlotScale *scale)
{
    for (guint i = 0; i < scale->cells->len; i++) {
        Quantity number;
        if (!sweep_number_parse(scale->cells->pdata[i], &number, NULL))
            return false;
        if (number.unit != UNIT_NONE && scale->unit == UNIT_NONE)
            scale->unit = number.unit;
        /* Times are in nanoseconds and rates in bit/s; the plot shows ms and Mbit/s. */
        scale->spans[i].at = number.value / (number.unit > UNIT_SIZE ? 1e6 : 1);
    }
    return true;
}

static int compare_places(const void *left, const void *right, void *spans)
{
    double first = ((const ScaleSpan *)spans)[*(const guint *)left].at;
    double second = ((const ScaleSpan *)spans)[*(const guint *)right].at;
    return (first > second) - (first < second);
}

static ScaleSpan *nth(const PlotScale *scale, guint position)
{
    return &scale->spans[scale->order[position]];
}

static bool suits_logarithms(const PlotScale *scale)
{
    guint last = scale->cells->len - 1;
    double low = nth(scale, 0)->at;
    double high = nth(scale, last)->at;
    double median = (nth(scale, last / 2)->at + nth(scale, (last + 1) / 2)->at) / 2;
    return low > 0 && last >= 2 && high >= 4 * low &&
           fabs(median - sqrt(low * high)) < fabs(median - (low + high) / 2);
}

static void place_edges(PlotScale *scale)
{
    guint last = scale->cells->len - 1;
    ScaleSpan *first = nth(scale, 0);
    ScaleSpan *final = nth(scale, last);
    first->high = first->at + 0.5;
    final->low = final->at - 0.5;
    for (guint i = 0; i < last; i++) {
        ScaleSpan *left = nth(scale, i);
        ScaleSpan *right = nth(scale, i + 1);
        left->high = scale->is_log ? sqrt(left->at * right->at) : (left->at + right->at) / 2;
        right->low = left->high;
    }
    first->low = scale->is_log ? first->at * first->at / first->high : 2 * first->at - first->high;
    final->high = scale->is_log ? final->at * final->at / final->low : 2 * final->at - final->low;
}

PlotScale *plot_scale_new(const char *column, const GPtrArray *cells)
{
    PlotScale *scale = g_new(PlotScale, 1);
    *scale = (PlotScale){.column = column,
                         .cells = cells,
                         .spans = g_new0(ScaleSpan, cells->len),
                         .order = g_new0(guint, cells->len)};
    scale->is_names = g_str_equal(column, "variant") || !place_numbers(scale);
    for (guint i = 0; i < cells->len; i++) {
        scale->order[i] = i;
        if (scale->is_names)
            scale->spans[i].at = i;
    }
    g_qsort_with_data(scale->order, (int)cells->len, sizeof(guint), compare_places, scale->spans);
    scale->is_log = !scale->is_names && suits_logarithms(scale);
    place_edges(scale);
    return scale;
}

void plot_scale_free(PlotScale *scale)
{
    if (!scale)
        return;
    g_free(scale->spans);
    g_free(scale->order);
    g_free(scale);
}

ScaleSpan plot_scale_span(const PlotScale *scale, guint cell)
{
    return scale->spans[cell];
}

static char *tic_text(const PlotScale *scale, guint cell)
{
    const char *text = scale->cells->pdata[cell];
    double at = scale->spans[cell].at;
    if (scale->is_names)
        return g_strdup(*text ? text : "null");
    if (scale->unit <= UNIT_SIZE && at > 0 && at < 0x1p53 && fmod(at, 1024) == 0)
        return units_format((int64_t)at, UNIT_SIZE);
    return g_strdup_printf("%.10g", at);
}

/* Whether tics at the values themselves leave room for their labels. */
static bool has_room_for_tics(const PlotScale *scale, guint stride)
{
    double low = nth(scale, 0)->low;
    double high = nth(scale, scale->cells->len - 1)->high;
    for (guint i = stride; i < scale->cells->len; i += stride) {
        double left = nth(scale, i - stride)->at;
        double right = nth(scale, i)->at;
        double share =
            scale->is_log ? log(right / left) / log(high / low) : (right - left) / (high - low);
        if (share < 0.7 / MOST_NUMBER_TICS)
            return false;
    }
    return true;
}

static const char *variable(char *buffer, char side, const char *name)
{
    g_snprintf(buffer, 32, "%c_%s", side, name);
    return buffer;
}

void plot_scale_describe(const PlotScale *scale, Gnuplot *plot, char side)
{
    static const char *const units[] = {[UNIT_TIME] = " (ms)", [UNIT_RATE] = " (Mbit/s)"};
    char name[32];
    guint count = scale->cells->len;
    g_autofree char *label =
        g_strconcat(scale->column, scale->is_names ? NULL : units[scale->unit], NULL);
    gnuplot_set_text(plot, variable(name, side, "label"), label);
    gnuplot_set_number(plot, variable(name, side, "is_log"), scale->is_log);
    gnuplot_set_number(plot, variable(name, side, "is_names"), scale->is_names);
    gnuplot_set_number(plot, variable(name, side, "low"), nth(scale, 0)->low);
    gnuplot_set_number(plot, variable(name, side, "high"), nth(scale, count - 1)->high);

    guint most = scale->is_names ? MOST_NAME_TICS : MOST_NUMBER_TICS;
    guint stride = (count + most - 1) / most;
    bool own_tics = scale->is_names || (stride <= 2 && has_room_for_tics(scale, stride));
    int tics = own_tics ? (int)((count + stride - 1) / stride) : 0;
    gnuplot_set_number(plot, variable(name, side, "tic_count"), tics);
    gnuplot_declare_array(plot, variable(name, side, "tic_at"), tics);
    gnuplot_declare_array(plot, variable(name, side, "tic_text"), tics);
    for (int i = 0; i < tics; i++) {
        guint cell = scale->order[i * stride];
        g_autofree char *text = tic_text(scale, cell);
        gnuplot_set_number_at(plot, variable(name, side, "tic_at"), i, scale->spans[cell].at);
        gnuplot_set_tic_text_at(plot, variable(name, side, "tic_text"), i, text);
    }
}
