#include "support/audit.h"

#include "base/text/json_text.h"
#include "run/report.h"
#include "summary/summary_walk.h"
#include "support/test.h"

/* A second summary, made from the records alone. */
typedef struct Books {
    Observer observer;
    const Scenario *scenario;
    Summary *summary;
    SimTime latest;
    GHashTable *arrivals; /* by id: when the record of a packet's sending says that it arrives */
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
    void *id = GSIZE_TO_POINTER(record->segment.id);
    const SimTime *promised = g_hash_table_lookup(books->arrivals, id);
    if (record->kind == RECORD_SENT) {
        g_hash_table_insert(books->arrivals, id,
                            g_memdup2(&record->segment.arrival, sizeof(SimTime)));
    } else if (record->kind == RECORD_ARRIVED || record_link(books->scenario, record) != NO_LINK) {
        g_assert_nonnull(promised);
        g_assert_cmpint(*promised, ==, record->kind == RECORD_ARRIVED ? record->time : TIME_NEVER);
        g_hash_table_remove(books->arrivals, id);
    }
}

static void enter(Observer *observer, const Record *record)
{
    Books *books = (Books *)observer;
    const Place *place = &record->place;
    ConnectionSummary *connections = books->summary->connections;
    g_assert_cmpint(record->time, >=, books->latest);
    books->latest = record->time;
    if (record->kind == RECORD_READ)
        books->events_at_last_read = books->events;
    if (record->kind == RECORD_SENT || record->kind == RECORD_ARRIVED ||
        record->kind == RECORD_DROPPED)
        enter_packet(books, record);
    if (record->time < books->scenario->warmup)
        return;
    if (record->kind == RECORD_READ)
        connections[place->connection].from[side_other(place->side)].bytes += record->call.bytes;
    else if (record->kind == RECORD_SENT)
        connections[place->connection].from[place->side].segments++;
    else if (record->kind == RECORD_MARK)
        books->summary->marks[record->mark.mark].count++;
    else if (record->kind == RECORD_STALL)
        enter_stall(books, &record->stall);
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
    int copies = scenario->processes[scenario->connections[index].ends[0].process].copies;
    SimTime stalled = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const DirectionSummary *counted = &summary->connections[index].from[side];
        const DirectionSummary *recorded = &books->summary->connections[index].from[side];
        g_assert_cmpint(recorded->bytes, ==, counted->bytes);
        g_assert_cmpint(recorded->segments, ==, counted->segments);
        g_assert_cmpint(counted->retransmits, <=, counted->segments);
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            stalled += counted->stalled[cause];
    }
    g_assert_cmpint(stalled / copies, <=, summary->end - summary->start);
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
        g_assert_cmpint(books->summary->marks[i].count, ==, summary->marks[i].count);
    for (int i = 0; i < 2 * scenario->link_count; i++)
        assert_between(summary_wire_busy(summary, &summary->links[i / 2].from[i % 2]), 0, 1);
    for (int i = 0; i < scenario->host_count; i++)
        g_assert_true(summary->hosts[i].cpu_busy >= 0 && summary->hosts[i].cpu_busy <= 1);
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
        if (scenario_connection_copies(scenario, i) > 1)
            return true;
    }
    return false;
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
        if (!process_is_bystander(&longer.processes[i]))
            g_assert_cmpint(first->processes[i].finished, ==, second->processes[i].finished);
    }
    for (int i = 0; second && i < 2 * longer.connection_count; i++)
        g_assert_cmpint(first->connections[i / 2].from[i % 2].bytes, ==,
                        second->connections[i / 2].from[i % 2].bytes);
}

Audit audit_run(const Scenario *scenario, uint64_t most_events)
{
    g_autoptr(Summary) recorded = summary_new(scenario);
    g_autoptr(GHashTable) arrivals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Books books = {.observer = {RECORD_ALL, enter},
                   .scenario = scenario,
                   .summary = recorded,
                   .arrivals = arrivals,
                   .most_events = most_events};
    Observer *observer = &books.observer;
    RunOptions options = {&observer, 1, keep_going, &books};
    g_autoptr(GError) error = NULL;
    Audit audit = {.summary = scenario_run(scenario, &options, &error)};
    audit.cut_off = g_error_matches(error, RUN_ERROR, RUN_ERROR_STOPPED);
    audit.still_moving = books.events_at_last_read >= books.events / 2;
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
