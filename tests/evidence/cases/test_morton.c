/* A writer that finds room sleeps until the next tick. */
#include "evidence/cases/prediction.h"

#define SHORT " duration=2s "
#define MORTON "morton" SHORT
#define BATCH "hosts.box.overrides.card.interrupts.completion_batch="
#define FULL_RATE MBIT "=91.5..94.2" NO_STALL
#define TICK_SLEEPS " stalls.main_cause=tick-sleep"

TEST(morton, the_writer_sleeps_once_a_tick)
{
    assert_case(MORTON "seed=2", MBIT "=39..42 figures.idle=74..78" TICK_SLEEPS);
    g_autoptr(Outcome) sleeps =
        run_shell(NULL, "stallsim run morton --set duration=1s --events - --event-kinds process |"
                        "grep -c '\"reason\":\"tick\"'");
    assert_between(g_ascii_strtod(sleeps->out, NULL), 99, 100);
}

TEST(morton, the_patch_and_the_kernels_around_it_fill_the_link)
{
    assert_case("morton patched" SHORT "seed=2", FULL_RATE " figures.idle=39..42");
    assert_case("morton pre1" SHORT "seed=2", FULL_RATE " figures.idle=39..42");
    assert_case(MORTON "hosts.box.kernel=linux-2.2.19", FULL_RATE " figures.idle=39..42");
}

TEST(morton, larger_completion_batches_cost_more)
{
    assert_case(MORTON BATCH "1", MBIT "=42..94");
    assert_case(MORTON BATCH "4", MBIT "=42..52" TICK_SLEEPS);
    assert_case(MORTON BATCH "16", MBIT "=30..35" TICK_SLEEPS);
    assert_case("morton pre1" SHORT BATCH "16", FULL_RATE);
}

TEST(morton, without_charged_clones_a_fill_is_larger)
{
    assert_case(MORTON KERNEL "memory.charge_clones=false", MBIT "=50..54" TICK_SLEEPS);
}

TEST(morton, writes_of_several_segments_suffer)
{
    assert_case(MORTON "message=8k", MBIT "=26..40" TICK_SLEEPS);
    assert_case(MORTON "message=16k", MBIT "=26..40" TICK_SLEEPS);
    assert_case(MORTON "message=32k", MBIT "=26..40" TICK_SLEEPS);
}

TEST(morton, writes_of_a_segment_and_a_small_window_do_not)
{
    assert_case(MORTON "message=1024", FULL_RATE);
    assert_case(MORTON "message=1448", FULL_RATE);
    assert_case(MORTON "connections.stream.server.rcvbuf=17000", FULL_RATE);
}

TEST(morton, a_faster_tick_hides_it)
{
    assert_case(MORTON "hosts.box.hz=250", MBIT "=72..78" TICK_SLEEPS);
    assert_case(MORTON "hosts.box.hz=1000", FULL_RATE);
}
