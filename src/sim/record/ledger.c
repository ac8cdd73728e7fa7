#include "sim/record/ledger.h"

void ledger_listen(Ledger *ledger, Observer *const *observers, int count)
{
    ledger->observers = observers;
    ledger->observer_count = count;
    for (int i = 0; i < count; i++)
        ledger->kinds |= observers[i]->kinds;
}

static void deliver_until(Ledger *ledger, SimTime time)
{
    for (; ledger->waiting.count > 0; ring_pop(&ledger->waiting)) {
        const Record *record = RING_FIRST(&ledger->waiting, Record);
        if (record->time > time)
            return;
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
    deliver_until(ledger, ledger->end);
    ring_clear(&ledger->waiting);
}

Record *ledger_add(Ledger *ledger, RecordKind kind, Reason reason, SimTime time, const Place *place)
{
    Ring *waiting = &ledger->waiting;
    deliver_until(ledger, ledger->queue->now);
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
