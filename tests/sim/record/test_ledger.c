#include "sim/check/checker.h"
#include "support/test.h"

typedef struct Reader {
    Observer observer;
    Record last;
    int count;
} Reader;

static void check_order(Observer *observer, const Record *record)
{
    Reader *reader = (Reader *)observer;
    g_assert_cmpint(record->time, >=, reader->last.time);
    if (record->time == reader->last.time)
        g_assert_cmpint(record->place.copy, >, reader->last.place.copy);
    reader->last = *record;
    reader->count++;
}

TEST(ledger, delivers_by_time_and_then_by_age_however_far_ahead_records_are_made)
{
    enum {
        RECORDS = 20000,
        AHEAD = 500
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Reader reader = {.observer = {.kinds = RECORD_BIT(RECORD_MARK), .observe = check_order}};
    Observer *observers[] = {&reader.observer};
    EventQueue queue = {0};
    /* A checked build looks for its checker in the world around the ledger. */
    Checker checker = {0};
    World world = {.ledger = {.queue = &queue, .end = RECORDS + AHEAD}, .checker = &checker};
    Ledger *ledger = &world.ledger;
    ledger_listen(ledger, observers, 1);
    for (int i = 1; i <= RECORDS; i++) {
        queue.now = i / 10;
        ledger_add(ledger, RECORD_MARK, REASON_NONE, queue.now + g_rand_int_range(random, 0, AHEAD),
                   &(Place){.copy = i});
    }
    g_assert_cmpuint(ledger->straggler_count, >, 0);
    ledger_close(ledger);
    g_assert_cmpint(reader.count, ==, RECORDS);
    ledger_clear(ledger);
}
