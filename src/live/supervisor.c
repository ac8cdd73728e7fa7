#include "live/supervisor.h"

#include <poll.h>

#include "base/text/human_text.h"
#include "live/deadlock.h"
#include "live/live.h"
#include "live/namespace.h"
#include "live/network_plan.h"
#include "live/process_thread.h"
#include "sim/run.h"

/* The counters that only the kernel keeps, at one moment. */
typedef struct Snapshot {
    SimTime time;
    SimTime *cpu_times;     /* of each host's threads */
    DirectionSummary *sent; /* at 2 * connection + side */
} Snapshot;

/* Hosts get CPUs of their own while there are any. The first is the one that the kernel chose for
 * this process, so that runs side by side spread. */
static void choose_cpus(RealRun *run)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    int cpu = MAX(sched_getcpu(), 0);
    for (int host = 0; host < run->scenario->host_count; host++) {
        int wanted = MIN(run->scenario->hosts[host].cpus, CPU_COUNT(&allowed));
        for (; CPU_COUNT(&run->cpus[host]) < wanted; cpu = (cpu + 1) % CPU_SETSIZE) {
            if (CPU_ISSET(cpu, &allowed))
                CPU_SET(cpu, &run->cpus[host]);
        }
    }
}

static bool enter_host_of(const RealRun *run, int connection, Side side, GError **error)
{
    int host = scenario_end_host(run->scenario, connection, side);
    return namespace_enter(run->namespaces[host], error);
}

static bool open_now(RealSocket *end, GError **error)
{
    Opening opening = real_socket_open(end, error);
    if (opening == OPENING_PENDING) {
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){end->descriptor, POLLOUT, 0}, 1, -1));
        opening = real_socket_finish_connecting(end, error);
    }
    if (opening == OPENING_DONE || opening == OPENING_FAILED)
        return opening == OPENING_DONE;
    return live_system_error(error, "connections.%s: cannot connect", end->spec->name);
}

/* Opens whatever the programs do not open themselves, unless its handshake crosses a link. That
 * takes time, so the threads make it at time 0, as the simulation does. */
static bool set_up_connection(const RealRun *run, int connection, RealSocket ends[2],
                              GError **error)
{
    const ConnectionSpec *spec = &run->scenario->connections[connection];
    g_autofree char *address = network_address(run->scenario, connection, SIDE_SERVER);
    real_socket_init(ends, run->scenario, connection);
    if (!enter_host_of(run, connection, SIDE_SERVER, error) ||
        !real_socket_listen(&ends[SIDE_SERVER], address, error))
        return false;
    if (spec->hop_count > 0 && spec->transport == TRANSPORT_TCP)
        return true;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (spec->ends[side].opened_by_program)
            return true;
        if (!enter_host_of(run, connection, side, error) || !open_now(&ends[side], error))
            return false;
    }
    real_socket_stop_listening(&ends[SIDE_SERVER]);
    return true;
}

static bool set_up_connections(RealRun *run, GError **error)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        run->sockets[i] = g_new0(RealSocket, 2 * real_run_copies(run, i));
        for (int copy = 0; copy < real_run_copies(run, i); copy++) {
            if (!set_up_connection(run, i, real_run_socket(run, i, copy, SIDE_CLIENT), error))
                return false;
        }
    }
    return true;
}

/* The caller holds the run's lock. */
static bool start_threads(RealRun *run, GError **error)
{
    for (int i = 0; i < run->scenario->process_count; i++) {
        const ProcessSpec *process = &run->scenario->processes[i];
        for (int copy = 0; copy < process->copies; copy++) {
            ProcessThread *thread = process_thread_start(run, i, copy, error);
            if (!thread)
                return false;
            g_ptr_array_add(run->threads, thread);
            run->unready++;
            run->foreground += !process->background;
        }
    }
    while (run->unready > 0)
        g_cond_wait(&run->news, &run->lock);
    return true;
}

/* A socket cannot be asked once it is closed, but its peer may have counted what it sent then. */
static void add_sent(DirectionSummary *sent, const SocketCounts *sender,
                     const SocketCounts *receiver)
{
    sent->segments += MAX(sender->segments_out, receiver->segments_in);
    sent->retransmits += sender->retransmits;
    sent->drops += receiver->drops_in;
}

static Snapshot blank_snapshot(const RealRun *run, SimTime time)
{
    Snapshot snapshot = {
        .time = time,
        .cpu_times = g_new0(SimTime, run->scenario->host_count),
        .sent = g_new0(DirectionSummary, 2 * run->scenario->connection_count),
    };
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        snapshot.cpu_times[run->scenario->processes[thread->process].host] +=
            thread->finished == TIME_NEVER ? clock_time(thread->cpu_clock) : thread->cpu_time;
    }
    return snapshot;
}

static Snapshot take_snapshot(const RealRun *run)
{
    Snapshot snapshot = blank_snapshot(run, real_run_now(run));
    for (int i = 0; i < run->scenario->connection_count; i++) {
        for (int copy = 0; copy < real_run_copies(run, i); copy++) {
            SocketReading client = real_socket_reading(real_run_socket(run, i, copy, SIDE_CLIENT));
            SocketReading server = real_socket_reading(real_run_socket(run, i, copy, SIDE_SERVER));
            add_sent(&snapshot.sent[2 * i + SIDE_CLIENT], &client.counts, &server.counts);
            add_sent(&snapshot.sent[2 * i + SIDE_SERVER], &server.counts, &client.counts);
        }
    }
    return snapshot;
}

/* What the threads may still use. If that is nothing, the run has an error. */
static SimTime cpu_time_left(RealRun *run)
{
    if (run->max_cpu == TIME_NEVER)
        return TIME_NEVER;
    SimTime used = clock_time(CLOCK_PROCESS_CPUTIME_ID) - clock_time(CLOCK_THREAD_CPUTIME_ID);
    if (used < run->max_cpu)
        return MAX(run->max_cpu - used, TIME_MS);
    g_autofree char *limit = human_time(run->max_cpu);
    g_set_error(&run->error, LIVE_ERROR, LIVE_ERROR_STOPPED,
                "the real run used the %s of CPU time that --max-cpu allows", limit);
    return 0;
}

/* Returns ENDED_DURATION at `until`, or sooner if a thread has failed. */
static Ending watch_until(RealRun *run, DeadlockWatch *watch, SimTime until)
{
    bool has_foreground = false;
    for (int i = 0; i < run->scenario->process_count; i++)
        has_foreground |= !run->scenario->processes[i].background;
    while (!run->error) {
        if (has_foreground && run->foreground == 0)
            return ENDED_FINISHED;
        SimTime now = real_run_now(run);
        if (now >= until)
            break;
        SimTime allowed = cpu_time_left(run);
        SimTime wake = MIN(until, MIN(watch->next_look, now + MIN(allowed, DEADLOCK_LOOK_GAP)));
        g_cond_wait_until(&run->news, &run->lock, (run->origin + wake) / TIME_US + 1);
        if (deadlock_look(watch, run))
            return ENDED_DEADLOCK;
    }
    return ENDED_DURATION;
}

/* Programs that end after the duration count as cut off by it, however late this check runs. */
static void sum_processes(const RealRun *run, Summary *summary)
{
    const Scenario *scenario = run->scenario;
    SimTime last_foreground = 0;
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        ProcessSummary *process = &summary->processes[thread->process];
        SimTime finished = thread->finished <= scenario->duration ? thread->finished : TIME_NEVER;
        process->finished = thread->copy == 0 ? finished : MAX(process->finished, finished);
        process->cut_short |= thread->cut_short;
        if (!scenario->processes[thread->process].background)
            last_foreground = MAX(last_foreground, finished);
    }
    if (summary->ended == ENDED_FINISHED && last_foreground == TIME_NEVER)
        summary->ended = ENDED_DURATION;
    summary->start = scenario->warmup;
    summary->end = summary->ended == ENDED_FINISHED ? last_foreground : scenario->duration;
    for (int i = 0; i < scenario->process_count; i++) {
        if (summary->processes[i].finished > summary->end)
            summary->processes[i].finished = TIME_NEVER;
    }
}

static void sum_marks(const RealRun *run, Summary *summary)
{
    for (int i = 0; i < run->scenario->mark_count; i++) {
        MarkTally *tally = &run->marks[i];
        g_mutex_lock(&tally->lock);
        summary->marks[i] = (MarkSummary){.count = tally->count,
                                          .intervals = tally->intervals.count,
                                          .p50 = histogram_percentile(&tally->intervals, 50),
                                          .p99 = histogram_percentile(&tally->intervals, 99),
                                          .max = tally->intervals.max};
        g_mutex_unlock(&tally->lock);
    }
}

static void sum_connections(const RealRun *run, const Snapshot *first, const Snapshot *last,
                            Summary *summary)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            const DirectionSummary *before = &first->sent[2 * i + (int)side];
            const DirectionSummary *after = &last->sent[2 * i + (int)side];
            DirectionSummary *sent = &summary->connections[i].from[side];
            sent->segments = after->segments - before->segments;
            sent->retransmits = after->retransmits - before->retransmits;
            sent->drops = after->drops - before->drops;
            for (int copy = 0; copy < real_run_copies(run, i); copy++)
                sent->bytes += real_run_socket(run, i, copy, side_other(side))->bytes_read;
            summary->connections[i].ends[side] =
                real_socket_reading(real_run_socket(run, i, 0, side)).sizes;
        }
    }
}

static Summary *summarize(const RealRun *run, const Snapshot *first, Ending ended)
{
    Snapshot last = take_snapshot(run);
    Summary *summary = summary_new(run->scenario);
    summary->ended = ended;
    sum_processes(run, summary);
    sum_marks(run, summary);
    sum_connections(run, first, &last, summary);
    SimTime covered = MAX(last.time, summary->end) - first->time;
    for (int i = 0; i < run->scenario->host_count; i++) {
        double capacity = (double)MAX(covered, 1) * MAX(CPU_COUNT(&run->cpus[i]), 1);
        double used = (double)(last.cpu_times[i] - first->cpu_times[i]);
        summary->hosts[i].cpu_busy = CLAMP(used / capacity, 0, 1);
    }
    return summary;
}

/* The caller holds the run's lock, which is let go only while waiting. */
static Summary *perform(RealRun *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    Snapshot first = blank_snapshot(run, 0);
    run->origin = clock_time(CLOCK_MONOTONIC);
    run->started = true;
    g_cond_broadcast(&run->gate);

    DeadlockWatch watch = {.next_look = DEADLOCK_LOOK_GAP};
    Ending ended = ENDED_DURATION;
    if (scenario->warmup > 0) {
        ended = watch_until(run, &watch, scenario->warmup);
        first = take_snapshot(run);
    }
    if (ended == ENDED_DURATION)
        ended = watch_until(run, &watch, scenario->duration);
    if (run->error) {
        g_propagate_error(error, run->error);
        return NULL;
    }
    Summary *summary = summarize(run, &first, ended);
    if (summary->end >= summary->start)
        return summary;
    g_set_error_literal(error, RUN_ERROR, RUN_ERROR_WARMUP,
                        "warmup: the real run ended before its warm-up did");
    return NULL;
}

Summary *supervise_run(const RunSetting *setting, GString *warnings, GError **error)
{
    const Scenario *scenario = setting->scenario;
    RealRun *run = g_new0(RealRun, 1);
    run->scenario = scenario;
    run->namespaces = setting->namespaces;
    run->groups = setting->groups;
    run->max_cpu = setting->max_cpu;
    run->cpus = g_new0(cpu_set_t, scenario->host_count);
    run->sequences = sequences_deal(scenario);
    run->threads = g_ptr_array_new();
    run->sockets = g_new0(RealSocket *, scenario->connection_count);
    run->marks = g_new0(MarkTally, scenario->mark_count);
    choose_cpus(run);

    g_mutex_lock(&run->lock);
    if (!start_threads(run, error) || !set_up_connections(run, error))
        return NULL;
    Summary *summary = perform(run, error);
    if (run->nice_refused)
        g_string_append(warnings, "a nice value was left out of the real run, because raising a "
                                  "priority needs privileges\n");
    if (run->ports_ran_out)
        g_string_append(warnings, "the real run used up its ports, and waited for closed "
                                  "connections to release them\n");
    return summary;
}
