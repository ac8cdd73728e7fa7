#include "export/timeline.h"

#include <string.h>

#include "export/task_tracks.h"

#define COUNTERS(X) \
    X(sndbuf)       \
    X(send_charge)  \
    X(unsent)       \
    X(unacknowledged) X(rcvbuf) X(receive_charge) X(unread) X(offered) X(peer_window) X(cwnd)

#define COUNTER_NAMES(member) {"client " #member, "server " #member},
static const char *const counter_names[][2] = {COUNTERS(COUNTER_NAMES)};

enum {
    COUNTER_COUNT = G_N_ELEMENTS(counter_names),
    NAME_SIZE = 64,
    NO_CALL = -1,
};

/* The latest slice of a track. It lasts until the next record for that track. */
typedef struct OpenSlice {
    TrackId id;
    SimTime since;
    int state;
    Reason reason;
    int process; /* on a CPU */
    int copy;
    int64_t bytes; /* in a call */
} OpenSlice;

typedef struct ProcessTracks {
    OpenSlice state;
    OpenSlice call;
} ProcessTracks;

typedef struct EndTracks {
    TrackId packets;
    GArray *stalls; /* of OpenSlice, one a track; `since` is the end of its last stall */
    int64_t counters[COUNTER_COUNT];
} EndTracks;

typedef struct ConnectionTracks {
    int group;
    EndTracks ends[2];
} ConnectionTracks;

typedef struct Timeline {
    Observer observer;
    const Scenario *scenario;
    TraceEvents events;
    bool in_span;
    OpenSlice **cpus;               /* by host and CPU */
    ProcessTracks **processes;      /* by process and copy */
    ConnectionTracks **connections; /* by connection and copy */
    TaskTracks *tasks;
} Timeline;

static void add_reason(TraceEvents *events, const char *key, Reason reason)
{
    if (reason != REASON_NONE)
        trace_events_word(events, key, reason_name(reason));
}

static void add_explanation(TraceEvents *events, Reason reason)
{
    add_reason(events, "reason", reason);
    if (reason != REASON_NONE)
        trace_events_word(events, "because", reason_clause(reason));
}

static void end_cpu_slice(Timeline *timeline, const OpenSlice *slice, SimTime now)
{
    const char *activity = cpu_activity_name(slice->state);
    bool owned = slice->state >= CPU_SWITCHING && slice->process != NOWHERE;
    const char *name = owned ? timeline->scenario->processes[slice->process].name : activity;
    if (slice->state == CPU_IDLE ||
        !trace_events_slice(&timeline->events, slice->id, "cpu", name, slice->since, now))
        return;
    trace_events_word(&timeline->events, "activity", activity);
    if (owned)
        trace_events_integer(&timeline->events, "copy", slice->copy);
    trace_events_end(&timeline->events);
}

static void end_state_slice(Timeline *timeline, const OpenSlice *slice, SimTime now)
{
    char name[NAME_SIZE];
    char *end = stpcpy(name, process_state_name(slice->state));
    if (slice->state == PROCESS_BLOCKED || slice->reason == REASON_WAIT_QUOTA)
        stpcpy(stpcpy(end, ": "), reason_name(slice->reason));
    if (slice->state != PROCESS_ENDED &&
        trace_events_slice(&timeline->events, slice->id, "process", name, slice->since, now))
        trace_events_end(&timeline->events);
}

/* `result` is NULL for a call that never returned. */
static void end_call_slice(Timeline *timeline, OpenSlice *slice, SimTime now,
                           const CallRecord *result)
{
    TraceEvents *events = &timeline->events;
    if (slice->state != NO_CALL &&
        trace_events_slice(events, slice->id, "call", call_kind_name(slice->state), slice->since,
                           now)) {
        bool transfers = slice->state == CALL_READ || slice->state == CALL_WRITE;
        if (transfers)
            trace_events_integer(events, "asked", slice->bytes);
        if (transfers && result)
            trace_events_integer(events, "returned", result->bytes);
        trace_events_end(events);
    }
    slice->state = NO_CALL;
}

static void observe_cpu(Timeline *timeline, const Record *record)
{
    const Place *place = &record->place;
    OpenSlice *slice = &timeline->cpus[place->host][place->cpu];
    end_cpu_slice(timeline, slice, record->time);
    *slice = (OpenSlice){slice->id, record->time, record->cpu, .process = place->process,
                         .copy = place->copy};
}

static void observe_process(Timeline *timeline, const Record *record)
{
    ProcessTracks *tracks = &timeline->processes[record->place.process][record->place.process_copy];
    if (record->kind == RECORD_PROCESS) {
        end_state_slice(timeline, &tracks->state, record->time);
        tracks->state =
            (OpenSlice){tracks->state.id, record->time, record->process, .reason = record->reason};
    } else if (record->kind == RECORD_CALL) {
        tracks->call = (OpenSlice){tracks->call.id, record->time, record->call.kind,
                                   .bytes = record->call.bytes};
    } else if (record->kind == RECORD_RETURN) {
        end_call_slice(timeline, &tracks->call, record->time, &record->call);
    } else if (trace_events_instant(&timeline->events, tracks->call.id, "mark",
                                    timeline->scenario->marks[record->mark.mark], record->time)) {
        trace_events_end(&timeline->events);
    }
}

static ConnectionTracks *connection_at(const Timeline *timeline, const Place *place)
{
    return &timeline->connections[place->connection][place->copy];
}

static const char *packet_name(const Record *record)
{
    const SegmentRecord *segment = &record->segment;
    if (record->kind == RECORD_DROPPED)
        return "dropped";
    if (segment->retransmission)
        return "retransmission";
    if (segment->length > 0 || segment->flags == 0)
        return "data";
    if (segment->flags & (TCP_SYN | TCP_FIN))
        return segment->flags & TCP_SYN ? "SYN" : "FIN";
    return segment->flags & TCP_RST ? "RST" : "ACK";
}

static void observe_packet(Timeline *timeline, const Record *record)
{
    TraceEvents *events = &timeline->events;
    TrackId id = connection_at(timeline, &record->place)->ends[record->place.side].packets;
    if (!trace_events_instant(events, id, "packet", packet_name(record), record->time))
        return;
    const SegmentRecord *segment = &record->segment;
    add_explanation(events, record->reason);
    int link = record_link(timeline->scenario, record);
    if (link != NO_LINK)
        trace_events_word(events, "link", timeline->scenario->links[link].name);
    trace_events_integer(events, "bytes", segment->length);
    if (segment->flags != 0) {
        trace_events_integer(events, "seq", segment->seq);
        trace_events_integer(events, "ack", segment->ack);
        trace_events_integer(events, "window", segment->window);
    }
    trace_events_end(events);
}

static void observe_buffers(Timeline *timeline, const Record *record)
{
#define COUNTER_VALUE(member) record->buffers.member,
    const int64_t values[] = {COUNTERS(COUNTER_VALUE)};
    ConnectionTracks *connection = connection_at(timeline, &record->place);
    Side side = record->place.side;
    int64_t *counters = connection->ends[side].counters;
    for (int i = 0; i < COUNTER_COUNT; i++) {
        if (values[i] != counters[i] && time_span_holds(timeline->events.span, record->time))
            trace_events_counter(&timeline->events, connection->group, counter_names[i][side],
                                 record->time, values[i]);
        counters[i] = values[i];
    }
}

/* Two openings of one connection can stall at once, but the slices of a track may not overlap. */
static TrackId stall_track(Timeline *timeline, const Place *place, const StallRecord *stall)
{
    ConnectionTracks *connection = connection_at(timeline, place);
    EndTracks *end = &connection->ends[place->side];
    if (!end->stalls)
        end->stalls = g_array_new(FALSE, FALSE, sizeof(OpenSlice));
    guint index = 0;
    while (index < end->stalls->len &&
           g_array_index(end->stalls, OpenSlice, index).since > stall->start)
        index++;
    if (index == end->stalls->len) {
        OpenSlice slice = {.id = trace_events_add_track(&timeline->events, connection->group,
                                                        side_name(place->side), "stalls")};
        g_array_append_val(end->stalls, slice);
    }
    OpenSlice *slice = &g_array_index(end->stalls, OpenSlice, index);
    slice->since = stall->end;
    return slice->id;
}

static void observe_stall(Timeline *timeline, const Record *record)
{
    TraceEvents *events = &timeline->events;
    const StallRecord *stall = &record->stall;
    /* Only a deadlock belongs to no connection, and a run has at most one. */
    TrackId id = record->place.connection != NOWHERE
                     ? stall_track(timeline, &record->place, stall)
                     : trace_events_add_track(events, trace_events_add_group(events, "run", NULL),
                                              "stalls", NULL);
    if (!trace_events_slice(events, id, "stall", cause_name(stall->cause), stall->start,
                            stall->end))
        return;
    trace_events_word(events, "what", cause_description(stall->cause));
    add_reason(events, "hold", stall->hold);
    add_reason(events, "writer", stall->writer);
    add_reason(events, "on_arrival", stall->on_arrival);
    add_reason(events, "on_read", stall->on_read);
    add_reason(events, "drop", stall->drop);
    if (stall->released_by != TIMER_NONE && stall->cause != CAUSE_DEADLOCK)
        trace_events_word(events, "released_by", timer_kind_name(stall->released_by));
    if (stall->cause == CAUSE_RUN_QUEUE && stall->rival != NOWHERE)
        trace_events_word(events, "rival", timeline->scenario->processes[stall->rival].name);
    trace_events_end(events);
}

/* A task that serves a connection is shown beside it, and any other on its host. */
static void observe_task(Timeline *timeline, const Record *record)
{
    const Place *place = &record->place;
    task_tracks_add(timeline->tasks, record,
                    place->connection != NOWHERE ? connection_at(timeline, place)->group
                                                 : timeline->cpus[place->host]->id.group);
}

static void write_counters(Timeline *timeline, const ConnectionTracks *connection, SimTime time)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        for (int i = 0; i < COUNTER_COUNT; i++)
            trace_events_counter(&timeline->events, connection->group, counter_names[i][side], time,
                                 connection->ends[side].counters[i]);
    }
}

/* Counters are written only when they change, so the span opens with all their values. */
static void enter_span(Timeline *timeline)
{
    timeline->in_span = true;
    for (int i = 0; i < timeline->scenario->connection_count; i++) {
        for (int copy = 0; copy < scenario_connection_copies(timeline->scenario, i); copy++)
            write_counters(timeline, &timeline->connections[i][copy], timeline->events.span.from);
    }
}

static void observe(Observer *observer, const Record *record)
{
    Timeline *timeline = (Timeline *)observer;
    if (!timeline->in_span && record->time >= timeline->events.span.from)
        enter_span(timeline);
    switch (record->kind) {
    case RECORD_CPU:
        observe_cpu(timeline, record);
        break;
    case RECORD_SENT:
    case RECORD_DROPPED:
        observe_packet(timeline, record);
        break;
    case RECORD_BUFFERS:
        observe_buffers(timeline, record);
        break;
    case RECORD_STALL:
        observe_stall(timeline, record);
        break;
    case RECORD_TASK:
        observe_task(timeline, record);
        break;
    default:
        observe_process(timeline, record);
    }
}

static ProcessTracks *add_process(TraceEvents *events, int group, const ProcessSpec *spec)
{
    ProcessTracks *copies = g_new(ProcessTracks, spec->copies);
    for (int copy = 0; copy < spec->copies; copy++) {
        g_autofree char *name = trace_events_copy_name(spec->name, copy, spec->copies);
        copies[copy].state =
            (OpenSlice){trace_events_add_track(events, group, name, NULL), .state = PROCESS_ENDED};
        copies[copy].call =
            (OpenSlice){trace_events_add_track(events, group, name, "calls"), .state = NO_CALL};
    }
    return copies;
}

static void add_host(Timeline *timeline, int host)
{
    const Scenario *scenario = timeline->scenario;
    const HostSpec *spec = &scenario->hosts[host];
    TraceEvents *events = &timeline->events;
    int group = trace_events_add_group(events, "host", spec->name);
    timeline->cpus[host] = g_new(OpenSlice, spec->cpus);
    for (int cpu = 0; cpu < spec->cpus; cpu++) {
        g_autofree char *name = g_strdup_printf("CPU %d", cpu);
        timeline->cpus[host][cpu] =
            (OpenSlice){trace_events_add_track(events, group, name, NULL), .state = CPU_IDLE};
    }
    for (int i = 0; i < scenario->process_count; i++) {
        if (scenario->processes[i].host == host)
            timeline->processes[i] = add_process(events, group, &scenario->processes[i]);
    }
}

static ConnectionTracks *add_connection(TraceEvents *events, const char *name, int count)
{
    ConnectionTracks *copies = g_new0(ConnectionTracks, count);
    for (int copy = 0; copy < count; copy++) {
        g_autofree char *full_name = trace_events_copy_name(name, copy, count);
        int group = copies[copy].group = trace_events_add_group(events, "connection", full_name);
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
            copies[copy].ends[side].packets =
                trace_events_add_track(events, group, side_name(side), "packets");
    }
    return copies;
}

Observer *timeline_new(const Scenario *scenario, TimeSpan span, OutputFile *file)
{
    unsigned kinds = RECORD_BIT(RECORD_CPU) | RECORD_BIT(RECORD_PROCESS) | RECORD_BIT(RECORD_CALL) |
                     RECORD_BIT(RECORD_RETURN) | RECORD_BIT(RECORD_MARK) | RECORD_BIT(RECORD_SENT) |
                     RECORD_BIT(RECORD_DROPPED) | RECORD_BIT(RECORD_BUFFERS) |
                     RECORD_BIT(RECORD_STALL) | RECORD_BIT(RECORD_TASK);
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .observer = {kinds, observe},
        .scenario = scenario,
        .cpus = g_new(OpenSlice *, scenario->host_count),
        .processes = g_new(ProcessTracks *, scenario->process_count),
        .connections = g_new(ConnectionTracks *, scenario->connection_count),
        .tasks = task_tracks_new(scenario, &timeline->events),
    };
    trace_events_init(&timeline->events, file, span);
    for (int i = 0; i < scenario->host_count; i++)
        add_host(timeline, i);
    for (int i = 0; i < scenario->connection_count; i++)
        timeline->connections[i] = add_connection(&timeline->events, scenario->connections[i].name,
                                                  scenario_connection_copies(scenario, i));
    return &timeline->observer;
}

void timeline_finish(Observer *observer, SimTime end)
{
    Timeline *timeline = (Timeline *)observer;
    const Scenario *scenario = timeline->scenario;
    if (!timeline->in_span)
        enter_span(timeline);
    for (int i = 0; i < scenario->host_count; i++) {
        for (int cpu = 0; cpu < scenario->hosts[i].cpus; cpu++)
            end_cpu_slice(timeline, &timeline->cpus[i][cpu], end);
    }
    for (int i = 0; i < scenario->process_count; i++) {
        for (int copy = 0; copy < scenario->processes[i].copies; copy++) {
            end_state_slice(timeline, &timeline->processes[i][copy].state, end);
            end_call_slice(timeline, &timeline->processes[i][copy].call, end, NULL);
        }
    }
    task_tracks_finish(timeline->tasks, end);
    trace_events_finish(&timeline->events);
}

void timeline_free(Observer *observer)
{
    Timeline *timeline = (Timeline *)observer;
    const Scenario *scenario = timeline->scenario;
    for (int i = 0; i < scenario->host_count; i++)
        g_free(timeline->cpus[i]);
    for (int i = 0; i < scenario->process_count; i++)
        g_free(timeline->processes[i]);
    for (int i = 0; i < scenario->connection_count; i++) {
        for (int copy = 0; copy < scenario_connection_copies(scenario, i); copy++) {
            for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
                g_clear_pointer(&timeline->connections[i][copy].ends[side].stalls, g_array_unref);
        }
        g_free(timeline->connections[i]);
    }
    g_free(timeline->cpus);
    g_free(timeline->processes);
    g_free(timeline->connections);
    task_tracks_free(timeline->tasks);
    trace_events_clear(&timeline->events);
    g_free(timeline);
}
