#include "scenario/build/builder.h"

#define RANGE_PAUSE ((Range){UNIT_TIME, 1, LIMIT_TIME})

static bool read_mark(const Reader *reader, const cJSON *node, const Scenario *scenario, int *mark)
{
    const char *name = NULL;
    if (!reader_text(reader, node, &name))
        return false;
    for (*mark = 0; *mark < scenario->mark_count; ++*mark) {
        if (g_str_equal(scenario->marks[*mark], name))
            return true;
    }
    return reader_fail_unknown(reader, node, "mark", name, (const char *const *)scenario->marks);
}

static bool read_pause(const Reader *reader, const cJSON *node, BurstSpec *burst)
{
    if (!cJSON_IsArray(node) || cJSON_GetArraySize(node) != 2)
        return reader_fail(reader, node, "expected two times: [shortest, longest]");
    return reader_integer(reader, node->child, RANGE_PAUSE, &burst->shortest) &&
           reader_integer(reader, node->child->next,
                          (Range){UNIT_TIME, burst->shortest, LIMIT_TIME}, &burst->longest);
}

static bool read_burst(const Reader *reader, const cJSON *node, const Scenario *scenario,
                       BurstSpec *burst)
{
    burst->name = g_strdup(node->string);
    if (!shape_check(reader, node, &burst_shape))
        return false;
    const cJSON *gap = reader_member(node, "gap");
    if (!read_mark(reader, reader_member(node, "mark"), scenario, &burst->mark) ||
        !read_pause(reader, reader_member(node, "pause"), burst) ||
        !reader_integer(reader, gap, RANGE_PAUSE, &burst->gap))
        return false;
    return burst->gap <= burst->shortest ||
           reader_fail(reader, gap,
                       "the gap cannot exceed the shortest pause, which ends a burst too");
}

static SimTime least_pause(const Scenario *scenario, int mark)
{
    SimTime least = TIME_NEVER;
    for (int i = 0; i < scenario->burst_count; i++) {
        if (scenario->bursts[i].mark == mark)
            least = MIN(least, scenario->bursts[i].shortest);
    }
    return least;
}

bool build_bursts(const Reader *reader, Scenario *scenario)
{
    const cJSON *section = reader_member(reader->document->root, "bursts");
    if (!reader_named_members(reader, section))
        return false;
    if (cJSON_GetArraySize(section) > LIMIT_BURSTS)
        return reader_fail(reader, section, "more members than the limit of %d", LIMIT_BURSTS);
    scenario->bursts = g_new0(BurstSpec, cJSON_GetArraySize(section));
    FOR_EACH_CHILD (node, section) {
        if (!cJSON_IsNull(node) &&
            !read_burst(reader, node, scenario, &scenario->bursts[scenario->burst_count++]))
            return false;
    }
    for (int i = 0; i < scenario->burst_count; i++) {
        if (scenario->bursts[i].gap == 0)
            scenario->bursts[i].gap = least_pause(scenario, scenario->bursts[i].mark);
    }
    return true;
}
