/* The cures that an administrator applies: to a host, a route, a control group or a link. */
#include "base/text/human_text.h"
#include "explain/cure/proposals.h"
#include "explain/observe/explain_words.h"
#include "scenario/models/model.h"

enum {
    LARGE_INITCWND = 32,
    SHORT_RTO_MS = 5,
};

#define NOTABLE_QUEUE (100 * TIME_US)

typedef struct HostCure {
    const char *kind;
    const char *action; /* completed by " on " and the host */
    int64_t value;
    bool (*suits)(const Baseline *baseline, EndRef end);
    void (*apply)(Edit *edit, const HostSpec *host);
} HostCure;

static bool sends_over_a_link(const Baseline *baseline, EndRef end)
{
    return baseline->scenario->connections[end.connection].link != NO_LINK &&
           end_has_data(baseline->scenario, end);
}

static bool restarts_after_idle(const Baseline *baseline, EndRef end)
{
    return sends_over_a_link(baseline, end) &&
           host_at(baseline->scenario, end)->kernel.congestion.after_idle != IDLE_KEEP;
}

static void keep_cwnd(Edit *edit, const HostSpec *host)
{
    edit_sysctl(edit, host, "net.ipv4.tcp_slow_start_after_idle", cJSON_CreateNumber(0),
                (Constant){"congestion", "after_idle", .word = "keep"});
}

static bool lacks_scaling(const Baseline *baseline, EndRef end)
{
    return !host_at(baseline->scenario, end)->kernel.options.window_scaling;
}

static void scale_windows(Edit *edit, const HostSpec *host)
{
    edit_sysctl(edit, host, "net.ipv4.tcp_window_scaling", cJSON_CreateNumber(1),
                (Constant){"options", "window_scaling", .word = "true"});
}

static bool starts_small(const Baseline *baseline, EndRef end)
{
    return sends_over_a_link(baseline, end) &&
           host_at(baseline->scenario, end)->kernel.congestion.initial < LARGE_INITCWND;
}

static void raise_initcwnd(Edit *edit, const HostSpec *host)
{
    edit_put(edit_object(edit_member(edit, "hosts", host->name), "route"), "initcwnd",
             cJSON_CreateNumber(LARGE_INITCWND));
}

static bool waits_for_timeouts(const Baseline *baseline, EndRef end)
{
    const SimTime *stalled = baseline->summary->connections[end.connection].from[end.side].stalled;
    return stalled[CAUSE_LOSS] + stalled[CAUSE_TAIL_LOSS_PROBE] + stalled[CAUSE_RECEIVE_OVERFLOW] >
           0;
}

static void lower_rto(Edit *edit, const HostSpec *host)
{
    g_autofree char *time = g_strdup_printf("%dms", SHORT_RTO_MS);
    edit_put(edit_object(edit_member(edit, "hosts", host->name), "route"), "rto_min",
             cJSON_CreateString(time));
}

/* Where a program cannot ask for quick ACKs, the whole host has to be set. */
static bool delays_acks_for_all(const Baseline *baseline, EndRef end)
{
    const KernelModel *kernel = &host_at(baseline->scenario, end)->kernel;
    return !kernel->options.quickack && kernel->ack.on_arrival != ARRIVAL_ALWAYS &&
           end_has_data(baseline->scenario, (EndRef){end.connection, side_other(end.side)});
}

static bool is_winsock(const HostSpec *host)
{
    return host->kernel.write.rule == WRITE_WHOLE;
}

static bool delays_acks_by_sysctl(const Baseline *baseline, EndRef end)
{
    return delays_acks_for_all(baseline, end) && !is_winsock(host_at(baseline->scenario, end));
}

static bool delays_acks_by_registry(const Baseline *baseline, EndRef end)
{
    return delays_acks_for_all(baseline, end) && is_winsock(host_at(baseline->scenario, end));
}

static void clear_delayed_ack(Edit *edit, const HostSpec *host)
{
    edit_sysctl(edit, host, "net.inet.tcp.delayed_ack", cJSON_CreateNumber(0),
                (Constant){"ack", "on_arrival", .word = "always"});
}

static void acknowledge_each_segment(Edit *edit, const HostSpec *host)
{
    cJSON *overrides = edit_object(edit_member(edit, "hosts", host->name), "overrides");
    edit_put(edit_object(edit_object(overrides, "kernel"), "ack"), "on_arrival",
             cJSON_CreateString("always"));
}

static const HostCure host_cures[] = {
    {"no-delayed-ack", "Turn off delayed ACKs", 0, delays_acks_by_sysctl, clear_delayed_ack},
    {"ack-frequency", "Set TcpAckFrequency to 1", 0, delays_acks_by_registry,
     acknowledge_each_segment},
    {"no-idle-restart", "Keep the congestion window through pauses", 0, restarts_after_idle,
     keep_cwnd},
    {"window-scaling", "Turn on window scaling", 0, lacks_scaling, scale_windows},
    {"initcwnd", "Start with a congestion window of 32 segments", LARGE_INITCWND, starts_small,
     raise_initcwnd},
    {"rto-min", "Lower the least retransmission timeout to 5 ms", SHORT_RTO_MS, waits_for_timeouts,
     lower_rto},
};

static void add_host_cure(const Proposals *proposals, const HostCure *kind)
{
    const Baseline *baseline = proposals->baseline;
    g_autoptr(Edit) everywhere = edit_new(baseline);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < 2 * proposals->chosen->len; i++) {
        EndRef end = chosen_end(proposals, i);
        const HostSpec *host = host_at(proposals->scenario, end);
        const char *name = written_name(baseline, "hosts", host->name);
        if (proposals->scenario->connections[end.connection].transport != TRANSPORT_TCP ||
            !kind->suits(baseline, end) || !g_hash_table_add(done, (void *)name))
            continue;
        g_autoptr(Edit) edit = edit_new(baseline);
        kind->apply(edit, host);
        kind->apply(everywhere, host);
        propose(proposals, kind->kind, name, g_strconcat(kind->action, " on ", name, NULL),
                kind->value)
            ->set = edit_difference(edit);
    }
    if (g_hash_table_size(done) > 1)
        propose(proposals, kind->kind, "all", g_strconcat(kind->action, " on every host", NULL),
                kind->value)
            ->set = edit_difference(everywhere);
}

static const GroupSpec *group_at(const Scenario *scenario, EndRef end)
{
    const ProcessSpec *process =
        &scenario->processes[scenario->connections[end.connection].ends[end.side].process];
    return process->group == NO_GROUP ? NULL
                                      : &scenario->hosts[process->host].groups[process->group];
}

static cJSON *set_for_quota(const Dial *dial, int64_t ms)
{
    const Scenario *scenario = dial->baseline->scenario;
    g_autoptr(Edit) edit = edit_new(dial->baseline);
    g_autofree char *quota = g_strdup_printf("%" G_GINT64_FORMAT "ms", ms);
    cJSON *groups =
        edit_object(edit_member(edit, "hosts", host_at(scenario, dial->cure->end)->name), "groups");
    edit_put(edit_object(groups, group_at(scenario, dial->cure->end)->name), "quota",
             cJSON_CreateString(quota));
    return edit_difference(edit);
}

static void search_quota(const Baseline *baseline, Cure *cure, const int *stopped)
{
    const GroupSpec *group = group_at(baseline->scenario, cure->end);
    SimTime all_cpus = group->period * host_at(baseline->scenario, cure->end)->cpus;
    const Dial dial = {baseline, cure, set_for_quota, .present = group->quota / TIME_MS,
                       .largest = MAX(all_cpus, group->quota) / TIME_MS + 1};
    const Found found = dial_search(&dial, stopped);
    g_autofree char *quota = human_time(found.value * TIME_MS);
    g_autofree char *period = human_time(group->period);
    cure->set = set_for_quota(&dial, found.value);
    cure->parts[0].value = found.value * TIME_MS / TIME_US;
    cure->description = g_strdup_printf("Raise the CPU quota of %s to %s in %s (%s)", group->name,
                                        quota, period, found.how);
}

static void add_quota_cures(const Proposals *proposals)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < 2 * proposals->chosen->len; i++) {
        EndRef end = chosen_end(proposals, i);
        const HostSpec *host = host_at(proposals->scenario, end);
        const GroupSpec *group = group_at(proposals->scenario, end);
        const HostSummary *summary =
            &proposals->baseline->summary->hosts[host - proposals->scenario->hosts];
        if (!group || summary->groups[group - host->groups].throttled == 0)
            continue;
        g_autofree char *place = g_strconcat(written_name(proposals->baseline, "hosts", host->name),
                                             ".", group->name, NULL);
        if (!g_hash_table_add(done, g_strdup(place)))
            continue;
        Cure *cure = propose(proposals, "quota", place, NULL, 0);
        cure->search = search_quota;
        cure->end = end;
    }
}

static void add_queue_cures(const Proposals *proposals)
{
    const Baseline *baseline = proposals->baseline;
    const ConnectionSpec *connection =
        &proposals->scenario->connections[baseline->centre.connection];
    for (int hop = 0; hop < connection->hop_count; hop++) {
        const LinkSpec *link = &proposals->scenario->links[connection->route[hop].link];
        const WireSummary *from = baseline->summary->links[connection->route[hop].link].from;
        if (link->discipline != DISCIPLINE_FIFO ||
            MAX(summary_wire_mean_wait(&from[0]), summary_wire_mean_wait(&from[1])) < NOTABLE_QUEUE)
            continue;
        g_autoptr(Edit) edit = edit_new(baseline);
        cJSON *node = edit_member(edit, "links", link->name);
        edit_put(node, "discipline", cJSON_CreateString("fq_codel"));
        /* Or it would get that discipline's longer queue too. */
        edit_put(node, "queue", cJSON_CreateNumber((double)link->queue));
        propose(proposals, "fq_codel", node->string,
                g_strconcat("Queue with fq_codel on the link ", node->string, NULL), 0)
            ->set = edit_difference(edit);
    }
}

static void add_patch(const Proposals *proposals, const HostSpec *host, const Model *patch)
{
    g_autoptr(Edit) edit = edit_new(proposals->baseline);
    cJSON *node = edit_member(edit, "hosts", host->name);
    Cure *cure =
        cure_new(patch->name, node->string,
                 g_strdup_printf("Patch the kernel of %s with %s", node->string, patch->name));
    cure_add_part(cure, "patch", 0);
    g_ptr_array_add(proposals->cures, cure);
    if (g_strv_contains((const char *const *)host->patches, patch->name)) {
        cure->obstacle = g_strdup("it has that patch already");
        return;
    }
    if (is_winsock(host)) {
        cure->obstacle = g_strdup("its source is not to be had");
        return;
    }
    if (!cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(node, "patches")))
        edit_put(node, "patches", cJSON_CreateArray());
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(node, "patches"),
                         cJSON_CreateString(patch->name));
    cure->set = edit_difference(edit);
}

static void add_patches(const Proposals *proposals)
{
    g_auto(GStrv) names = catalogue_match(BUILTIN_PATCH, "*");
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < 2 * proposals->chosen->len; i++) {
        const HostSpec *host = host_at(proposals->scenario, chosen_end(proposals, i));
        if (!g_hash_table_add(done, (void *)written_name(proposals->baseline, "hosts", host->name)))
            continue;
        for (char **name = names; *name; name++) {
            g_autoptr(Model) patch = model_load(BUILTIN_PATCH, *name, NULL, NULL);
            if (patch->is_cure)
                add_patch(proposals, host, patch);
        }
    }
}

void propose_host_cures(const Proposals *proposals)
{
    for (size_t i = 0; i < G_N_ELEMENTS(host_cures); i++)
        add_host_cure(proposals, &host_cures[i]);
    propose_backlog_cures(proposals);
    add_quota_cures(proposals);
    add_queue_cures(proposals);
    add_patches(proposals);
}
