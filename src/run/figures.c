#include "run/figures.h"

#include <math.h>

#include "scenario/document/expression.h"
#include "summary/summary_walk.h"

typedef struct Run {
    const Scenario *scenario;
    const Summary *summary;
} Run;

double figures_metric(const Scenario *scenario, const Summary *summary, const char *path)
{
    SummaryValue value = {0};
    return summary_find(scenario, summary, path, &value) ? summary_value_number(value) : NAN;
}

static bool look_up(const char *path, Quantity *value, void *context, G_GNUC_UNUSED GError **error)
{
    const Run *run = context;
    *value = (Quantity){figures_metric(run->scenario, run->summary, path), UNIT_NONE};
    return true;
}

void figures_evaluate(const Scenario *scenario, Summary *summary)
{
    Run run = {scenario, summary};
    for (int i = 0; i < scenario->figure_count; i++) {
        if (!expression_evaluate_plain(scenario->figures[i].expression, look_up, &run,
                                       &summary->figures[i], NULL))
            summary->figures[i] = NAN;
    }
}
