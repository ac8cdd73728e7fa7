#include "sim/record/ledger.h"

enum {
    MOST_MOVED = 64
};

/* A record that belongs far from the ring's end, because another CPU is ahead by a long burst. */
typedef struct Straggler {
    Record record;
    uint64_t number;
} Straggler;

void ledger_listen(Ledger *ledger, Observer *const *observers, int count)
{
    ledger->observers = observers;
    ledger->observer_count = count;
    for (int i = 0; i < count; i++)
        ledger->kinds |= observers[i]->kinds;
}

typedef struct Arrival {
    uint64_t id; /* first, as it is the key */
    SimTime time;
} Arrival;

void ledger_settle_arrival(Ledger *ledger, uint64_t id, SimTime time)
{
    if (!ledger->arrivals)
        ledger->arrivals = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_hash_table_add(ledger->arrivals, g_memdup2(&(Arrival){id, time}, sizeof(Arrival)));
}

/* Returns false if the packet is still on its way. */
static bool fill_in_arrival(Ledger *ledger, SegmentRecord *segment)
{
    const Arrival *arrival =
        ledger->arrivals ? g_hash_table_lookup(ledger->arrivals, &segment->id) : NULL;
    if (!arrival)
        return false;
    segment->arrival = arrival->time;
    segment->arrival_is_open = false;
    g_hash_table_remove(ledger->arrivals, &segment->id);
    return true;
}

static Straggler *first_straggler(const Ledger *ledger)
{
    GTreeNode *node = ledger->stragglers ? g_tree_node_first(ledger->stragglers) : NULL;
    return node ? g_tree_node_key(node) : NULL;
}

/* A straggler always has later records in the ring, and is newer than those of its own time. */
static void deliver_until(Ledger *ledger, SimTime time, bool is_last)
{
    while (ledger->waiting.count > 0) {
        Record *record = RING_FIRST(&ledger->waiting, Record);
        Straggler *straggler = first_straggler(ledger);
        bool straggles = straggler && straggler->record.time < record->time;
        if (straggles)
            record = &straggler->record;
        if (record->time > time)
            return;
        if (record->kind == RECORD_SENT && record->segment.arrival_is_open &&
            !fill_in_arrival(ledger, &record->segment)) {
            if (!is_last)
                return;
            record->segment.arrival = MAX(record->segment.arrival, time + 1);
        }
        CHECK(record_time(ledger, record->time));
        for (int i = 0; i < ledger->observer_count; i++) {
            Observer *observer = ledger->observers[i];
            if (observer->kinds & RECORD_BIT(record->kind))
                observer->observe(observer, record);
        }
        if (straggles)
            g_tree_remove(ledger->stragglers, straggler);
        else
            ring_pop(&ledger->waiting);
    }
}

void ledger_close(Ledger *ledger)
{
    deliver_until(ledger, ledger->end, true);
}

void ledger_clear(Ledger *ledger)
{
    ring_clear(&ledger->waiting);
    g_clear_pointer(&ledger->stragglers, g_tree_unref);
    g_clear_pointer(&ledger->arrivals, g_hash_table_unref);
}

static int compare_stragglers(gconstpointer first, gconstpointer second, G_GNUC_UNUSED void *data)
{
    const Straggler *a = first;
    const Straggler *b = second;
    if (a->record.time != b->record.time)
        return a->record.time < b->record.time ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static Record *add_straggler(Ledger *ledger, SimTime time)
{
    if (!ledger->stragglers)
        ledger->stragglers = g_tree_new_full(compare_stragglers, NULL, g_free, NULL);
    Straggler *straggler = g_new(Straggler, 1);
    straggler->record.time = time;
    straggler->number = ledger->straggler_count++;
    g_tree_insert(ledger->stragglers, straggler, NULL);
    return &straggler->record;
}

static Record *place_in_time_order(Ledger *ledger, SimTime time)
{
    Ring *waiting = &ledger->waiting;
    if (waiting->count > MOST_MOVED &&
        RING_AT(waiting, Record, waiting->count - 1 - MOST_MOVED)->time > time)
        return add_straggler(ledger, time);
    Record *record = RING_PUSH(waiting, Record);
    for (uint32_t i = waiting->count - 1; i > 0; i--) {
        Record *before = RING_AT(waiting, Record, i - 1);
        if (before->time <= time)
            break;
        *record = *before;
        record = before;
    }
    return record;
}

Record *ledger_add(Ledger *ledger, RecordKind kind, Reason reason, SimTime time, const Place *place)
{
    deliver_until(ledger, ledger->queue->now, false);
    Record *record = place_in_time_order(ledger, time);
    memset(record, 0, sizeof(*record));
    record->kind = kind;
    record->reason = reason;
    record->time = time;
    record->place = *place;
    return record;
}

void ledger_add_stall(Ledger *ledger, const StallRecord *stall, const Place *place, SimTime now)
{
    SimTime length = ledger_overlap(ledger, stall->start, stall->end);
    now = MIN(now, ledger->end);
    if (length > 0 && ledger_counts(ledger, now)) {
        StallSummary *stalls = &ledger->summary->stalls;
        stalls->count++;
        stalls->longest = MAX(stalls->longest, length);
        stalls->by_cause[stall->cause] += length;
        if (place->connection != NOWHERE) {
            ConnectionSummary *connection = &ledger->summary->connections[place->connection];
            connection->from[place->side].stalled[stall->cause] += length;
        }
    }
    if (ledger_wants(ledger, RECORD_STALL) && stall->start < ledger->end) {
        Record *record = ledger_add(ledger, RECORD_STALL, stall->hold, now, place);
        record->stall = *stall;
        record->stall.end = MIN(stall->end, ledger->end);
    }
}
