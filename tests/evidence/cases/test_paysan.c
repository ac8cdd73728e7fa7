/* Receive memory overflows inside an open window, and the scheduler decides how often. */
#include "evidence/cases/prediction.h"

#define DROPS " connections.stream.client_to_server.drops="
#define ALL_READ " connections.stream.client_to_server.bytes=2097152"
#define OVERFLOWS " stalls.main_cause=receive-overflow"
#define NO_OVERFLOW DROPS "0 stalls.by_cause.receive-overflow=0"

TEST(paysan, stalls_22_times_with_the_reader_first_and_13_with_the_writer_first)
{
    assert_case("paysan", "figures.rate=0.81..0.83" DROPS "22" OVERFLOWS ALL_READ);
    assert_case("paysan short-slices", "figures.rate=1.31..1.33" DROPS "13" OVERFLOWS ALL_READ);
}

TEST(paysan, the_long_pause_follows_the_least_rto_and_not_the_slice)
{
    assert_case("paysan", "bursts.long.pause_ms=190..198");
    assert_case("paysan short-slices " KERNEL "retransmit.min=400ms",
                "bursts.long.pause_ms=392..398");
}

TEST(paysan, the_short_pause_is_a_delayed_ack)
{
    assert_case("paysan short-slices",
                "bursts.short.count=13..14 stalls.by_cause.window-delayed-ack=0.24..0.28 "
                "stalls.by_cause.run-queue=0");
}

TEST(paysan, starting_counters_decide_the_rate)
{
    for (int parent = 1; parent <= 19; parent++) {
        g_autofree char *words = g_strdup_printf("paysan parent=%d", parent);
        if (parent <= 3)
            assert_case(words, "figures.rate=3.3..3.7");
        else
            assert_case(words, parent <= 13 ? "figures.rate=0.81..0.83" : "figures.rate=0.9..1.2");
    }
}

TEST(paysan, a_reader_that_preempts_loses_nothing)
{
    assert_case("paysan processes.reader.counter=40 processes.writer.counter=20",
                "figures.rate=15..19" NO_OVERFLOW);
}

TEST(paysan, the_patch_leaves_a_wide_spread)
{
    double slowest = G_MAXDOUBLE;
    double fastest_with_a_timeout = 0;
    int without_a_timeout = 0;
    for (int parent = 1; parent <= 20; parent++) {
        g_autofree char *words = g_strdup_printf("paysan patched parent=%d", parent);
        g_autoptr(Outcome) run = case_run(words);
        assert_summary(run, "stalls.by_cause.loss=0" ALL_READ);
        double rate = outcome_number(run, "figures.rate");
        slowest = MIN(slowest, rate);
        if (outcome_number(run, "stalls.by_cause.receive-overflow") > 0) {
            fastest_with_a_timeout = MAX(fastest_with_a_timeout, rate);
        } else {
            assert_between(rate, 17, 22);
            without_a_timeout++;
        }
    }
    assert_between(slowest, 4, 5);
    assert_between(fastest_with_a_timeout, 7, 10);
    assert_between(without_a_timeout, 1, 9);
}

TEST(paysan, smaller_writes_are_slower)
{
    assert_case("paysan size=64", "figures.rate=0.51..0.63" OVERFLOWS);
    assert_case("paysan size=128", "figures.rate=0.51..0.63" OVERFLOWS);
    assert_case("paysan size=256", "figures.rate=0.51..0.63" OVERFLOWS);
}

TEST(paysan, larger_writes_and_smaller_buffers_never_overflow)
{
    assert_case("paysan size=1024", NO_OVERFLOW ALL_READ);
    assert_case("paysan size=2048", NO_OVERFLOW ALL_READ);
    assert_case("paysan size=4096", NO_OVERFLOW ALL_READ);
    assert_case("paysan " KERNEL "buffers.send_default=32767 " KERNEL
                "buffers.receive_default=32767",
                NO_OVERFLOW ALL_READ);
}

TEST(paysan, the_first_drop_comes_between_64k_and_128k)
{
    assert_case("paysan total=64k", NO_OVERFLOW);
    assert_case("paysan total=128k", DROPS "1" OVERFLOWS);
}

TEST(paysan, the_bursts_need_17_buffers_in_the_send_queue)
{
    assert_case("paysan short-slices " KERNEL "memory.header_room=208",
                "figures.after_long_pause=3584 figures.after_short_pause=58368");
    g_assert_cmpfloat(case_number("paysan short-slices " KERNEL "memory.header_room=224",
                                  "figures.after_long_pause"),
                      !=, 3584);
}

TEST(paysan, linux_2_2_is_fast_only_where_the_reader_preempts)
{
    assert_case("paysan hosts.box.kernel=linux-2.2.17-pre1 parent=20",
                "figures.rate=16..22" NO_OVERFLOW);
    assert_case("paysan hosts.box.kernel=linux-2.2.17-pre1 parent=0",
                "figures.rate=1..3" OVERFLOWS);
}

TEST(paysan, udp_and_unix_sockets_do_not_stall)
{
    assert_case("paysan udp", "hosts.box.cpu_busy=0.99..1" DROPS "0" NO_STALL ALL_READ);
    assert_case("paysan unix", "hosts.box.cpu_busy=0.99..1" DROPS "0" NO_STALL ALL_READ);
}

/* The hog keeps the CPU for a slice and a tick. */
TEST(paysan, a_hog_holds_both_ends_for_a_timeslice)
{
    assert_case("paysan hog", "stalls.longest_ms=200..210 stalls.by_cause.run-queue=0.1..4 "
                              "hosts.box.cpu_busy=0.99..1" ALL_READ);
    assert_case("paysan hog-hz1024", "stalls.longest_ms=195..202 stalls.by_cause.run-queue=0.1..4 "
                                     "hosts.box.cpu_busy=0.99..1" ALL_READ);
}
