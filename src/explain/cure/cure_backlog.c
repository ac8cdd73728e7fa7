/* A longer listen queue: the listener's own backlog, and its host's cap on that. */
#include "explain/cure/proposals.h"

enum {
    LONG_BACKLOG = 4096
};

/* Each system has its own name for the cap on backlogs. */
typedef struct BacklogCap {
    const char *sysctl;
    const char *remedy;
} BacklogCap;

static const BacklogCap backlog_caps[] = {
    {"net.core.somaxconn", "somaxconn"},
    {"kern.ipc.somaxconn", "kern.ipc.somaxconn"},
    {"kern.ipc.soacceptqueue", "kern.ipc.soacceptqueue"},
};

static cJSON *set_for_cap(const Baseline *baseline, const HostSpec *host, const BacklogCap *cap,
                          int wanted)
{
    g_autoptr(Edit) edit = edit_new(baseline);
    edit_sysctl(edit, host, cap->sysctl, cJSON_CreateNumber(wanted),
                (Constant){"handshake", "somaxconn", wanted, NULL});
    return edit_difference(edit);
}

static const BacklogCap *cap_of(const Baseline *baseline, const HostSpec *host, int wanted)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backlog_caps); i++) {
        g_autoptr(cJSON) set = set_for_cap(baseline, host, &backlog_caps[i], wanted);
        g_autoptr(Scenario) accepted = baseline_build(baseline, set, NULL);
        if (accepted)
            return &backlog_caps[i];
    }
    return backlog_caps;
}

static void add_backlog_cures(const Proposals *proposals, EndRef server)
{
    const Baseline *baseline = proposals->baseline;
    const ConnectionSpec *connection = &proposals->scenario->connections[server.connection];
    const HostSpec *host = host_at(proposals->scenario, server);
    int wanted =
        MAX(LONG_BACKLOG, scenario_connection_copies(proposals->scenario, server.connection));
    const Cure *backlog = NULL;
    if (connection->has_backlog && connection->backlog < wanted) {
        g_autoptr(Edit) edit = edit_new(baseline);
        g_autofree char *place = socket_path(proposals->scenario, server);
        g_autofree char *socket = cured_socket_words(proposals->scenario, server);
        edit_put(edit_object(edit_end(edit, server).socket, "listener"), "backlog",
                 cJSON_CreateNumber(wanted));
        Cure *cure =
            propose(proposals, "backlog", place,
                    g_strdup_printf("Raise the backlog of %s to %d", socket, wanted), wanted);
        cure->set = edit_difference(edit);
        backlog = cure;
    }
    if (host->kernel.handshake.somaxconn >= wanted)
        return;
    const char *name = written_name(baseline, "hosts", host->name);
    const BacklogCap *cap = cap_of(baseline, host, wanted);
    for (int after_backlog = 0; after_backlog <= (backlog != NULL); after_backlog++) {
        Cure *cure =
            propose(proposals, "somaxconn", name,
                    g_strdup_printf("Raise %s on %s to %d", cap->sysctl, name, wanted), wanted);
        cure->parts[0].kind = cap->remedy;
        cure->set = set_for_cap(baseline, host, cap, wanted);
        if (after_backlog)
            cure_put_after(cure, backlog);
    }
}

void propose_backlog_cures(const Proposals *proposals)
{
    const Summary *summary = proposals->baseline->summary;
    for (guint i = 0; i < proposals->chosen->len; i++) {
        EndRef server = chosen_end(proposals, 2 * i + SIDE_SERVER);
        const ConnectionSummary *connection = &summary->connections[server.connection];
        /* A cookie's lost ACK leaves no stall but a deadlock, and a reset none at all. */
        if (connection_stalled(connection, CAUSE_LISTEN_OVERFLOW) > 0 ||
            listener_resets_clients(proposals->scenario, summary, server.connection) ||
            (summary->ended == ENDED_DEADLOCK && connection->from[SIDE_CLIENT].drops > 0))
            add_backlog_cures(proposals, server);
    }
}
