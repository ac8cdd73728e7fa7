#include "live/supervisor.h"

#include <sys/resource.h>

#include "live/deadlock.h"
#include "live/live.h"
#include "live/process_thread.h"
#include "sim/run.h"

/* The counters that only the kernel keeps, at one moment. */
typedef struct Snapshot {
    SimTime time;
    SimTime cpu_time;       /* of the threads */
    DirectionSummary *sent; /* at 2 * connection + side */
} Snapshot;

/* Begins with the CPU that the kernel chose for this process, so that runs side by side spread. */
static void choose_cpus(RealRun *run)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    int first = sched_getcpu();
    for (int i = 0; i < CPU_SETSIZE && CPU_COUNT(&run->cpus) < run->scenario->hosts[0].cpus; i++) {
        int cpu = (MAX(first, 0) + i) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &allowed))
            CPU_SET(cpu, &run->cpus);
    }
}

static void allow_many_sockets(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool open_now(RealSocket *end, GError **error)
{
    Opening opening = real_socket_open(end, error);
    if (opening == OPENING_DONE || opening == OPENING_FAILED)
        return opening == OPENING_DONE;
    return live_system_error(error, "connections.%s: cannot connect", end->spec->name);
}

/* Opens whatever the programs do not open themselves. */
static bool set_up_connection(RealSocket ends[2], const ConnectionSpec *spec, GError **error)
{
    if (!real_socket_listen(ends, spec, error))
        return false;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (spec->ends[side].opened_by_program)
            return true;
        if (!open_now(&ends[side], error))
            return false;
    }
    real_socket_stop_listening(&ends[SIDE_SERVER]);
    return true;
}

static bool set_up_connections(RealRun *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    allow_many_sockets();
    for (int i = 0; i < scenario->connection_count; i++) {
        run->sockets[i] = g_new0(RealSocket, 2 * real_run_copies(run, i));
        for (int copy = 0; copy < real_run_copies(run, i); copy++) {
            if (!set_up_connection(real_run_socket(run, i, copy, SIDE_CLIENT),
                                   &scenario->connections[i], error))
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
    return (Snapshot){
        .time = time,
        .cpu_time = clock_time(CLOCK_PROCESS_CPUTIME_ID) - clock_time(CLOCK_THREAD_CPUTIME_ID),
        .sent = g_new0(DirectionSummary, 2 * run->scenario->connection_count),
    };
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
        SimTime wake = run->origin + MIN(until, now + DEADLOCK_LOOK_GAP);
        if (!g_cond_wait_until(&run->news, &run->lock, wake / TIME_US + 1) &&
            deadlock_look(watch, run))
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
    double capacity = (double)MAX(covered, 1) * MAX(CPU_COUNT(&run->cpus), 1);
    summary->hosts[0].cpu_busy = CLAMP((double)(last.cpu_time - first->cpu_time) / capacity, 0, 1);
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

    DeadlockWatch watch = {0};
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

Summary *supervise_run(const Scenario *scenario, GString *warnings, GError **error)
{
    RealRun *run = g_new0(RealRun, 1);
    run->scenario = scenario;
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
