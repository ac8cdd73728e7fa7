#include "run/bursts.h"

#include "base/histogram.h"

enum {
    MEDIAN = 50
};

typedef struct Tally {
    Histogram pauses;
    Histogram lengths;
    /* By process and copy: the marks so far in its burst, or 0 outside one. A process's row is
     * made by its first such mark. */
    int64_t **open;
} Tally;

struct BurstCounter {
    Observer observer;
    const Scenario *scenario;
    Tally *tallies;
};

static int64_t *open_burst(const Scenario *scenario, Tally *tally, const Place *place)
{
    int64_t **copies = &tally->open[place->process];
    if (!*copies)
        *copies = g_new0(int64_t, scenario->processes[place->process].copies);
    return &(*copies)[place->copy];
}

static void count_mark(const Scenario *scenario, const BurstSpec *spec, Tally *tally,
                       const Record *record)
{
    SimTime interval = record->mark.interval;
    int64_t *length = open_burst(scenario, tally, &record->place);
    if (interval < spec->gap) {
        *length += *length > 0;
        return;
    }
    if (*length > 0)
        histogram_add(&tally->lengths, *length);
    bool is_pause = interval >= spec->shortest && interval <= spec->longest;
    *length = is_pause;
    if (is_pause)
        histogram_add(&tally->pauses, interval);
}

static void observe(Observer *observer, const Record *record)
{
    BurstCounter *counter = (BurstCounter *)observer;
    const Scenario *scenario = counter->scenario;
    if (record->time < scenario->warmup)
        return;
    for (int i = 0; i < scenario->burst_count; i++) {
        if (scenario->bursts[i].mark == record->mark.mark)
            count_mark(scenario, &scenario->bursts[i], &counter->tallies[i], record);
    }
}

BurstCounter *burst_counter_new(const Scenario *scenario)
{
    BurstCounter *counter = g_new(BurstCounter, 1);
    *counter = (BurstCounter){.observer = {RECORD_BIT(RECORD_MARK), observe},
                              .scenario = scenario,
                              .tallies = g_new0(Tally, scenario->burst_count)};
    for (int i = 0; i < scenario->burst_count; i++)
        counter->tallies[i].open = g_new0(int64_t *, scenario->process_count);
    return counter;
}

void burst_counter_free(BurstCounter *counter)
{
    for (int i = 0; i < counter->scenario->burst_count; i++) {
        Tally *tally = &counter->tallies[i];
        histogram_clear(&tally->pauses);
        histogram_clear(&tally->lengths);
        for (int process = 0; process < counter->scenario->process_count; process++)
            g_free(tally->open[process]);
        g_free(tally->open);
    }
    g_free(counter->tallies);
    g_free(counter);
}

Observer *burst_counter_observer(BurstCounter *counter)
{
    return &counter->observer;
}

void burst_counter_finish(const BurstCounter *counter, Summary *summary)
{
    for (int i = 0; i < counter->scenario->burst_count; i++) {
        const Tally *tally = &counter->tallies[i];
        summary->bursts[i] = (BurstSummary){.count = tally->pauses.count,
                                            .pause = histogram_percentile(&tally->pauses, MEDIAN),
                                            .marks = histogram_percentile(&tally->lengths, MEDIAN)};
    }
}
