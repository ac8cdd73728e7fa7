/* What is made from the summary's walk. */
#include <math.h>

#include "summary/summary_walk.h"

double summary_value_number(SummaryValue value)
{
    if (value.type == VALUE_INTEGER)
        return (double)value.integer;
    return value.type == VALUE_REAL ? value.real : NAN;
}

static void collect_path(void *builder, const char *path, G_GNUC_UNUSED const char *key,
                         G_GNUC_UNUSED SummaryValue value)
{
    g_strv_builder_add(builder, path);
}

char **summary_paths(const Scenario *scenario)
{
    g_autoptr(Summary) blank = summary_new(scenario);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    summary_walk(scenario, blank, &(SummaryVisitor){.value = collect_path, .context = builder});
    return g_strv_builder_end(builder);
}

typedef struct Search {
    const char *path;
    SummaryValue *value;
    bool found;
} Search;

static void match_path(void *context, const char *path, G_GNUC_UNUSED const char *key,
                       SummaryValue value)
{
    Search *search = context;
    if (g_str_equal(path, search->path)) {
        *search->value = value;
        search->found = true;
    }
}

bool summary_find(const Scenario *scenario, const Summary *summary, const char *path,
                  SummaryValue *value)
{
    Search search = {.path = path, .value = value};
    summary_walk(scenario, summary, &(SummaryVisitor){.value = match_path, .context = &search});
    return search.found;
}

static void add_member(void *open_groups, G_GNUC_UNUSED const char *path, const char *key,
                       SummaryValue value)
{
    cJSON *group = g_queue_peek_tail(open_groups);
    if (value.type == VALUE_NULL)
        cJSON_AddNullToObject(group, key);
    else if (value.type == VALUE_TEXT)
        cJSON_AddStringToObject(group, key, value.text);
    else
        cJSON_AddNumberToObject(group, key, summary_value_number(value));
}

static void open_group(void *open_groups, const char *key)
{
    g_queue_push_tail(open_groups, cJSON_AddObjectToObject(g_queue_peek_tail(open_groups), key));
}

static void close_group(void *open_groups)
{
    g_queue_pop_tail(open_groups);
}

cJSON *summary_to_json(const Scenario *scenario, const Summary *summary)
{
    GQueue open_groups = G_QUEUE_INIT;
    g_queue_push_tail(&open_groups, cJSON_CreateObject());
    summary_walk(scenario, summary,
                 &(SummaryVisitor){add_member, open_group, close_group, &open_groups});
    return g_queue_pop_tail(&open_groups);
}
