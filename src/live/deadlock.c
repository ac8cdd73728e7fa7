#include "live/deadlock.h"

#include <string.h>

#include "live/process_thread.h"

/* Looks are counted, not time, so that a run that was suspended is not taken for dead. */
enum {
    PATIENCE = 10,
    /* With data behind a closed window: enough for the first four probes of the persist timer. */
    PATIENCE_WITH_DATA = 40,
    /* With a handshake that the server has not completed: it resends its SYN-ACK for 63 s. */
    PATIENCE_WITH_HANDSHAKE = 650,
    TRIPS_OF_PATIENCE = 16,
};

/* On a busy machine, a thread that does not move may only be waiting for a CPU. */
static bool wants_cpu(const ProcessThread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/stat", thread->id);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return false;
    const char *name_end = strrchr(status, ')');
    return name_end && g_str_has_prefix(name_end, ") R");
}

typedef struct Activity {
    uint64_t moves;
    int64_t acknowledged;
    bool will_move; /* a timer is sure to end the wait */
    int64_t patience;
} Activity;

static void survey_threads(const RealRun *run, Activity *activity)
{
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        if (process_is_bystander(thread->spec))
            continue;
        activity->moves += thread->moves;
        activity->will_move |= thread->on_timer;
    }
}

static int compare_ports(const void *first, const void *second)
{
    const SocketState *a = first;
    const SocketState *b = second;
    return a->client_port != b->client_port ? a->client_port - b->client_port
                                            : a->server_port - b->server_port;
}

/* Data for a socket that has read everything else is sure to arrive, however long a timer takes. */
static void note_data_for(const SocketState *receiver, Activity *activity)
{
    activity->will_move |= receiver->expects_data && receiver->unread == 0;
    activity->patience = MAX(activity->patience, PATIENCE_WITH_DATA);
}

/* `peers` is sorted. A socket that has none among them is waiting to be accepted, or its peer has
 * closed and the end of the stream is on its way. */
static void survey_side(const GArray *sockets, GArray *peers, int64_t unaccepted,
                        Activity *activity)
{
    Activity of_the_lonely = *activity;
    int64_t lonely = 0;
    for (guint i = 0; i < sockets->len; i++) {
        const SocketState *socket = &g_array_index(sockets, SocketState, i);
        guint peer = 0;
        if (!g_array_binary_search(peers, socket, compare_ports, &peer)) {
            activity->will_move |= socket->has_flight;
            lonely += socket->expects_data;
            note_data_for(socket, &of_the_lonely);
        } else if (socket->unacknowledged > 0) {
            note_data_for(&g_array_index(peers, SocketState, peer), activity);
        }
    }
    if (lonely > unaccepted) {
        activity->will_move |= of_the_lonely.will_move;
        activity->patience = MAX(activity->patience, of_the_lonely.patience);
    }
}

static void survey_connection(const RealRun *run, int index, Activity *activity)
{
    RealConnection *connection = &run->connections[index];
    RealEnd *ends = connection->ends;
    g_autoptr(GArray) clients = real_end_states(&ends[SIDE_CLIENT]);
    g_autoptr(GArray) servers = real_end_states(&ends[SIDE_SERVER]);
    g_array_sort(clients, compare_ports);
    g_array_sort(servers, compare_ports);
    int64_t unaccepted = ends[SIDE_CLIENT].established - ends[SIDE_SERVER].established;
    survey_side(clients, servers, unaccepted, activity);
    survey_side(servers, clients, 0, activity);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        activity->acknowledged += real_end_totals(&ends[side]).counts.acknowledged;

    int64_t half_open = unaccepted;
    for (int i = 0; i < scenario_listeners(run->scenario, index); i++)
        half_open -= real_listener_queued(&connection->listeners[i]);
    if (half_open > 0 && clients->len > 0)
        activity->patience = PATIENCE_WITH_HANDSHAKE;
}

/* Only TCP has timers that could end a wait. */
static void survey_sockets(const RealRun *run, Activity *activity)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        if (run->scenario->connections[i].transport == TRANSPORT_TCP)
            survey_connection(run, i, activity);
    }
}

static bool any_wants_cpu(const RealRun *run)
{
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        if (thread->finished == TIME_NEVER && !process_is_bystander(thread->spec) &&
            wants_cpu(thread))
            return true;
    }
    return false;
}

/* On a slow link, a packet that no socket accounts for may be on its way: a datagram, a window
 * update, or the end of a stream. If it is lost, a timer has to send it again. */
static int64_t looks_for_links(const Scenario *scenario)
{
    double longest = 0;
    for (int i = 0; i < scenario->connection_count; i++) {
        const ConnectionSpec *spec = &scenario->connections[i];
        double seconds = 0;
        for (int j = 0; j < spec->hop_count; j++) {
            const LinkSpec *link = &scenario->links[spec->route[j].link];
            seconds += time_to_s(link->delay + link->jitter + link->reorder_delay) +
                       8.0 * (double)(link->mtu * (link->switches + 1)) / (double)link->bits_per_s +
                       (link->loss > 0 ? 1 : 0);
        }
        longest = MAX(longest, seconds);
    }
    return (int64_t)(TRIPS_OF_PATIENCE * longest / time_to_s(DEADLOCK_LOOK_GAP));
}

bool deadlock_look(DeadlockWatch *watch, const RealRun *run)
{
    SimTime now = real_run_now(run);
    if (now < watch->next_look)
        return false;
    watch->next_look = now + DEADLOCK_LOOK_GAP;
    Activity activity = {.patience = PATIENCE};
    survey_threads(run, &activity);
    if (activity.will_move || activity.moves != watch->moves) {
        *watch = (DeadlockWatch){.next_look = watch->next_look, .moves = activity.moves};
        return false;
    }
    /* Asking a socket locks it, which could disturb a run that is only stalled. */
    if (++watch->quiet_looks < PATIENCE)
        return false;
    survey_sockets(run, &activity);
    if (activity.will_move || activity.acknowledged != watch->acknowledged) {
        watch->acknowledged = activity.acknowledged;
        watch->quiet_looks = PATIENCE;
        return false;
    }
    return watch->quiet_looks >= activity.patience + looks_for_links(run->scenario) &&
           !any_wants_cpu(run);
}

bool deadlock_has_victim(const RealRun *run)
{
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        if (thread->finished == TIME_NEVER && !thread->spec->background && !thread->is_idle_server)
            return true;
    }
    return false;
}
