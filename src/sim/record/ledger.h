/* Where a run writes down what happens: records for the observers, and the summary's counters.
 *
 * A CPU stamps its work with its own clock, which runs a little ahead of the event queue, so
 * records come slightly out of order. They wait here until no earlier one can come.
 * A packet's arrival across routers is not known when it is sent, so that record, and with it all
 * later ones, also waits until the packet has arrived or is lost. */
#pragma once

#include "base/event_queue.h"
#include "base/ring.h"
#include "sim/record/check_hooks.h"
#include "sim/record/facts.h"
#include "sim/record/summary.h"

typedef struct Ledger {
    unsigned kinds; /* the RECORD_BITs that some observer wants */
    SimTime start;  /* of the stretch that the summary covers */
    SimTime end;
    SimTime latest; /* the latest time counted so far */
    Summary *summary;
    const EventQueue *queue;
    Observer *const *observers;
    int observer_count;
    Ring waiting;      /* of Record, in time order */
    GTree *stragglers; /* more of them; NULL until one would go deep into the ring */
    uint64_t straggler_count;
    GHashTable *arrivals; /* by id, for waiting records; NULL until one is settled */
} Ledger;

void ledger_listen(Ledger *ledger, Observer *const *observers, int count);

/* Delivers every record up to the end. */
void ledger_close(Ledger *ledger);

/* Frees what the ledger holds but the summary. */
void ledger_clear(Ledger *ledger);

/* For a sent record with `arrival_is_open`. The time is TIME_NEVER if the packet is lost. */
void ledger_settle_arrival(Ledger *ledger, uint64_t id, SimTime time);

/* CPUs and sockets keep a copy of the ledger's `kinds`, since every unit of work asks often. */
static inline bool kinds_include(unsigned kinds, RecordKind kind)
{
    return G_UNLIKELY(kinds & RECORD_BIT(kind));
}

static inline bool ledger_wants(const Ledger *ledger, RecordKind kind)
{
    return kinds_include(ledger->kinds, kind);
}

/* A record for the caller to fill in before its next call. */
Record *ledger_add(Ledger *ledger, RecordKind kind, Reason reason, SimTime time,
                   const Place *place);

/* Whether the summary counts something that happens at `time`. */
static inline bool ledger_counts(Ledger *ledger, SimTime time)
{
    if (time < ledger->start || time > ledger->end)
        return false;
    ledger->latest = MAX(ledger->latest, time);
    return true;
}

/* How much of a stretch the summary covers. */
static inline SimTime ledger_overlap(const Ledger *ledger, SimTime from, SimTime to)
{
    return MAX(0, MIN(to, ledger->end) - MAX(from, ledger->start));
}

/* Counts and records a stall. The place need not name a connection. */
void ledger_add_stall(Ledger *ledger, const StallRecord *stall, const Place *place, SimTime now);
