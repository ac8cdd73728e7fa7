#include "support/audit.h"

#include "base/text/json_text.h"
#include "run/report.h"
#include "summary/summary_walk.h"
#include "support/test.h"

typedef struct Journey {
    bool is_under_way;
    int routers_left;
    SimTime arrival; /* as the record of its sending says */
} Journey;

typedef struct QueueChange {
    int wire;
    int packets; /* 1 or -1 */
    SimTime time;
} QueueChange;

/* A second summary, made from the records alone. */
typedef struct Books {
    Observer observer;
    const Scenario *scenario;
    Summary *summary;
    SimTime latest;
    GArray *journeys; /* by a packet's id */
    GArray *queue_changes;
    GHashTable *handshakes; /* the ends that have sent only SYNs, to whether a resend is due */
    int resends_due;
    bool *has_reason;
    uint64_t most_events;
    uint64_t events;
    uint64_t events_at_last_read;
} Books;

static void enter_stall(Books *books, const StallRecord *stall)
{
    g_assert_cmpint(stall->start, >=, 0);
    g_assert_cmpint(stall->start, <=, stall->end);
    SimTime length = stall->end - MAX(stall->start, books->scenario->warmup);
    books->summary->stalls.by_cause[stall->cause] += MAX(length, 0);
}

static void enter_packet(Books *books, const Record *record)
{
    const SegmentRecord *packet = &record->segment;
    int hops = books->scenario->connections[record->place.connection].hop_count;
    if (packet->id >= books->journeys->len)
        g_array_set_size(books->journeys, 2 * packet->id);
    Journey *journey = &g_array_index(books->journeys, Journey, packet->id);
    if (record->kind == RECORD_SENT) {
        *journey = (Journey){true, MAX(hops - 1, 0), packet->arrival};
    } else if (record->kind == RECORD_FORWARDED) {
        g_assert_true(journey->is_under_way);
        g_assert_cmpint(packet->hop, ==, hops - journey->routers_left--);
    } else if (record->kind == RECORD_ARRIVED || record_link(books->scenario, record) != NO_LINK) {
        bool arrives = record->kind == RECORD_ARRIVED;
        g_assert_true(journey->is_under_way && (!arrives || journey->routers_left == 0));
        g_assert_cmpint(journey->arrival, ==, arrives ? record->time : TIME_NEVER);
        journey->is_under_way = false;
    }
}

/* An end has given up if its timer fires and no SYN follows. */
static void enter_handshake(Books *books, const Record *record)
{
    const Place *place = &record->place;
    void *end = GSIZE_TO_POINTER((size_t)place->opening << 36 | (size_t)place->copy << 16 |
                                 (size_t)place->connection << 1 | place->side);
    if (record->kind == RECORD_TIMER_FIRED) {
        if (record->timer.kind != TIMER_RETRANSMIT ||
            !g_hash_table_contains(books->handshakes, end))
            return;
        g_hash_table_insert(books->handshakes, end, GINT_TO_POINTER(true));
        books->resends_due++;
    } else if (record->segment.flags & TCP_SYN) {
        books->resends_due -=
            record->segment.retransmission && g_hash_table_lookup(books->handshakes, end);
        g_hash_table_insert(books->handshakes, end, GINT_TO_POINTER(false));
    } else if (g_hash_table_size(books->handshakes) > 0) {
        g_hash_table_remove(books->handshakes, end);
    }
}

static void enter_queue(Books *books, const Record *record)
{
    const QueueRecord *queue = &record->queue;
    int wire = 2 * queue->hop.link + queue->hop.from;
    const QueueChange changes[] = {{wire, queue->joins ? 1 : -1, record->time},
                                   {wire, -1, queue->leaves}};
    g_assert_cmpint(queue->leaves, >, record->time);
    g_array_append_vals(books->queue_changes, changes, queue->leaves == TIME_NEVER ? 1 : 2);
}

static void enter_mark(MarkSummary *mark, const MarkRecord *record)
{
    mark->count++;
    if (record->latency == NO_LATENCY)
        return;
    g_assert_cmpint(record->latency, >=, 0);
    mark->latency.count++;
    mark->latency.max = MAX(mark->latency.max, record->latency);
}

static DirectionSummary *sent_by(const Books *books, const Place *place, Side side)
{
    return &books->summary->connections[place->connection].from[side];
}

static void enter_totals(Books *books, const Record *record)
{
    const Place *place = &record->place;
    if (record->kind == RECORD_READ) {
        sent_by(books, place, side_other(place->side))->bytes += record->call.bytes;
    } else if (record->kind == RECORD_SENT) {
        sent_by(books, place, place->side)->segments++;
        sent_by(books, place, place->side)->retransmits += record->segment.retransmission;
    } else if (record->kind == RECORD_DROPPED) {
        sent_by(books, place, side_other(place->side))->drops++;
    } else if (record->kind == RECORD_MARK) {
        enter_mark(&books->summary->marks[record->mark.mark], &record->mark);
    } else if (record->kind == RECORD_STALL) {
        enter_stall(books, &record->stall);
    }
}

static void enter(Observer *observer, const Record *record)
{
    Books *books = (Books *)observer;
    g_assert_cmpint(record->time, >=, books->latest);
    books->latest = record->time;
    books->has_reason[record->reason] = true;
    if (record->kind == RECORD_READ)
        books->events_at_last_read = books->events;
    else if (record->kind == RECORD_QUEUE)
        enter_queue(books, record);
    else if (record->kind == RECORD_SENT || record->kind == RECORD_FORWARDED ||
             record->kind == RECORD_ARRIVED || record->kind == RECORD_DROPPED)
        enter_packet(books, record);
    if (record->kind == RECORD_SENT || record->kind == RECORD_TIMER_FIRED)
        enter_handshake(books, record);
    if (record->time >= books->scenario->warmup)
        enter_totals(books, record);
}

static bool keep_going(void *context, G_GNUC_UNUSED SimTime now, uint64_t events)
{
    Books *books = context;
    books->events = events;
    return events < books->most_events;
}

static void audit_connection(const Books *books, const Summary *summary, int index)
{
    const Scenario *scenario = books->scenario;
    int copies = scenario_connection_copies(scenario, index);
    SimTime stalled = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const DirectionSummary *counted = &summary->connections[index].from[side];
        const DirectionSummary *recorded = &books->summary->connections[index].from[side];
        g_assert_cmpint(recorded->bytes, ==, counted->bytes);
        g_assert_cmpint(recorded->segments, ==, counted->segments);
        g_assert_cmpint(recorded->retransmits, ==, counted->retransmits);
        g_assert_cmpint(recorded->drops, ==, counted->drops);
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            stalled += counted->stalled[cause];
    }
    g_assert_cmpint(stalled / copies, <=, summary->end - summary->start);
    const ConnectionSummary *connection = &summary->connections[index];
    g_assert_cmpfloat(connection->shares.sum, ==,
                      (double)(connection->from[0].bytes + connection->from[1].bytes));
}

static void audit_mark(const MarkSummary *recorded, const MarkSummary *counted)
{
    const LatencySummary *latency = &counted->latency;
    g_assert_cmpint(recorded->count, ==, counted->count);
    g_assert_cmpint(recorded->latency.count, ==, latency->count);
    g_assert_cmpint(recorded->latency.max, ==, latency->max);
    g_assert_true(latency->p50 <= latency->p90 && latency->p90 <= latency->p99 &&
                  latency->p99 <= latency->p999 && latency->p999 <= latency->max);
}

/* Each change counts from its time to the end. The summary adds up doubles, which round. If the
 * programs end the run, it is also short by how long after the end their last frames were ready. */
static void audit_queues(const Books *books, const Summary *summary)
{
    int wires = 2 * books->scenario->link_count;
    g_autofree __int128 *integrals = g_new0(__int128, wires);
    for (guint i = 0; i < books->queue_changes->len; i++) {
        const QueueChange *change = &g_array_index(books->queue_changes, QueueChange, i);
        integrals[change->wire] +=
            (__int128)change->packets *
            (summary->end - CLAMP(change->time, summary->start, summary->end));
    }
    for (int i = 0; i < wires; i++) {
        const WireSummary *wire = &summary->links[i / 2].from[i % 2];
        double recorded = (double)integrals[i];
        double rounding = 0.5 + (wire->waited + recorded) * 1e-9;
        assert_between(wire->queued, summary->ended == ENDED_FINISHED ? 0 : recorded - rounding,
                       recorded + rounding);
        assert_between(summary_wire_busy(summary, wire), 0, 1);
    }
}

static void audit_host(const HostSpec *spec, const HostSummary *host, SimTime length)
{
    assert_between(host->cpu_busy, 0, 1);
    for (int i = 0; i < spec->group_count; i++) {
        const GroupSummary *group = &host->groups[i];
        g_assert_cmpint(group->throttled_periods, <=, group->periods);
        g_assert_cmpint(group->used / spec->cpus, <=, length);
        g_assert_cmpint(group->throttled / spec->cpus, <=, length);
    }
}

static void audit_summary(const Books *books, const Summary *summary)
{
    const Scenario *scenario = books->scenario;
    g_assert_cmpint(books->latest, <=, summary->end);
    g_assert_cmpint(summary->end, <=, scenario->duration);
    g_assert_cmpint(summary->stalls.longest, <=, summary->end - summary->start);
    for (int i = 0; i < scenario->connection_count; i++)
        audit_connection(books, summary, i);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        g_assert_cmpint(books->summary->stalls.by_cause[cause], ==,
                        summary->stalls.by_cause[cause]);
    for (int i = 0; i < scenario->mark_count; i++)
        audit_mark(&books->summary->marks[i], &summary->marks[i]);
    for (int i = 0; i < scenario->host_count; i++)
        audit_host(&scenario->hosts[i], &summary->hosts[i], summary->end - summary->start);
    for (int i = 0; i < scenario->process_count; i++)
        g_assert_cmpint(summary->processes[i].loop_busy / scenario->processes[i].copies, <=,
                        summary->end - summary->start);
    audit_queues(books, summary);
}

static char *describe(const Scenario *scenario, const Summary *summary)
{
    g_autofree char *report = report_text(scenario, summary, NULL, 80);
    GString *text = g_string_new(report);
    cJSON *json = summary_to_json(scenario, summary);
    json_append(text, json, JSON_ONE_LINE);
    cJSON_Delete(json);
    return g_string_free(text, FALSE);
}

static void audit_second_run(const Scenario *scenario, const Summary *first)
{
    g_autoptr(Summary) second = scenario_run(scenario, NULL, NULL);
    g_assert_nonnull(second);
    g_autofree char *observed = describe(scenario, first);
    g_autofree char *unobserved = describe(scenario, second);
    g_assert_cmpstr(observed, ==, unobserved);
}

static bool has_copies(const Scenario *scenario)
{
    for (int i = 0; i < scenario->connection_count; i++) {
        if (scenario_connection_copies(scenario, i) > 1 || scenario->connections[i].copy_number > 1)
            return true;
    }
    return false;
}

/* Such as a client whose relay has ended. It finds that out, whatever is stuck behind the relay. */
static bool has_outlived_its_peers(const Scenario *scenario, const Summary *summary, int process)
{
    const ProcessSpec *spec = &scenario->processes[process];
    for (int i = 0; i < spec->end_count; i++) {
        const EndRef *end = &spec->ends[i];
        int peer = scenario->connections[end->connection].ends[side_other(end->side)].process;
        if (summary->processes[peer].finished == TIME_NEVER)
            return false;
    }
    return spec->end_count > 0 && !summary->processes[process].deadlocked;
}

/* More time frees no process that is really deadlocked. It changes nothing at all, unless there are
 * other copies that may still be at work. */
static void audit_deadlock(Books *books, const Summary *first)
{
    Scenario longer = *books->scenario;
    longer.duration += 600 * TIME_S;
    RunOptions options = {.keep_going = keep_going, .context = books};
    g_autoptr(Summary) second = sim_run(&longer, &options, NULL);
    for (int i = 0; second && i < longer.process_count; i++)
        g_assert_true(second->processes[i].deadlocked || !first->processes[i].deadlocked);
    if (has_copies(&longer))
        return;
    for (int i = 0; second && i < longer.process_count; i++) {
        if (!process_is_bystander(&longer.processes[i]) &&
            !has_outlived_its_peers(&longer, first, i))
            g_assert_cmpint(first->processes[i].finished, ==, second->processes[i].finished);
    }
    for (int i = 0; second && i < 2 * longer.connection_count; i++)
        g_assert_cmpint(first->connections[i / 2].from[i % 2].bytes, ==,
                        second->connections[i / 2].from[i % 2].bytes);
}

Audit audit_run(const Scenario *scenario, uint64_t most_events)
{
    g_autoptr(Summary) recorded = summary_new(scenario);
    g_autoptr(GArray) journeys = g_array_new(FALSE, TRUE, sizeof(Journey));
    g_autoptr(GArray) queue_changes = g_array_new(FALSE, FALSE, sizeof(QueueChange));
    g_autoptr(GHashTable) handshakes = g_hash_table_new(NULL, NULL);
    Audit audit = {0};
    Books books = {.observer = {RECORD_ALL | RECORD_BIT(RECORD_QUEUE), enter},
                   .scenario = scenario,
                   .summary = recorded,
                   .journeys = journeys,
                   .queue_changes = queue_changes,
                   .handshakes = handshakes,
                   .has_reason = audit.has_reason,
                   .most_events = most_events};
    Observer *observer = &books.observer;
    RunOptions options = {&observer, 1, keep_going, &books};
    g_autoptr(GError) error = NULL;
    audit.summary = scenario_run(scenario, &options, &error);
    audit.cut_off = g_error_matches(error, RUN_ERROR, RUN_ERROR_STOPPED);
    audit.still_moving = books.events_at_last_read >= books.events / 2;
    audit.gave_up_handshake = books.resends_due > 0;
    if (audit.summary) {
        audit_summary(&books, audit.summary);
        audit_second_run(scenario, audit.summary);
        if (audit.summary->ended == ENDED_DEADLOCK)
            audit_deadlock(&books, audit.summary);
    }
    return audit;
}

void audit_clear(Audit *audit)
{
    g_clear_pointer(&audit->summary, summary_free);
}
