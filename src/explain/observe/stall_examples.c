#include "explain/observe/stall_examples.h"

#include "base/ring.h"
#include "explain/observe/followed_copies.h"

enum {
    RECENT_RECORDS = 128,
    LENGTH_BITS = 3 /* after the leading one, so a class spans at most an eighth of its lengths */
};

typedef struct StallClass {
    gint64 key;
    SimTime total;
    bool has_records; /* its example is from a copy that is followed */
    StallExample example;
} StallClass;

typedef struct Flow {
    Ring recent;            /* of Record */
    Record *drops;          /* by the sending Side; NULL before the first */
    StallExample *awaiting; /* an example that still lacks the records after its stall */
} Flow;

struct StallExamples {
    Observer observer;
    const Scenario *scenario;
    int *first_flows; /* by connection, and one past the last */
    Flow *flows;
    GHashTable *classes; /* from its key to the StallClass */
};

static const Record unseen = {.time = TIME_NEVER};

static gint64 class_key(const Record *record)
{
    SimTime length = record->stall.end - record->stall.start;
    int shift = 0;
    while (length >> shift >= 2 << LENGTH_BITS)
        shift++;
    gint64 socket = 2 * (gint64)record->place.connection + record->place.side;
    return ((socket * CAUSE_COUNT + record->stall.cause) * 64 + shift) * (2 << LENGTH_BITS) +
           (length >> shift);
}

static bool carries_data(const Record *record)
{
    return record->segment.length > 0 || (record->segment.flags & (TCP_SYN | TCP_FIN));
}

/* A probe goes first, and the peer's answer to it is what ends the wait. */
static bool awaits_answer(const StallExample *example)
{
    return !was_seen(&example->answer) &&
           (!was_seen(&example->moved) || example->stall.released_by == TIMER_TAIL_PROBE);
}

static bool is_whole(const StallExample *example)
{
    return was_seen(&example->moved) && !awaits_answer(example);
}

/* Takes the records in time order. */
static void consider(StallExample *example, const Record *record)
{
    const StallRecord *stall = &example->stall;
    bool own = record->place.side == example->place.side;
    bool before = record->time <= stall->start;
    bool after = record->time >= stall->end;
    if (record->place.opening != example->place.opening)
        return;
    if (record->kind == RECORD_CALL && own && before)
        example->write = *record;
    if (record->kind != RECORD_SENT)
        return;
    if (own && before && carries_data(record))
        example->sent = *record;
    else if (own && after && carries_data(record) && !was_seen(&example->moved))
        example->moved = *record;
    else if (!own && after && awaits_answer(example))
        example->answer = *record;
}

/* The peer's delayed ACK and the sender's own timers are those that can end a stall. */
static void find_timers(StallExample *example, const Ring *recent)
{
    const StallRecord *stall = &example->stall;
    const Record *first = NULL;
    for (uint32_t i = recent->count; i-- > 0;) {
        const Record *record = RING_AT(recent, Record, i);
        if ((record->kind != RECORD_TIMER_FIRED && record->kind != RECORD_TIMER_SET) ||
            record->place.opening != example->place.opening ||
            (record->place.side == example->place.side) ==
                (record->timer.kind == TIMER_DELAYED_ACK))
            continue;
        if (record->kind == RECORD_TIMER_FIRED && record->time > stall->start &&
            record->time <= stall->end) {
            first = record;
            example->firings++;
            example->timer = unseen;
        } else if (record->kind == RECORD_TIMER_SET && !was_seen(&example->timer) &&
                   record->timer.kind == (first ? first->timer.kind : stall->released_by) &&
                   record->time < stall->end) {
            example->timer = *record;
        }
    }
}

static void take_example(StallExample *example, const Record *record, Flow *flow)
{
    *example = (StallExample){record->place, record->stall, example->alike, unseen, unseen,
                              unseen,        unseen,        unseen,         unseen, 0};
    if (!flow)
        return;
    for (uint32_t i = 0; i < flow->recent.count; i++)
        consider(example, RING_AT(&flow->recent, Record, i));
    find_timers(example, &flow->recent);
    if (flow->drops && flow->drops[record->place.side].time <= record->stall.end)
        example->drop = flow->drops[record->place.side];
    flow->awaiting = is_whole(example) ? NULL : example;
}

static void note_stall(StallExamples *examples, const Record *record, Flow *flow)
{
    const StallRecord *stall = &record->stall;
    if (stall->end <= examples->scenario->warmup)
        return;
    gint64 key = class_key(record);
    StallClass *class = g_hash_table_lookup(examples->classes, &key);
    if (!class) {
        class = g_new0(StallClass, 1);
        class->key = key;
        g_hash_table_insert(examples->classes, &class->key, class);
    }
    class->total += stall->end - MAX(stall->start, examples->scenario->warmup);
    int64_t alike = ++class->example.alike;
    /* The example is replaced when the count doubles, so that it comes from the steady state. */
    bool is_due = (alike & (alike - 1)) == 0 || !class->has_records;
    if (alike == 1 || (is_due && flow && !stall->unfinished)) {
        take_example(&class->example, record, flow);
        class->has_records = flow != NULL;
    }
}

static void note_drop(Flow *flow, const Record *record)
{
    if (!flow->drops) {
        flow->drops = g_new(Record, 2);
        flow->drops[0] = flow->drops[1] = unseen;
    }
    if (carries_data(record) && record->reason != REASON_NONE)
        flow->drops[side_other(record->place.side)] = *record;
}

static void observe(Observer *observer, const Record *record)
{
    StallExamples *examples = (StallExamples *)observer;
    int connection = record->place.connection;
    int number = connection == NOWHERE
                     ? NOWHERE
                     : followed_number(examples->scenario, connection, record->place.copy);
    Flow *flow =
        number == NOWHERE ? NULL : &examples->flows[examples->first_flows[connection] + number];
    if (record->kind == RECORD_STALL) {
        note_stall(examples, record, flow);
    } else if (flow && record->kind == RECORD_DROPPED) {
        note_drop(flow, record);
    } else if (flow && (record->kind != RECORD_CALL || record->call.kind == CALL_WRITE)) {
        if (flow->recent.count == RECENT_RECORDS)
            ring_pop(&flow->recent);
        *RING_PUSH(&flow->recent, Record) = *record;
        if (flow->awaiting)
            consider(flow->awaiting, record);
        if (flow->awaiting && is_whole(flow->awaiting))
            flow->awaiting = NULL;
    }
}

StallExamples *stall_examples_new(const Scenario *scenario)
{
    const unsigned kinds = RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_DROPPED) |
                           RECORD_BIT(RECORD_CALL) | RECORD_BIT(RECORD_TIMER_SET) |
                           RECORD_BIT(RECORD_TIMER_FIRED) | RECORD_BIT(RECORD_STALL);
    StallExamples *examples = g_new(StallExamples, 1);
    *examples = (StallExamples){
        .observer = {kinds, observe},
        .scenario = scenario,
        .first_flows = g_new0(int, scenario->connection_count + 1),
        .classes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    for (int i = 0; i < scenario->connection_count; i++)
        examples->first_flows[i + 1] = examples->first_flows[i] + followed_copies(scenario, i);
    examples->flows = g_new0(Flow, examples->first_flows[scenario->connection_count]);
    return examples;
}

void stall_examples_free(StallExamples *examples)
{
    if (!examples)
        return;
    for (int i = 0; i < examples->first_flows[examples->scenario->connection_count]; i++) {
        ring_clear(&examples->flows[i].recent);
        g_free(examples->flows[i].drops);
    }
    g_free(examples->first_flows);
    g_hash_table_unref(examples->classes);
    g_free(examples->flows);
    g_free(examples);
}

Observer *stall_examples_observer(StallExamples *examples)
{
    return &examples->observer;
}

const StallExample *stall_examples_typical(const StallExamples *examples, int connection,
                                           StallCause cause)
{
    const StallClass *best = NULL;
    GHashTableIter classes;
    g_hash_table_iter_init(&classes, examples->classes);
    for (void *value = NULL; g_hash_table_iter_next(&classes, NULL, &value);) {
        const StallClass *class = value;
        if (class->example.stall.cause == cause && class->example.place.connection == connection &&
            (!best || class->total > best->total ||
             (class->total == best->total && class->key < best->key)))
            best = class;
    }
    return best ? &best->example : NULL;
}
