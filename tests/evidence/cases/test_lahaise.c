/* A send buffer that holds one segment waits for a delayed ACK. */
#include "evidence/cases/prediction.h"

#define BYTES "connections.stream.client_to_server.bytes"
#define SNDBUF " stalls.main_cause=sndbuf-delayed-ack"
#define BUSY "figures.busy=99..100" NO_STALL
#define GIGABIT " duration=1s warmup=100ms"
#define NO_TSO " hosts.remote.overrides.card.offload.segmentation=false"

/* One message for each interrupt that the throttle allows. */
#define THROTTLE_MBIT (2048 * 8 / 124.9)

TEST(lahaise, the_rate_is_the_same_at_any_hz)
{
    assert_case("lahaise-loopback hosts.box.hz=100", MBIT "=0.425..0.435" SNDBUF);
    assert_case("lahaise-loopback hosts.box.hz=1000", MBIT "=0.425..0.435" SNDBUF);
}

TEST(lahaise, thirteen_quick_acks_lift_0_41_to_0_43)
{
    assert_case("lahaise-loopback duration=30ms", BYTES "=28672");
    assert_case("lahaise-loopback duration=60s", MBIT "=0.405..0.415" SNDBUF);
}

/* Kuznetsov asked which condition of tcp_cleanup_rbuf fails. */
TEST(lahaise, the_read_sends_no_ack_because_the_segment_does_not_count_as_pushed)
{
    g_autoptr(Outcome) run = STALLSIM("run", "lahaise-loopback", "--set", "duration=41ms",
                                      "--events", "-", "--event-kinds", "stall");
    assert_status(run, 0);
    g_auto(GStrv) lines = g_strsplit(run->out, "\n", 2);
    cJSON *stall = json_parsed(lines[0]);
    g_assert_cmpstr(json_string_at(stall, "on_read"), ==, "not-pushed");
    g_assert_cmpstr(json_string_at(stall, "on_arrival"), ==, "no-quick-credit");
    g_assert_cmpfloat(json_number_at(stall, "unacknowledged"), ==, 2048);
    g_assert_cmpfloat(json_number_at(stall, "full_segment"), ==, 2048);
    g_assert_cmpfloat(json_number_at(stall, "send_charge"), ==, 3920);
    cJSON_Delete(stall);
}

TEST(lahaise, a_kernel_that_counts_it_does_not_stall)
{
    assert_case("lahaise-loopback duration=50ms " KERNEL "ack.full_push_counts=true", BUSY);
    assert_case("lahaise-loopback duration=50ms hosts.box.kernel=linux-2.4.16", BUSY);
}

TEST(lahaise, any_buffer_of_one_message_sends_one_each_40_ms)
{
    for (int message = 4096; message <= 16384; message *= 2) {
        g_autofree char *words = g_strdup_printf("lahaise-loopback warmup=1s message=%d buffer=%d",
                                                 message, message / 2);
        assert_between(case_number(words, MBIT) * 1e6 / 8 / message, 24.75, 25.25);
    }
}

TEST(lahaise, room_for_a_second_buffer_cures_it)
{
    assert_case("lahaise-loopback duration=50ms buffer=2048", BUSY);
}

/* With no round-trip estimate the delay grows, up to the 37 ticks that the prequeue sets. */
TEST(lahaise, without_timestamps_the_delay_grows)
{
    assert_case("lahaise-loopback " KERNEL "options.timestamps=false",
                "stalls.longest_ms=147..150" SNDBUF);
}

TEST(gigabit, is_stop_and_wait_with_two_segments_a_message_and_no_timer)
{
    g_autoptr(Outcome) run = case_run("lahaise-gigabit" GIGABIT);
    assert_summary(run, NO_STALL);
    double messages = outcome_number(run, BYTES) / 2048;
    double segments = outcome_number(run, "connections.stream.client_to_server.segments");
    double acks = outcome_number(run, "connections.stream.server_to_client.segments");
    assert_between(segments / messages, 1.99, 2.01);
    assert_between(acks / messages, 0.99, 1.01);
}

TEST(gigabit, the_fit_holds_for_other_seeds)
{
    assert_case("lahaise-gigabit seed=2" GIGABIT, MBIT "=86.5..105.7");
    assert_case("lahaise-gigabit seed=3" GIGABIT, MBIT "=86.5..105.7");
    assert_case("lahaise-gigabit patched seed=2" GIGABIT, MBIT "=132..167");
    assert_case("lahaise-gigabit patched seed=3" GIGABIT, MBIT "=132..167");
}

TEST(gigabit, without_jitter_both_run_at_the_throttle)
{
    assert_case("lahaise-gigabit hosts.*.overrides.card.interrupts.jitter=0" GIGABIT,
                MBIT "=130.5..131.5");
    assert_case("lahaise-gigabit patched hosts.*.overrides.card.interrupts.jitter=0" GIGABIT,
                MBIT "=130.5..131.5");
}

TEST(gigabit, without_tso_the_patch_cannot_pass_the_throttle)
{
    assert_between(case_number("lahaise-gigabit patched" NO_TSO GIGABIT, MBIT), THROTTLE_MBIT / 2,
                   THROTTLE_MBIT);
}

TEST(gigabit, a_larger_descriptor_would_stall_there_too)
{
    assert_case("lahaise-gigabit hosts.remote.overrides.kernel.memory.descriptor=256" NO_TSO,
                MBIT "=0.41..0.45" SNDBUF);
}
