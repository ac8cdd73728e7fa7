#include "replay/recording.h"
#include "run/run.h"
#include "scenario/scenario_file.h"
#include "support/program.h"

static const ExcerptLimits limits = {.length = 60, .samples = 4};

static void assert_excerpts_are_bounded_and_ordered(const ExcerptSet *set, SimTime longest_stall)
{
    int64_t kept = 0;
    SimTime time = 0;
    SimTime longest = 0;
    for (guint i = 0; i < set->excerpts->len; i++) {
        const GArray *events = ((const Excerpt *)set->excerpts->pdata[i])->events;
        for (guint j = 0; j < events->len; j++, kept++) {
            const Record *record = &g_array_index(events, LadderEvent, j).record;
            g_assert_cmpint(record->time, >=, time);
            time = record->time;
            if (record->kind == RECORD_STALL)
                longest = MAX(longest, record->stall.end - record->stall.start);
        }
    }
    assert_between(kept, 2 * limits.length, (limits.samples + 4) * limits.length);
    g_assert_cmpint(set->event_count, >, kept);
    g_assert_cmpint(longest, ==, longest_stall);
}

TEST(excerpts, keeps_the_longest_stall_and_every_byte_in_bounded_memory)
{
    g_autoptr(ScenarioFile) source = scenario_file_open("paysan", NULL);
    g_autoptr(Scenario) scenario = scenario_build(source, NULL, NULL);
    g_autoptr(GArray) conversations = conversations_choose(scenario, NULL, 1, NULL);
    g_auto(Recording) recording = recording_start(scenario, conversations, limits);
    Observer *observer = &recording.observer;
    g_autoptr(Summary) summary =
        scenario_run(scenario, &(RunOptions){.observers = &observer, .observer_count = 1}, NULL);
    recording_finish(&recording, summary);

    const ExcerptSet *set = recording.sets->pdata[0];
    assert_excerpts_are_bounded_and_ordered(set, summary->stalls.longest);
    int64_t bytes = 0;
    for (int i = 0; i < THROUGHPUT_BINS; i++)
        bytes += set->bins[i];
    g_assert_cmpint(bytes, ==, summary->connections[0].from[SIDE_CLIENT].bytes);
}

TEST(page, does_not_grow_with_the_run_and_is_the_same_each_time)
{
    g_autoptr(Outcome) brief = STALLSIM("run", "moskal", "--html", "-");
    g_autoptr(Outcome) again = STALLSIM("run", "moskal", "--html", "-");
    g_autoptr(Outcome) lengthy =
        STALLSIM("run", "moskal", "--html", "-", "--set", "duration=1000s");
    assert_status(lengthy, 0);
    g_assert_true(g_str_equal(brief->out, again->out));
    assert_between(strlen(lengthy->out), 100e3, 500e3);
}
