#include "live/supervisor.h"

#include "base/text/human_text.h"
#include "live/connection_setup.h"
#include "live/deadlock.h"
#include "live/live.h"
#include "live/process_thread.h"
#include "sim/run.h"

/* The counters that only the kernel keeps, at one moment. */
typedef struct Snapshot {
    SimTime time;
    SimTime *cpu_times; /* of each host's threads */
    ConnectionSummary *connections;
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

/* The caller holds the run's lock. */
static bool start_threads(RealRun *run, GError **error)
{
    for (int i = 0; i < run->scenario->process_count; i++) {
        const ProcessSpec *process = &run->scenario->processes[i];
        run->first_threads[i] = (int)run->threads->len;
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
static DirectionSummary count_sent(const SocketCounts *sender, const SocketCounts *receiver)
{
    return (DirectionSummary){.bytes = receiver->bytes_read,
                              .segments = MAX(sender->segments_out, receiver->segments_in),
                              .retransmits = sender->retransmits,
                              .drops = receiver->drops_in};
}

static Snapshot blank_snapshot(const RealRun *run, SimTime time)
{
    Snapshot snapshot = {
        .time = time,
        .cpu_times = g_new0(SimTime, run->scenario->host_count),
        .connections = g_new0(ConnectionSummary, run->scenario->connection_count),
    };
    for (guint i = 0; i < run->threads->len; i++) {
        const ProcessThread *thread = run->threads->pdata[i];
        snapshot.cpu_times[thread->spec->host] +=
            thread->finished == TIME_NEVER ? clock_time(thread->cpu_clock) : thread->cpu_time;
    }
    return snapshot;
}

static Snapshot take_snapshot(const RealRun *run)
{
    Snapshot snapshot = blank_snapshot(run, real_run_now(run));
    for (int i = 0; i < run->scenario->connection_count; i++) {
        EndTotals client = real_end_totals(&run->connections[i].ends[SIDE_CLIENT]);
        EndTotals server = real_end_totals(&run->connections[i].ends[SIDE_SERVER]);
        snapshot.connections[i] = (ConnectionSummary){
            .from = {count_sent(&client.counts, &server.counts),
                     count_sent(&server.counts, &client.counts)},
            .ends = {client.sizes, server.sizes},
        };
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

/* Returns ENDED_DURATION at `until`, or sooner if a thread has failed or only idle servers
 * and background processes are left. */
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
            return deadlock_has_victim(run) ? ENDED_DEADLOCK : ENDED_DURATION;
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
        if (!thread->spec->background)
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
        summary->marks[i].count = tally->count;
        summary_set_mark_times(&summary->marks[i], &tally->intervals, &tally->latencies);
        g_mutex_unlock(&tally->lock);
    }
}

/* The threads leave the warm-up's bytes out by themselves. */
static void sum_connections(const RealRun *run, const Snapshot *first, const Snapshot *last,
                            Summary *summary)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        summary->connections[i] = last->connections[i];
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            const DirectionSummary *before = &first->connections[i].from[side];
            DirectionSummary *sent = &summary->connections[i].from[side];
            sent->segments -= before->segments;
            sent->retransmits -= before->retransmits;
            sent->drops -= before->drops;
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
    run->first_threads = g_new0(int, scenario->process_count);
    run->connections = g_new0(RealConnection, scenario->connection_count);
    run->marks = g_new0(MarkTally, scenario->mark_count);
    choose_cpus(run);

    g_mutex_lock(&run->lock);
    if (!start_threads(run, error) || !connections_set_up(run, warnings, error))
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
