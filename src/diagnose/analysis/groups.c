#include "diagnose/analysis/groups.h"

#include <math.h>

static void group_free(void *data)
{
    ConnectionGroup *group = data;
    g_ptr_array_unref(group->members);
    g_free(group);
}

static char *server_key(const CapturedConnection *connection)
{
    g_autofree char *server = socket_address_text(&connection->ends[SIDE_SERVER]);
    return g_strdup_printf("%d %s", connection->file, server);
}

static char *trouble_key(const CapturedConnection *connection)
{
    Verdict verdict = captured_verdict(connection, &connection->tally);
    bool stalls = verdict.main_cause != CAUSE_NONE;
    return g_strdup_printf("%d %d %d %d", verdict.main_cause, stalls ? (int)verdict.side : -1,
                           connection->tally.duration > 0, captured_one_way(connection));
}

/* Lists of the connections with equal keys, in order of their first members. */
static GPtrArray *partition(const GPtrArray *connections,
                            char *(*key_of)(const CapturedConnection *))
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < connections->len; i++) {
        g_autofree char *key = key_of(connections->pdata[i]);
        GPtrArray *part = g_hash_table_lookup(by_key, key);
        if (!part) {
            part = g_ptr_array_new();
            g_ptr_array_add(parts, part);
            g_hash_table_insert(by_key, g_steal_pointer(&key), part);
        }
        g_ptr_array_add(part, connections->pdata[i]);
    }
    return parts;
}

static bool may_lose_time(const ConnectionGroup *group)
{
    return group->verdict.main_cause != CAUSE_NONE || group->tally.timer_waits > 0;
}

/* The time that is lost or, where that is none, the bytes that are carried. */
static double weight_of(const ConnectionGroup *group, const Tally *tally)
{
    return (double)(may_lose_time(group) ? tally_stalled(tally) + tally->timer_waits
                                         : tally_bytes(tally));
}

static int lightest_first(const void *first, const void *second, void *group)
{
    double one = weight_of(group, &(*(CapturedConnection *const *)first)->tally);
    double other = weight_of(group, &(*(CapturedConnection *const *)second)->tally);
    return (one > other) - (one < other);
}

/* The member at the middle of the group's weight, so that many trifles do not outvote it. */
static const CapturedConnection *find_typical(ConnectionGroup *group)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(group->members, NULL, NULL);
    g_ptr_array_sort_with_data(sorted, lightest_first, group);
    double left = weight_of(group, &group->tally) / 2;
    guint index = 0;
    for (; index + 1 < sorted->len; index++) {
        left -= weight_of(group, &((CapturedConnection *)sorted->pdata[index])->tally);
        if (left <= 0)
            break;
    }
    return sorted->pdata[index];
}

SimTime connections_span(const GPtrArray *connections)
{
    SimTime start = TIME_NEVER;
    SimTime end = 0;
    for (guint i = 0; i < connections->len; i++) {
        const CapturedConnection *each = connections->pdata[i];
        if (each->tally.duration > 0) {
            start = MIN(start, each->first_data);
            end = MAX(end, each->first_data + each->tally.duration);
        }
    }
    return end > start ? end - start : 0;
}

static int count_concurrent(const ConnectionGroup *group)
{
    SimTime span = connections_span(group->members);
    double mean = span > 0 ? (double)group->tally.duration / (double)span : 1;
    return (int)CLAMP(round(mean), 1, group->members->len);
}

static ConnectionGroup *group_new(GPtrArray *members, ServerWork work)
{
    ConnectionGroup *group = g_new0(ConnectionGroup, 1);
    group->members = g_ptr_array_ref(members);
    for (guint i = 0; i < members->len; i++)
        tally_add(&group->tally, &((CapturedConnection *)members->pdata[i])->tally, 1);
    group->verdict = captured_verdict(members->pdata[0], &group->tally);
    group->typical = find_typical(group);
    group->concurrent = count_concurrent(group);
    if (group->concurrent > 1)
        group->work = work;
    if (group->work.is_saturated) {
        /* While one client is stalled the server works for another, so no time is lost. */
        group->verdict.limit = BOTTLENECK_APPLICATION;
        group->verdict.slow_end = SIDE_SERVER;
        group->verdict.held_by = SEND_LIMIT_NONE;
    }
    return group;
}

static bool agree_on_sack(const CapturedConnection *connection)
{
    const Greeting *syn = &connection->greetings[SIDE_SERVER];
    return syn->seen ? syn->sack_permitted : connection->path[SIDE_SERVER].timestamps;
}

/* A queue that grows makes a timer send again what was never lost. SACK would show a real loss. */
static bool may_have_lost_data(const GPtrArray *connections, Side receiver)
{
    for (guint i = 0; i < connections->len; i++) {
        const CapturedConnection *each = connections->pdata[i];
        if (each->habits[receiver].reports_gaps || !agree_on_sack(each))
            return true;
    }
    return false;
}

/* Each waits for the others' data, and what else it seems to wait for costs it nothing. */
static ConnectionGroup *group_on_full_link(GPtrArray *members, SharedLink link)
{
    ConnectionGroup *group = group_new(members, (ServerWork){0});
    group->link = link;
    group->verdict.limit = BOTTLENECK_LINK;
    group->verdict.held_by = SEND_LIMIT_NONE;
    if (!may_have_lost_data(members, side_other(link.side)))
        group->verdict.main_cause = CAUSE_NONE;
    if (group->verdict.main_cause == CAUSE_NONE)
        group->verdict.side = link.side;
    return group;
}

static double resent_share(const GPtrArray *connections, Side side)
{
    int64_t resent = 0;
    int64_t sent = 0;
    for (guint i = 0; i < connections->len; i++) {
        const Habits *habits = &((const CapturedConnection *)connections->pdata[i])->habits[side];
        resent += habits->retransmits - habits->repeated_syns;
        sent += habits->data_packets;
    }
    return (double)resent / (double)MAX(sent, 1);
}

/* Trouble that a full link does not cause. */
static bool has_own_trouble(const CapturedConnection *connection)
{
    StallCause cause = captured_verdict(connection, &connection->tally).main_cause;
    return connection->tally.duration <= 0 || captured_one_way(connection) ||
           (cause != CAUSE_NONE && cause != CAUSE_LOSS && cause != CAUSE_TAIL_LOSS_PROBE);
}

static void add_groups_of_server(GPtrArray *groups, GPtrArray *connections)
{
    guint first = groups->len;
    SharedLink link = shared_link_of(connections);
    g_autoptr(GPtrArray) on_link = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < connections->len; i++)
        g_ptr_array_add(link.busy > 0 && !has_own_trouble(connections->pdata[i]) ? on_link : others,
                        connections->pdata[i]);
    if (on_link->len > 0)
        g_ptr_array_add(groups, group_on_full_link(on_link, link));
    ServerWork work = link.busy > 0 ? (ServerWork){0} : shared_server_work(connections);
    g_autoptr(GPtrArray) troubles = partition(others, trouble_key);
    for (guint i = 0; i < troubles->len; i++)
        g_ptr_array_add(groups, group_new(troubles->pdata[i], work));
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        double share = resent_share(connections, side);
        for (guint i = first; i < groups->len; i++)
            ((ConnectionGroup *)groups->pdata[i])->resent_share[side] = share;
    }
}

static int worst_first(const void *first, const void *second)
{
    const ConnectionGroup *one = *(ConnectionGroup *const *)first;
    const ConnectionGroup *other = *(ConnectionGroup *const *)second;
    if (may_lose_time(one) != may_lose_time(other))
        return may_lose_time(one) ? -1 : 1;
    double difference = weight_of(one, &one->tally) - weight_of(other, &other->tally);
    return (difference < 0) - (difference > 0);
}

GPtrArray *groups_of(const GPtrArray *connections)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GPtrArray) servers = partition(connections, server_key);
    for (guint i = 0; i < servers->len; i++)
        add_groups_of_server(groups, servers->pdata[i]);
    g_ptr_array_sort(groups, worst_first);
    return groups;
}
