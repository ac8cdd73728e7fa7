/* Control groups, and their CPU quotas. */
#include "scenario/build/builder.h"

/* Linux: min_cfs_quota_period, max_cfs_quota_period and default_cfs_period. */
#define LEAST_QUOTA_OR_PERIOD TIME_MS
#define LONGEST_PERIOD TIME_S
#define DEFAULT_PERIOD (100 * TIME_MS)

/* cpu.max takes whole microseconds. */
static bool read_length(const Reader *reader, const cJSON *node, SimTime most, SimTime *length)
{
    if (!reader_integer(reader, node, RANGE_TIME, length))
        return false;
    bool is_short = *length < LEAST_QUOTA_OR_PERIOD;
    if (!is_short && *length <= most) {
        *length -= *length % TIME_US;
        return true;
    }
    g_autofree char *given = units_format(*length, UNIT_TIME);
    g_autofree char *limit = units_format(is_short ? LEAST_QUOTA_OR_PERIOD : most, UNIT_TIME);
    return reader_fail(reader, node, "%s is %s %s, %s", given,
                       is_short ? "below the kernel's least" : "above the kernel's longest",
                       node->string, limit);
}

static bool build_group(const Reader *reader, const cJSON *node, const HostSpec *host,
                        GroupSpec *group)
{
    static const char *const notices[] = {"at-once", "at-ticks", NULL};
    int noticed = NOTICED_AT_ONCE;
    *group = (GroupSpec){.name = g_strdup(node->string), .period = DEFAULT_PERIOD};
    const cJSON *quota = reader_member(node, "quota");
    if (!shape_check(reader, node, &group_shape) ||
        !read_length(reader, reader_member(node, "period"), LONGEST_PERIOD, &group->period) ||
        !reader_choice(reader, reader_member(node, "noticed"), notices, &noticed))
        return false;
    group->noticed = noticed;
    if (!quota || reader_is_word(quota, "max"))
        return true;
    if (host->kernel.scheduler.quota_slice == 0)
        return reader_fail(reader, quota, "the kernel %s has no CPU quotas", host->kernel_name);
    SchedulerRule rule = host->kernel.scheduler.rule;
    if (rule != SCHEDULER_CFS && rule != SCHEDULER_EEVDF)
        return reader_fail(reader, quota, "a CPU quota needs the scheduler.rule cfs or eevdf");
    return read_length(reader, quota, LIMIT_TIME, &group->quota);
}

bool build_groups(const Reader *reader, const cJSON *groups, HostSpec *host)
{
    if (!reader_named_members(reader, groups))
        return false;
    host->groups = g_new0(GroupSpec, cJSON_GetArraySize(groups));
    FOR_EACH_CHILD (node, groups) {
        if (!build_group(reader, node, host, &host->groups[host->group_count++]))
            return false;
    }
    return true;
}

bool build_membership(const Builder *builder, const cJSON *node, ProcessSpec *process)
{
    process->group = NO_GROUP;
    if (!node)
        return true;
    const HostSpec *host = &builder->scenario->hosts[process->host];
    if (host->group_count == 0) {
        g_autofree char *name = node_describe(node);
        return reader_fail(builder->reader, node, "unknown group %s; the host %s has no \"groups\"",
                           name, host->name);
    }
    const cJSON *groups = reader_member(reader_member(builder->hosts, host->name), "groups");
    return reader_reference(builder->reader, node, groups, "group", &process->group);
}
