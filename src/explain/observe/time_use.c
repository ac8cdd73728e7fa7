#include "explain/observe/time_use.h"

#include "base/ring.h"
#include "explain/observe/flow_index.h"

enum {
    CHECKPOINTS = 256,
    FRAMING_BYTES = 38, /* Ethernet's preamble, header, checksum and gap */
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
} EndState;

typedef struct Flow {
    int connection;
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
    FlowIndex numbers;
    Flow *flows;
    HostState *hosts;
    int64_t (*link_bytes)[2]; /* for each link, by the sending host */
};

const char *use_name(Use use)
{
    static const char *const names[] = {"wire", "cpu", "application", "other"};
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
        int host = scenario_end_host(use->scenario, flow->connection, side);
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

static void note_end(const TimeUse *use, const Record *record, EndRef ref)
{
    int index = flow_index_find(&use->numbers, ref.connection, record->place.copy);
    if (index == NOWHERE)
        return;
    Flow *flow = &use->flows[index];
    EndState *end = &flow->ends[ref.side];
    advance(use, flow, record->time);
    if (record->kind == RECORD_PROCESS) {
        end->state = record->process;
        end->waiting = record->reason;
    } else {
        end->in_call = record->kind == RECORD_CALL;
        end->waits_here = record->place.connection == flow->connection;
    }
}

static void note_process(const TimeUse *use, const Record *record)
{
    const ProcessSpec *process = &use->scenario->processes[record->place.process];
    for (int slot = 0; slot < process->end_count; slot++) {
        EndRef own = process->ends[slot];
        for (int i = own.connection; scenario_end_covers(use->scenario, own, i); i++)
            note_end(use, record, (EndRef){i, own.side});
    }
}

static int64_t *link_bytes_from(const TimeUse *use, int connection, Side side)
{
    const ConnectionSpec *spec = &use->scenario->connections[connection];
    for (int i = 0; i < spec->hop_count; i++) {
        Hop hop = connection_hop(spec, side, i);
        if (hop.link == spec->link)
            return &use->link_bytes[hop.link][hop.from];
    }
    return NULL;
}

static void note_connection(const TimeUse *use, const Record *record)
{
    const Place *place = &record->place;
    bool travels = record->kind == RECORD_SENT && record->segment.arrival != TIME_NEVER;
    int64_t *bytes = travels ? link_bytes_from(use, place->connection, place->side) : NULL;
    if (bytes && record->segment.arrival >= use->scenario->warmup)
        *bytes += record->segment.length + record->segment.header_bytes + FRAMING_BYTES;
    int index = flow_index_find(&use->numbers, place->connection, place->copy);
    if (index == NOWHERE)
        return;
    Flow *flow = &use->flows[index];
    EndState *end = &flow->ends[place->side];
    if (record->kind == RECORD_BUFFERS && end->hold == send_limit_of_hold(&record->buffers) &&
        end->in_flight == record->buffers.unacknowledged)
        return;
    advance(use, flow, record->time);
    if (bytes) {
        flow->wire_until = MAX(flow->wire_until, record->segment.arrival);
    } else if (record->kind == RECORD_BUFFERS) {
        end->hold = send_limit_of_hold(&record->buffers);
        end->in_flight = record->buffers.unacknowledged;
    } else if (record->kind == RECORD_STALL) {
        count_stall(flow, &record->stall);
    }
}

static void observe(Observer *observer, const Record *record)
{
    const TimeUse *use = (TimeUse *)observer;
    if (record->kind == RECORD_CPU)
        note_cpu(&use->hosts[record->place.host], record);
    else if (record->kind == RECORD_PROCESS || record->kind == RECORD_CALL ||
             record->kind == RECORD_RETURN)
        note_process(use, record);
    else
        note_connection(use, record);
}

TimeUse *time_use_new(const Scenario *scenario)
{
    const unsigned kinds = RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_BUFFERS) |
                           RECORD_BIT(RECORD_CALL) | RECORD_BIT(RECORD_RETURN) |
                           RECORD_BIT(RECORD_PROCESS) | RECORD_BIT(RECORD_CPU) |
                           RECORD_BIT(RECORD_STALL);
    TimeUse *use = g_new(TimeUse, 1);
    *use = (TimeUse){.observer = {kinds, observe},
                     .scenario = scenario,
                     .numbers = flow_index_of(scenario),
                     .hosts = g_new0(HostState, scenario->host_count),
                     .link_bytes = g_malloc0_n(scenario->link_count, sizeof(*use->link_bytes))};
    use->flows = g_new(Flow, use->numbers.count);
    for (int i = 0; i < scenario->connection_count; i++) {
        for (int flow = use->numbers.first[i]; flow < use->numbers.first[i + 1]; flow++)
            use->flows[flow] =
                (Flow){.connection = i,
                       .now.time = scenario->warmup,
                       .anchor.time = scenario->warmup,
                       .ends = {{.state = PROCESS_RUNNABLE}, {.state = PROCESS_RUNNABLE}}};
    }
    for (int i = 0; i < scenario->host_count; i++)
        use->hosts[i].in_softirq = g_new0(bool, scenario->hosts[i].cpus);
    return use;
}

void time_use_free(TimeUse *use)
{
    if (!use)
        return;
    for (int i = 0; i < use->numbers.count; i++)
        ring_clear(&use->flows[i].recent);
    for (int i = 0; i < use->scenario->host_count; i++)
        g_free(use->hosts[i].in_softirq);
    flow_index_clear(&use->numbers);
    g_free(use->flows);
    g_free(use->hosts);
    g_free(use->link_bytes);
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
        total->ends[side].on_cpu += end->on_cpu * scale;
        total->ends[side].in_flight += end->in_flight * scale;
        total->ends[side].in_application += end->in_application * scale;
        for (int i = 0; i < SEND_LIMIT_COUNT; i++)
            total->ends[side].limited[i] += end->limited[i] * scale;
    }
}

TimeSpent time_use_of(TimeUse *use, int connection, SimTime end)
{
    TimeSpent total = {0};
    int copies = flow_index_copies(&use->numbers, connection);
    for (int copy = 0; copy < copies; copy++) {
        Flow *flow = &use->flows[flow_index_find(&use->numbers, connection, copy)];
        advance(use, flow, end);
        add_flow(&total, flow, 1 / (double)TIME_S / copies);
    }
    int link = use->scenario->connections[connection].link;
    for (Side side = SIDE_CLIENT; link != NO_LINK && side <= SIDE_SERVER; side++)
        total.ends[side].link_busy = 8 * (double)*link_bytes_from(use, connection, side) /
                                     (double)use->scenario->links[link].bits_per_s;
    return total;
}
