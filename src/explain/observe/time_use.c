#include "explain/observe/time_use.h"

#include "base/ring.h"
#include "explain/observe/followed_copies.h"
#include "explain/observe/goal.h"

enum {
    CHECKPOINTS = 256
};

typedef struct Checkpoint {
    SimTime time;
    double used[USE_COUNT]; /* nanoseconds up to then, with stalls still in them */
} Checkpoint;

typedef struct EndState {
    ProcessState state;
    Reason waiting;
    bool in_call;
    bool waits_here; /* its latest call is on this connection */
    SendLimit hold;
    int64_t in_flight;
    int64_t backlog; /* unsent and unread bytes */
} EndState;

typedef struct Flow {
    Checkpoint now;
    /* A stall is reported when it ends. These give the uses that its time is then taken from. */
    Checkpoint anchor; /* one that is older than any stall to come */
    Ring recent;       /* of Checkpoint */
    SimTime wire_until;
    SimTime softirq_seen;
    EndState ends[2];
    TimeSpent spent; /* in nanoseconds; `used` holds only what stalls took away */
} Flow;

typedef struct HostState {
    bool *in_softirq; /* for each CPU */
    int busy_cpus;
    SimTime since;
    SimTime softirq; /* with any CPU at it, up to `since` */
} HostState;

struct TimeUse {
    Observer observer;
    const Scenario *scenario;
    int connection;
    Flow *flows;
    HostState *hosts;
    /* For an end whose process has many copies of the connection: the one that each of its own
     * copies is at work on, or NOWHERE. Otherwise NULL. */
    int *attended[2];
};

const char *use_name(Use use)
{
    static const char *const names[] = {"wire", "cpu", "application", "event-loop", "other"};
    return names[use];
}

static SimTime softirq_until(const HostState *host, SimTime time)
{
    return host->softirq + (host->busy_cpus > 0 ? MAX(0, time - host->since) : 0);
}

static bool is_on_cpu(const EndState *end)
{
    return end->state == PROCESS_RUNNING || end->state == PROCESS_RUNNABLE;
}

static Use use_of_end(const EndState *end)
{
    if (end->waiting == REASON_WAIT_LOOP)
        return USE_LOOP;
    if (is_on_cpu(end))
        return end->in_call || end->state == PROCESS_RUNNABLE ? USE_CPU : USE_APPLICATION;
    return end->state == PROCESS_ENDED || end->waiting == REASON_WAIT_SLEEP ? USE_APPLICATION
                                                                            : USE_OTHER;
}

static SendLimit send_limit_of_end(const EndState *end)
{
    if (end->hold == SEND_LIMIT_PEER_WINDOW || end->hold == SEND_LIMIT_CWND || !end->waits_here)
        return end->hold;
    if (end->waiting == REASON_WAIT_SNDBUF)
        return SEND_LIMIT_SNDBUF;
    return end->waiting == REASON_WAIT_ACKS ? SEND_LIMIT_DRAIN : end->hold;
}

static void count_ends(Flow *flow, SimTime length)
{
    for (int side = 0; side < 2; side++) {
        const EndState *end = &flow->ends[side];
        EndTime *time = &flow->spent.ends[side];
        time->on_cpu += is_on_cpu(end) ? length : 0;
        if (end->state != PROCESS_ENDED && use_of_end(end) == USE_APPLICATION)
            time->in_application += length;
        time->limited[send_limit_of_end(end)] += length;
        time->in_flight += (double)end->in_flight * (double)length;
    }
}

/* How long the hosts of the flow's ends have handled input since this was last asked. */
static SimTime take_softirq(const TimeUse *use, Flow *flow, SimTime time)
{
    SimTime before = flow->softirq_seen;
    flow->softirq_seen = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        int host = scenario_end_host(use->scenario, use->connection, side);
        flow->softirq_seen += softirq_until(&use->hosts[host], time);
    }
    return flow->softirq_seen - before;
}

static void keep_checkpoint(Flow *flow)
{
    if (flow->recent.count == CHECKPOINTS)
        ring_pop(&flow->recent);
    *RING_PUSH(&flow->recent, Checkpoint) = flow->now;
}

static void advance(const TimeUse *use, Flow *flow, SimTime time)
{
    SimTime length = time - flow->now.time;
    SimTime softirq = take_softirq(use, flow, time);
    if (length <= 0)
        return;
    SimTime on_wire = CLAMP(flow->wire_until - flow->now.time, 0, length);
    SimTime in_softirq = MIN(softirq, length - on_wire);
    Use client = use_of_end(&flow->ends[SIDE_CLIENT]);
    Use server = use_of_end(&flow->ends[SIDE_SERVER]);
    keep_checkpoint(flow);
    flow->now.used[USE_WIRE] += on_wire;
    flow->now.used[USE_CPU] += in_softirq;
    if (on_wire > 0 && on_wire < length) {
        flow->now.time += on_wire + in_softirq;
        keep_checkpoint(flow);
    }
    flow->now.used[MIN(client, server)] += length - on_wire - in_softirq;
    flow->now.time = time;
    count_ends(flow, length);
}

/* The checkpoints on either side of `time`. */
static void find_checkpoints(const Flow *flow, SimTime time, const Checkpoint **before,
                             const Checkpoint **after)
{
    *after = &flow->now;
    for (uint32_t i = flow->recent.count; i-- > 0;) {
        *before = RING_AT(&flow->recent, Checkpoint, i);
        if ((*before)->time <= time)
            return;
        *after = *before;
    }
    *before = &flow->anchor;
}

/* The time of a stall is taken from idle waiting first, and then evenly from what else was done. */
static void count_stall(Flow *flow, const StallRecord *stall)
{
    SimTime start = MAX(stall->start, flow->anchor.time);
    SimTime end = MIN(stall->end, flow->now.time);
    if (end <= start)
        return;
    const Checkpoint *from = NULL;
    const Checkpoint *last = NULL;
    const Checkpoint *to = NULL;
    find_checkpoints(flow, start, &from, &to);
    find_checkpoints(flow, end - 1, &last, &to);
    double around[USE_COUNT];
    double busy = 0;
    for (int i = 0; i < USE_COUNT; i++) {
        around[i] = MIN(to->used[i] - from->used[i], flow->now.used[i] - flow->spent.used[i]);
        busy += i == USE_OTHER ? 0 : around[i];
    }
    double idle = MIN(around[USE_OTHER], (double)(end - start));
    flow->spent.used[USE_OTHER] += idle;
    for (int i = 0; busy > 0 && i < USE_OTHER; i++)
        flow->spent.used[i] += ((double)(end - start) - idle) * around[i] / busy;
    flow->spent.stalled[stall->cause] += end - start;
    flow->anchor = *last;
}

static SendLimit send_limit_of_hold(const BuffersRecord *buffers)
{
    SendLimit narrower =
        buffers->peer_window <= buffers->cwnd ? SEND_LIMIT_PEER_WINDOW : SEND_LIMIT_CWND;
    switch (buffers->held) {
    case REASON_HOLD_WINDOW:
        return SEND_LIMIT_PEER_WINDOW;
    case REASON_HOLD_CWND:
    case REASON_HOLD_REPAIR:
        return SEND_LIMIT_CWND;
    case REASON_HOLD_NAGLE:
        return SEND_LIMIT_NAGLE;
    case REASON_HOLD_DEFERRED:
    case REASON_HOLD_PACING:
        return buffers->unsent + buffers->unacknowledged > MIN(buffers->peer_window, buffers->cwnd)
                   ? narrower
                   : SEND_LIMIT_NONE;
    default:
        return SEND_LIMIT_NONE;
    }
}

static void note_cpu(HostState *host, const Record *record)
{
    bool *in_softirq = &host->in_softirq[record->place.cpu];
    host->softirq = softirq_until(host, record->time);
    host->since = record->time;
    host->busy_cpus += (record->cpu == CPU_SOFTIRQ) - *in_softirq;
    *in_softirq = record->cpu == CPU_SOFTIRQ;
}

/* Brought up to the record's time; NULL if that copy is not followed. */
static Flow *flow_at(const TimeUse *use, int copy, const Record *record)
{
    int number = followed_number(use->scenario, use->connection, copy);
    if (number == NOWHERE)
        return NULL;
    advance(use, &use->flows[number], record->time);
    return &use->flows[number];
}

static void set_state(Flow *flow, Side side, ProcessState state, Reason waiting)
{
    if (flow) {
        flow->ends[side].state = state;
        flow->ends[side].waiting = waiting;
    }
}

static void attend_to(const TimeUse *use, const Record *record, Side side, int copy)
{
    int *attended = &use->attended[side][record->place.process_copy];
    if (*attended == copy)
        return;
    set_state(flow_at(use, *attended, record), side, PROCESS_BLOCKED, REASON_NONE);
    set_state(flow_at(use, copy, record), side, PROCESS_RUNNING, REASON_NONE);
    *attended = copy;
}

static void note_task(const TimeUse *use, const Record *record, Side side)
{
    int copy = record->place.connection == use->connection ? record->place.copy : NOWHERE;
    ProcessState state = record->task.state;
    if (state == PROCESS_RUNNING || record->task.before == PROCESS_RUNNING)
        attend_to(use, record, side, state == PROCESS_RUNNING ? copy : NOWHERE);
    if (state != PROCESS_RUNNING)
        set_state(flow_at(use, copy, record), side, PROCESS_BLOCKED,
                  state == PROCESS_ENDED ? REASON_NONE : record->reason);
}

static void note_end(const TimeUse *use, const Record *record, Side side)
{
    const Place *place = &record->place;
    bool is_here = place->connection == use->connection;
    if (record->kind == RECORD_TASK) {
        note_task(use, record, side);
        return;
    }
    if (use->attended[side] && record->kind == RECORD_CALL && place->connection != NOWHERE &&
        scenario_port_owner(use->scenario, place->connection) ==
            scenario_port_owner(use->scenario, use->connection))
        attend_to(use, record, side,
                  is_here && record->call.kind != CALL_ACCEPT ? place->copy : NOWHERE);
    int copy = place->process_copy;
    Flow *flow = flow_at(use, use->attended[side] ? use->attended[side][copy] : copy, record);
    if (flow && record->kind == RECORD_PROCESS) {
        set_state(flow, side, record->process, record->reason);
    } else if (flow) {
        flow->ends[side].in_call = record->kind == RECORD_CALL;
        flow->ends[side].waits_here = is_here;
    }
}

static void note_buffers(const TimeUse *use, Flow *flow, const Record *record)
{
    EndState *end = &flow->ends[record->place.side];
    EndTime *time = &flow->spent.ends[record->place.side];
    if (flow->ends[0].backlog + flow->ends[1].backlog == 0) {
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            flow->spent.ends[side].behind_since = record->time;
            flow->spent.ends[side].most_unread = 0;
        }
    }
    end->backlog = record->buffers.unread + record->buffers.unsent;
    time->most_unread = MAX(time->most_unread, record->buffers.unread);
    if (end->hold == send_limit_of_hold(&record->buffers) &&
        end->in_flight == record->buffers.unacknowledged)
        return;
    advance(use, flow, record->time);
    end->hold = send_limit_of_hold(&record->buffers);
    end->in_flight = record->buffers.unacknowledged;
}

static void note_connection(const TimeUse *use, const Record *record)
{
    int number = followed_number(use->scenario, use->connection, record->place.copy);
    if (number == NOWHERE)
        return;
    Flow *flow = &use->flows[number];
    if (record->kind == RECORD_BUFFERS) {
        note_buffers(use, flow, record);
        return;
    }
    advance(use, flow, record->time);
    if (record->kind == RECORD_STALL)
        count_stall(flow, &record->stall);
    else if (record->segment.arrival != TIME_NEVER &&
             use->scenario->connections[use->connection].link != NO_LINK)
        flow->wire_until = MAX(flow->wire_until, record->segment.arrival);
}

static void observe(Observer *observer, const Record *record)
{
    const TimeUse *use = (TimeUse *)observer;
    const EndSpec *ends = use->scenario->connections[use->connection].ends;
    if (record->kind == RECORD_CPU) {
        note_cpu(&use->hosts[record->place.host], record);
    } else if (record->kind == RECORD_PROCESS || record->kind == RECORD_CALL ||
               record->kind == RECORD_RETURN || record->kind == RECORD_TASK) {
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            if (record->place.process == ends[side].process)
                note_end(use, record, side);
        }
    } else if (record->place.connection == use->connection) {
        note_connection(use, record);
    }
}

static int *new_attention(const Scenario *scenario, int connection, Side side)
{
    const ConnectionSpec *spec = &scenario->connections[connection];
    const ProcessSpec *process = &scenario->processes[spec->ends[side].process];
    if (!process->program.has_event_loop &&
        process->copies == scenario_connection_copies(scenario, connection) &&
        (side == SIDE_CLIENT || !(spec->shared_listener || spec->one_port)))
        return NULL;
    int *attended = g_new(int, process->copies);
    for (int i = 0; i < process->copies; i++)
        attended[i] = NOWHERE;
    return attended;
}

TimeUse *time_use_new(const Scenario *scenario, int connection)
{
    const unsigned kinds = RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_BUFFERS) |
                           RECORD_BIT(RECORD_CALL) | RECORD_BIT(RECORD_RETURN) |
                           RECORD_BIT(RECORD_PROCESS) | RECORD_BIT(RECORD_CPU) |
                           RECORD_BIT(RECORD_STALL) | RECORD_BIT(RECORD_TASK);
    TimeUse *use = g_new(TimeUse, 1);
    *use = (TimeUse){.observer = {kinds, observe},
                     .scenario = scenario,
                     .connection = connection,
                     .flows = g_new(Flow, followed_copies(scenario, connection)),
                     .hosts = g_new0(HostState, scenario->host_count),
                     .attended = {new_attention(scenario, connection, SIDE_CLIENT),
                                  new_attention(scenario, connection, SIDE_SERVER)}};
    Flow start = {.now.time = scenario->warmup, .anchor.time = scenario->warmup};
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        start.ends[side].state = use->attended[side] ? PROCESS_BLOCKED : PROCESS_RUNNABLE;
    for (int i = 0; i < followed_copies(scenario, connection); i++)
        use->flows[i] = start;
    for (int i = 0; i < scenario->host_count; i++)
        use->hosts[i].in_softirq = g_new0(bool, scenario->hosts[i].cpus);
    return use;
}

void time_use_free(TimeUse *use)
{
    if (!use)
        return;
    for (int i = 0; i < followed_copies(use->scenario, use->connection); i++)
        ring_clear(&use->flows[i].recent);
    for (int i = 0; i < use->scenario->host_count; i++)
        g_free(use->hosts[i].in_softirq);
    g_free(use->flows);
    g_free(use->hosts);
    g_free(use->attended[SIDE_CLIENT]);
    g_free(use->attended[SIDE_SERVER]);
    g_free(use);
}

Observer *time_use_observer(TimeUse *use)
{
    return &use->observer;
}

static void add_flow(TimeSpent *total, const Flow *flow, double scale)
{
    for (int i = 0; i < CAUSE_COUNT; i++)
        total->stalled[i] += flow->spent.stalled[i] * scale;
    for (int i = 0; i < USE_COUNT; i++)
        total->used[i] += MAX(0, flow->now.used[i] - flow->spent.used[i]) * scale;
    for (int side = 0; side < 2; side++) {
        const EndTime *end = &flow->spent.ends[side];
        if (end->most_unread > total->ends[side].most_unread) {
            total->ends[side].most_unread = end->most_unread;
            total->ends[side].behind_since = end->behind_since;
        }
        total->ends[side].on_cpu += end->on_cpu * scale;
        total->ends[side].in_flight += end->in_flight * scale;
        total->ends[side].in_application += end->in_application * scale;
        for (int i = 0; i < SEND_LIMIT_COUNT; i++)
            total->ends[side].limited[i] += end->limited[i] * scale;
    }
}

/* The summary has every copy's stalls, so the sample only divides the rest of the time. */
static void take_stalls_from(const Summary *summary, const TimeUse *use, TimeSpent *total)
{
    int copies = scenario_connection_copies(use->scenario, use->connection);
    double rest = time_to_s(summary->end - summary->start);
    double sampled = 0;
    for (StallCause cause = 0; cause < CAUSE_COUNT; cause++) {
        SimTime stalled = connection_stalled(&summary->connections[use->connection], cause);
        total->stalled[cause] = MIN(rest, time_to_s(stalled) / copies);
        rest -= total->stalled[cause];
    }
    for (int i = 0; i < USE_COUNT; i++)
        sampled += total->used[i];
    for (int i = 0; i < USE_COUNT; i++)
        total->used[i] = rest * (sampled > 0 ? total->used[i] / sampled : i == USE_OTHER);
}

TimeSpent time_use_finish(TimeUse *use, const Summary *summary)
{
    TimeSpent total = {0};
    int copies = followed_copies(use->scenario, use->connection);
    for (int i = 0; i < copies; i++) {
        advance(use, &use->flows[i], summary->end);
        add_flow(&total, &use->flows[i], 1 / (double)TIME_S / copies);
    }
    if (followed_stride(use->scenario, use->connection) > 1)
        take_stalls_from(summary, use, &total);
    return total;
}
