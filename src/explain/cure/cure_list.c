/* Which cures to try, and on which sockets. */
#include "explain/cure/cure_edit.h"
#include "explain/observe/explain_words.h"
#include "run/report.h"
#include "scenario/document/node.h"
#include "scenario/models/catalogue.h"

/* Cures are tried one by one on this many connections, and all at once on every connection. */
enum {
    MAX_CONNECTIONS = 4
};

typedef struct CureKind {
    const char *kind;
    const char *action; /* completed by " on " and the socket */
    bool for_writer;    /* or else for an end that reads */
    void (*apply)(const EditedEnd *end);
    const char *misfit; /* why it changes nothing; NULL to leave such a cure out */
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

static const CureKind cure_kinds[] = {
    {"nodelay", "Set TCP_NODELAY", true, set_nodelay, "it is set already"},
    {"no-nodelay", "Leave TCP_NODELAY off", true, clear_nodelay, NULL},
    {"join-writes", "Join successive writes into one", true, edit_join_writes,
     "it makes no two writes in a row whose sizes can be added"},
    {"cork", "Cork before successive writes and uncork after them", true, edit_cork_writes,
     "it makes no two writes in a row"},
    {"no-cork", "Use neither TCP_CORK nor MSG_MORE", true, edit_remove_cork, NULL},
    {"quickack", "Set TCP_QUICKACK before each read", false, edit_quickack_reads, NULL},
    {"quickack-once", "Set TCP_QUICKACK once", false, set_quickack_once, "it is set already"},
    {"plain-reads", "Read without MSG_WAITALL, poll or SO_RCVLOWAT", false, edit_plain_reads, NULL},
    {"early-rcvbuf", "Set SO_RCVBUF before the handshake", false, set_rcvbuf_early, NULL},
    {"default-sndbuf", "Leave SO_SNDBUF to the kernel", true, clear_sndbuf, NULL},
    {"default-rcvbuf", "Leave SO_RCVBUF to the kernel", false, clear_rcvbuf, NULL},
};

typedef struct CureList {
    const Baseline *baseline;
    const Scenario *scenario;
    GPtrArray *cures;
    GArray *chosen; /* the indices of connections, the most stalled first */
} CureList;

/* Takes the strings. */
static Cure *add_cure(const CureList *candidates, char *name, char *description)
{
    Cure *cure = g_new0(Cure, 1);
    cure->name = name;
    cure->description = description;
    g_ptr_array_add(candidates->cures, cure);
    return cure;
}

static bool has_data(const Scenario *scenario, EndRef sender)
{
    const EndSpec *end = &scenario->connections[sender.connection].ends[sender.side];
    const Program *program = &scenario->processes[end->process].program;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->kind == STEP_WRITE && step->end == end->slot)
            return true;
        for (int route = 0; route < step->route_count; route++) {
            if (step->routes[route].to == end->slot)
                return true;
        }
    }
    return false;
}

/* On UDP and UNIX sockets only buffers are tried: other cures would change what the peer reads. */
static bool suits(const Scenario *scenario, const CureKind *cure_kind, EndRef end)
{
    bool is_buffer = cure_kind->apply == clear_sndbuf || cure_kind->apply == clear_rcvbuf;
    EndRef sender = {end.connection, cure_kind->for_writer ? end.side : side_other(end.side)};
    return (is_buffer || scenario->connections[end.connection].transport == TRANSPORT_TCP) &&
           has_data(scenario, sender);
}

/* Returns the cure's `set`, or NULL if it has none. */
static const cJSON *add_cure_kind_at(const CureList *candidates, const CureKind *cure_kind,
                                     EndRef ref)
{
    g_autoptr(Edit) edit = edit_new(candidates->baseline);
    const EditedEnd end = edit_end(edit, ref);
    cure_kind->apply(&end);
    g_autoptr(cJSON) set = edit_difference(edit);
    if (!set->child && !cure_kind->misfit)
        return NULL;
    g_autofree char *path = socket_path(candidates->scenario, ref);
    g_autofree char *socket = cured_socket_words(candidates->scenario, ref);
    Cure *cure = add_cure(candidates, g_strconcat(cure_kind->kind, ":", path, NULL),
                          g_strconcat(cure_kind->action, " on ", socket, NULL));
    if (set->child)
        cure->set = g_steal_pointer(&set);
    else
        cure->obstacle = g_strdup(cure_kind->misfit);
    return cure->set;
}

/* A cure changes what is written, and so all the copies of a host at once. */
static bool is_first_copy(const Scenario *scenario, int connection)
{
    return scenario_first_copy(scenario, connection) == connection;
}

static cJSON *apply_everywhere(const CureList *candidates, const CureKind *cure_kind)
{
    g_autoptr(Edit) edit = edit_new(candidates->baseline);
    for (int i = 0; i < 2 * candidates->scenario->connection_count; i++) {
        EndRef ref = {i / 2, i % 2};
        if (is_first_copy(candidates->scenario, ref.connection) &&
            suits(candidates->scenario, cure_kind, ref)) {
            const EditedEnd end = edit_end(edit, ref);
            cure_kind->apply(&end);
        }
    }
    return edit_difference(edit);
}

static void add_cure_kind(const CureList *candidates, const CureKind *cure_kind)
{
    g_autoptr(cJSON) everywhere = apply_everywhere(candidates, cure_kind);
    int changed_ends = 0;
    int settings = 0;
    for (guint i = 0; i < 2 * candidates->chosen->len; i++) {
        EndRef end = {g_array_index(candidates->chosen, int, i / 2), i % 2};
        const cJSON *set = suits(candidates->scenario, cure_kind, end)
                               ? add_cure_kind_at(candidates, cure_kind, end)
                               : NULL;
        changed_ends += set != NULL;
        settings += cJSON_GetArraySize(set);
    }
    if (changed_ends > 1 || cJSON_GetArraySize(everywhere) > settings)
        add_cure(candidates, g_strconcat(cure_kind->kind, ":all", NULL),
                 g_strconcat(cure_kind->action, " on every socket", NULL))
            ->set = g_steal_pointer(&everywhere);
}

static void add_searches(const CureList *candidates, EndRef sender)
{
    const EndRef receiver = {sender.connection, side_other(sender.side)};
    g_autofree char *sender_path = socket_path(candidates->scenario, sender);
    g_autofree char *receiver_path = socket_path(candidates->scenario, receiver);
    add_cure(candidates, g_strconcat("sndbuf:", sender_path, NULL), NULL)->search =
        (BufferSearch){sender, OPTION_SNDBUF};
    add_cure(candidates, g_strconcat("rcvbuf:", receiver_path, NULL), NULL)->search =
        (BufferSearch){sender, OPTION_RCVBUF};
    add_cure(candidates, g_strconcat("buffers:", sender_path, NULL), NULL)->search =
        (BufferSearch){sender, OPTION_SNDBUF | OPTION_RCVBUF};
}

static SimTime stalled_time(const DirectionSummary *direction)
{
    SimTime total = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        total += direction->stalled[cause];
    return total;
}

/* For the end that the diagnosis names, and its peer if that is stalled or sends as much. */
static void add_buffer_cures(const CureList *candidates)
{
    const Diagnosis *diagnosis = candidates->baseline->diagnosis;
    const DirectionSummary *from = diagnosis->summary->connections[diagnosis->connection].from;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const DirectionSummary *own = &from[side];
        const DirectionSummary *other = &from[side_other(side)];
        EndRef sender = {diagnosis->connection, side};
        bool matters = side == diagnosis->sender || diagnosis->summary->ended == ENDED_DEADLOCK ||
                       stalled_time(own) > stalled_time(other) / 10 ||
                       own->bytes > 10 * other->bytes;
        if (matters && has_data(candidates->scenario, sender))
            add_searches(candidates, sender);
    }
}

static void add_patch(const CureList *candidates, const HostSpec *host, const Builtin *patch)
{
    g_autoptr(Edit) edit = edit_new(candidates->baseline);
    cJSON *node = edit_member(edit, "hosts", host->name);
    Cure *cure =
        add_cure(candidates, g_strdup_printf("%s:%s", patch->name, node->string),
                 g_strdup_printf("Patch the kernel of %s with %s", node->string, patch->name));
    if (g_strv_contains((const char *const *)host->patches, patch->name)) {
        cure->obstacle = g_strdup("it has that patch already");
        return;
    }
    if (!cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(node, "patches")))
        edit_put(node, "patches", cJSON_CreateArray());
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(node, "patches"),
                         cJSON_CreateString(patch->name));
    cure->set = edit_difference(edit);
}

static void add_patches(const CureList *candidates)
{
    const Scenario *scenario = candidates->scenario;
    g_autoptr(GPtrArray) patches = catalogue_list(BUILTIN_PATCH);
    g_autofree bool *done = g_new0(bool, scenario->host_count);
    for (guint i = 0; i < 2 * candidates->chosen->len; i++) {
        int host =
            scenario_end_host(scenario, g_array_index(candidates->chosen, int, i / 2), i % 2);
        for (guint j = 0; !done[host] && j < patches->len; j++)
            add_patch(candidates, &scenario->hosts[host], patches->pdata[j]);
        done[host] = true;
    }
}

static int most_stalled_first(const void *first, const void *second, void *context)
{
    const Diagnosis *diagnosis = context;
    int diagnosed = scenario_first_copy(diagnosis->scenario, diagnosis->connection);
    const int indices[] = {*(const int *)first, *(const int *)second};
    SimTime stalled[2];
    for (int i = 0; i < 2; i++) {
        const DirectionSummary *from = diagnosis->summary->connections[indices[i]].from;
        stalled[i] =
            indices[i] == diagnosed ? TIME_NEVER : stalled_time(&from[0]) + stalled_time(&from[1]);
    }
    return (stalled[0] < stalled[1]) - (stalled[0] > stalled[1]);
}

GPtrArray *cure_list(const Baseline *baseline)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(int));
    const CureList candidates = {baseline, baseline->scenario,
                                 g_ptr_array_new_with_free_func((GDestroyNotify)cure_free), chosen};
    if (baseline->scenario->connection_count == 0)
        return candidates.cures;
    for (int i = 0; i < baseline->scenario->connection_count; i++) {
        if (is_first_copy(baseline->scenario, i))
            g_array_append_val(chosen, i);
    }
    g_array_sort_with_data(chosen, most_stalled_first, (void *)baseline->diagnosis);
    g_array_set_size(chosen, MIN(chosen->len, MAX_CONNECTIONS));
    for (size_t i = 0; i < G_N_ELEMENTS(cure_kinds); i++)
        add_cure_kind(&candidates, &cure_kinds[i]);
    add_buffer_cures(&candidates);
    add_patches(&candidates);
    return candidates.cures;
}
