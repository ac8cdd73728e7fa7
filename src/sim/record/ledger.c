#include "sim/record/ledger.h"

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

static void deliver_until(Ledger *ledger, SimTime time, bool is_last)
{
    for (; ledger->waiting.count > 0; ring_pop(&ledger->waiting)) {
        Record *record = RING_FIRST(&ledger->waiting, Record);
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
    }
}

void ledger_close(Ledger *ledger)
{
    deliver_until(ledger, ledger->end, true);
}

void ledger_clear(Ledger *ledger)
{
    ring_clear(&ledger->waiting);
    g_clear_pointer(&ledger->arrivals, g_hash_table_unref);
}

Record *ledger_add(Ledger *ledger, RecordKind kind, Reason reason, SimTime time, const Place *place)
{
    Ring *waiting = &ledger->waiting;
    deliver_until(ledger, ledger->queue->now, false);
    Record *record = RING_PUSH(waiting, Record);
    for (uint32_t i = waiting->count - 1; i > 0; i--) {
        Record *before = RING_AT(waiting, Record, i - 1);
        if (before->time <= time)
            break;
        *record = *before;
        record = before;
    }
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
