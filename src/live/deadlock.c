#include "live/deadlock.h"

#include <string.h>

#include "live/process_thread.h"

/* Looks are counted, not time, so that a run that was suspended is not taken for dead. */
enum {
    PATIENCE = 10,
    /* With data behind a closed window: enough for the first four probes of the persist timer. */
    PATIENCE_WITH_DATA = 40,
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

static bool is_bystander(const ProcessThread *thread)
{
    return process_is_bystander(&thread->run->scenario->processes[thread->process]);
}

typedef struct Activity {
    uint64_t moves;
    int64_t acknowledged;
    bool will_move; /* a timer is sure to end the wait */
    bool data_waits;
} Activity;

static void survey_threads(const RealRun *run, Activity *activity)
{
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        if (is_bystander(thread))
            continue;
        activity->moves += thread->moves;
        activity->will_move |= thread->on_timer;
    }
}

/* Data for a peer that has read everything else is sure to arrive, however long a timer takes. */
static void survey_sockets(const RealRun *run, Activity *activity)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        for (int j = 0; j < 2 * real_run_copies(run, i); j++) {
            RealSocket *end = &run->sockets[i][j];
            SocketReading reading = real_socket_reading(end);
            activity->acknowledged += reading.counts.acknowledged;
            if (reading.unacknowledged == 0)
                continue;
            SocketReading peer = real_socket_reading(end->peer);
            activity->data_waits |= peer.unread > 0 || peer.expects_data;
            activity->will_move |= peer.expects_data && peer.unread == 0;
        }
    }
}

static bool any_wants_cpu(const RealRun *run)
{
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        if (thread->finished == TIME_NEVER && !is_bystander(thread) && wants_cpu(thread))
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
    Activity activity = {0};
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
    int64_t patience = activity.data_waits ? PATIENCE_WITH_DATA : PATIENCE;
    return watch->quiet_looks >= patience + looks_for_links(run->scenario) && !any_wants_cpu(run);
}
