/* The cures that a program applies to its own sockets, each by itself and on all at once. */
#include "explain/cure/proposals.h"
#include "explain/observe/explain_words.h"
#include "run/report.h"

enum {
    LITTLE_UNSENT = 16 << 10
};

typedef struct CureKind {
    const char *kind;
    const char *action; /* completed by " on " and the socket */
    bool for_writer;    /* or else for an end that reads */
    void (*apply)(const EditedEnd *end);
    const char *misfit; /* why it changes nothing; NULL to leave such a cure out */
    int64_t value;      /* for its remedy */
} CureKind;

static void set_nodelay(const EditedEnd *end)
{
    if (!end->spec->options.nodelay)
        edit_option(end, "nodelay", cJSON_CreateTrue());
}

static void clear_nodelay(const EditedEnd *end)
{
    if (edited_flag_is_on(end, OPTION_NODELAY))
        edit_option(end, "nodelay", cJSON_CreateFalse());
}

static void set_quickack_once(const EditedEnd *end)
{
    if (!end->spec->options.quickack)
        edit_put(end->socket, "quickack", cJSON_CreateTrue());
}

static void clear_sndbuf(const EditedEnd *end)
{
    edit_option(end, "sndbuf", NULL);
}

static void clear_rcvbuf(const EditedEnd *end)
{
    edit_option(end, "rcvbuf", NULL);
}

static void set_rcvbuf_early(const EditedEnd *end)
{
    SocketOptions asked =
        asked_buffer_sizes(end->edit->baseline->scenario, end->ref.connection, end->ref.side);
    if ((asked.given & OPTION_RCVBUF) && !(end->spec->options.given & OPTION_RCVBUF))
        edit_put(end->socket, "rcvbuf", cJSON_CreateNumber((double)asked.rcvbuf));
}

static bool crosses_a_link(const EditedEnd *end)
{
    return end->edit->baseline->scenario->connections[end->ref.connection].link != NO_LINK;
}

static const KernelModel *kernel_of(const EditedEnd *end)
{
    return &host_at(end->edit->baseline->scenario, end->ref)->kernel;
}

static void set_congestion(const EditedEnd *end, Congestion wanted, const char *name)
{
    const SocketOptions *options = &end->spec->options;
    Congestion used = options->given & OPTION_CONGESTION ? options->congestion
                                                         : kernel_of(end)->congestion.algorithm;
    if (crosses_a_link(end) && used != wanted)
        edit_option(end, "congestion", cJSON_CreateString(name));
}

static void set_cubic(const EditedEnd *end)
{
    if (kernel_of(end)->congestion.cubic)
        set_congestion(end, CONGESTION_CUBIC, "cubic");
}

static void set_bbr(const EditedEnd *end)
{
    if (kernel_of(end)->congestion.bbr)
        set_congestion(end, CONGESTION_BBR, "bbr");
}

static void limit_unsent(const EditedEnd *end)
{
    if (crosses_a_link(end) && kernel_of(end)->options.notsent_lowat &&
        !(end->spec->options.given & OPTION_NOTSENT_LOWAT))
        edit_option(end, "notsent_lowat", cJSON_CreateNumber(LITTLE_UNSENT));
}

static const CureKind cure_kinds[] = {
    {"nodelay", "Set TCP_NODELAY", true, set_nodelay, "it is set already", 0},
    {"no-nodelay", "Leave TCP_NODELAY off", true, clear_nodelay, NULL, 0},
    {"join-writes", "Join successive writes into one", true, edit_join_writes,
     "it makes no two writes in a row whose sizes can be added", 0},
    {"cork", "Cork before successive writes and uncork after them", true, edit_cork_writes,
     "it makes no two writes in a row", 0},
    {"no-cork", "Use neither TCP_CORK nor MSG_MORE", true, edit_remove_cork, NULL, 0},
    {"quickack", "Set TCP_QUICKACK before each read", false, edit_quickack_reads, NULL, 0},
    {"quickack-once", "Set TCP_QUICKACK once", false, set_quickack_once, "it is set already", 0},
    {"plain-reads", "Read without MSG_WAITALL, poll or SO_RCVLOWAT", false, edit_plain_reads, NULL,
     0},
    {"early-rcvbuf", "Set SO_RCVBUF before the handshake", false, set_rcvbuf_early, NULL, 0},
    {"default-sndbuf", "Leave SO_SNDBUF to the kernel", true, clear_sndbuf, NULL, 0},
    {"default-rcvbuf", "Leave SO_RCVBUF to the kernel", false, clear_rcvbuf, NULL, 0},
    {"larger-reads", "Read up to 64 KiB at a time", false, edit_larger_reads, NULL, LARGE_READ},
    {"notsent_lowat", "Set TCP_NOTSENT_LOWAT to 16 KiB", true, limit_unsent, NULL, LITTLE_UNSENT},
    {"cubic", "Use CUBIC", true, set_cubic, NULL, 0},
    {"bbr", "Use BBR", true, set_bbr, NULL, 0},
};

/* On UDP and UNIX sockets only buffers are tried: other cures would change what the peer reads. */
static bool suits(const Scenario *scenario, const CureKind *cure_kind, EndRef end)
{
    bool is_buffer = cure_kind->apply == clear_sndbuf || cure_kind->apply == clear_rcvbuf;
    EndRef sender = {end.connection, cure_kind->for_writer ? end.side : side_other(end.side)};
    return (is_buffer || scenario->connections[end.connection].transport == TRANSPORT_TCP) &&
           end_has_data(scenario, sender);
}

static int64_t value_at(const Proposals *proposals, const CureKind *cure_kind, EndRef end)
{
    return cure_kind->apply == set_rcvbuf_early
               ? asked_buffer_sizes(proposals->scenario, end.connection, end.side).rcvbuf
               : cure_kind->value;
}

/* Returns the cure's `set`, or NULL if it has none. */
static const cJSON *add_cure_kind_at(const Proposals *proposals, const CureKind *cure_kind,
                                     EndRef ref)
{
    g_autoptr(Edit) edit = edit_new(proposals->baseline);
    const EditedEnd end = edit_end(edit, ref);
    cure_kind->apply(&end);
    g_autoptr(cJSON) set = edit_difference(edit);
    if (!set->child && !cure_kind->misfit)
        return NULL;
    g_autofree char *path = socket_path(proposals->scenario, ref);
    g_autofree char *socket = cured_socket_words(proposals->scenario, ref);
    Cure *cure = propose(proposals, cure_kind->kind, path,
                         g_strconcat(cure_kind->action, " on ", socket, NULL),
                         value_at(proposals, cure_kind, ref));
    if (set->child)
        cure->set = g_steal_pointer(&set);
    else
        cure->obstacle = g_strdup(cure_kind->misfit);
    return cure->set;
}

static cJSON *apply_everywhere(const Proposals *proposals, const CureKind *cure_kind)
{
    g_autoptr(Edit) edit = edit_new(proposals->baseline);
    for (int i = 0; i < 2 * proposals->scenario->connection_count; i++) {
        EndRef ref = {i / 2, i % 2};
        if (scenario_first_copy(proposals->scenario, ref.connection) == ref.connection &&
            suits(proposals->scenario, cure_kind, ref)) {
            const EditedEnd end = edit_end(edit, ref);
            cure_kind->apply(&end);
        }
    }
    return edit_difference(edit);
}

static void add_cure_kind(const Proposals *proposals, const CureKind *cure_kind)
{
    g_autoptr(cJSON) everywhere = apply_everywhere(proposals, cure_kind);
    int changed_ends = 0;
    int settings = 0;
    for (guint i = 0; i < 2 * proposals->chosen->len; i++) {
        EndRef end = chosen_end(proposals, i);
        const cJSON *set = suits(proposals->scenario, cure_kind, end)
                               ? add_cure_kind_at(proposals, cure_kind, end)
                               : NULL;
        changed_ends += set != NULL;
        settings += cJSON_GetArraySize(set);
    }
    if (changed_ends > 1 || cJSON_GetArraySize(everywhere) > settings)
        propose(proposals, cure_kind->kind, "all",
                g_strconcat(cure_kind->action, " on every socket", NULL),
                value_at(proposals, cure_kind, end_peer(proposals->baseline->centre)))
            ->set = g_steal_pointer(&everywhere);
}

void propose_socket_cures(const Proposals *proposals)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cure_kinds) && !g_atomic_int_get(proposals->stopped); i++)
        add_cure_kind(proposals, &cure_kinds[i]);
}
