/* Nagle holds a body until its header's delayed ACK. */
#include "evidence/cases/prediction.h"

#define RATE "marks.exchange.per_s="
#define NAGLE " stalls.main_cause=nagle-delayed-ack"
#define SPLIT_REPLY " processes.daemon.program.0.do=[{\"read\":108},{\"write\":8},{\"write\":100}]"

TEST(moskal, a_split_reply_halves_the_rate)
{
    assert_case("moskal" SPLIT_REPLY, RATE "12.4..12.6" NAGLE);
    assert_case("moskal 2.2.19" SPLIT_REPLY, RATE "49.5..50.5" NAGLE);
    assert_case("moskal freebsd" SPLIT_REPLY, RATE "4.85..5.15" NAGLE);
}

TEST(moskal, the_rate_does_not_follow_the_cpu)
{
    assert_case("moskal hosts.box.machine=generic", RATE "24.75..25.25" NAGLE);
    assert_case("moskal hosts.box.machine=pentium-mmx-200", RATE "24.75..25.25" NAGLE);
}

TEST(moskal, linux_2_1_has_a_floor_of_two_ticks)
{
    assert_case("moskal hosts.box.kernel=linux-2.1.117", RATE "49.5..50.5" NAGLE);
}

TEST(moskal, linux_2_2_holds_only_a_body_under_half_a_segment)
{
    assert_case("moskal 2.2.19 body=1935", RATE "99..101" NAGLE);
    assert_case("moskal 2.2.19 body=1936 duration=50ms", "hosts.box.cpu_busy=0.99..1" NO_STALL);
    assert_case("moskal body=4000", RATE "24.75..25.25" NAGLE);
}

TEST(moskal, nodelay_cures_it)
{
    assert_case("moskal nodelay duration=50ms", "hosts.box.cpu_busy=0.99..1" NO_STALL);
}
