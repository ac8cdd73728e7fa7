#include <netinet/in.h>
#include <stdbool.h>
#include <unistd.h>

#include "fixture.h"

#define ASK "{'repeat': 20, 'do': [{'write': 100}, {'read': 30}, {'mark': 'round'}]}"
#define ANSWER "{'repeat': 20, 'do': [{'read': 100}, {'write': 30}]}"

static void assert_rounds(Outcome *run, int copies)
{
    assert_ended(run, "finished");
    assert_figure(run, "measured.marks.round.count", 20 * copies);
    assert_figure(run, SENT "bytes", 2000 * copies);
    assert_figure(run, ANSWERED "bytes", 600 * copies);
    g_assert_cmpfloat(outcome_number(run, "measured.marks.round.interval_ms.p50"), >, 0);
}

TEST(steps, tcp_counts_bytes_marks_and_segments)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.a = ASK, .b = ANSWER);
    assert_rounds(run, 1);
    assert_figure(run, "simulated.marks.round.count", 20);
    g_assert_cmpfloat(outcome_number(run, SENT "segments"), >=, 22);
    g_assert_cmpfloat(outcome_number(run, "measured.connections.c.client.mss"), >, 0);
    assert_null_at(run, "measured.stalls.count");
    assert_null_at(run, "measured.stalls.by_cause.persist");
    assert_null_at(run, "measured.engine.events");
}

TEST(steps, options_set_before_an_opening_are_for_that_opening)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.a = "{'set': {'sndbuf': 10000}}, {'connect': true}, " ASK,
                  .b = "{'set': {'sndbuf': 20000}}, {'accept': true}, " ANSWER);
    assert_rounds(run, 1);
    assert_figure(run, "measured.connections.c.client.sndbuf", 20000);
    assert_figure(run, "measured.connections.c.server.sndbuf", 40000);
}

TEST(steps, unix_sockets_have_no_segments)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.connection = "'type': 'unix',", .a = ASK, .b = ANSWER);
    assert_rounds(run, 1);
    assert_null_at(run, SENT "segments");
    assert_null_at(run, "measured.connections.c.client.mss");
}

TEST(steps, udp_counts_datagrams)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.connection = "'type': 'udp',", .a = ASK, .b = ANSWER);
    assert_rounds(run, 1);
    assert_figure(run, SENT "segments", 20);
}

static bool has_ipv6(void)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int handle = socket(AF_INET6, SOCK_DGRAM, 0);
    if (handle < 0)
        return false;
    bool bound = bind(handle, (struct sockaddr *)&address, sizeof address) == 0;
    close(handle);
    return bound;
}

TEST(steps, ipv6_has_another_mss)
{
    if (!has_ipv6()) {
        g_test_skip("this machine has no IPv6 loopback");
        return;
    }
    const char *bulk = ASK ", {'write': '8M'}, {'read': 1}";
    const char *sink = ANSWER ", {'read': '8M'}, {'write': 1}";
    g_autoptr(Outcome) four = LIVE_PAIR(.a = bulk, .b = sink);
    g_autoptr(Outcome) six = LIVE_PAIR(.connection = "'ip': 6,", .a = bulk, .b = sink);
    assert_figure(six, SENT "bytes", 2000 + (8 << 20));
    const char *mss = "measured.connections.c.client.mss";
    g_assert_cmpfloat(outcome_number(six, mss), !=, outcome_number(four, mss));
}

TEST(steps, copies_add_up)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.process = "'copies': 7, 'nice': 3,", .a = ASK, .b = ANSWER);
    assert_rounds(run, 7);
}

TEST(steps, draws_what_the_simulation_draws)
{
    g_autoptr(Outcome) run = LIVE_PAIR(
            .top = "'sequences': {'s': {'columns': ['n'], 'parts': [{'groups': [[[9, {'uniform': "
                   "[1, 900]}]]]}]}},",
            .process = "'copies': 2,",
            .a = "{'each': 's', 'do': [{'read': '@n'}]},"
                 "{'repeat': {'uniform': [5, 50]}, 'do': [{'compute': {'exponential': '9us'}},"
                 "  {'write': {'uniform': [1, 99999]}}]}",
            .b = "{'each': 's', 'do': [{'write': '@n'}]}, {'read': 'all'}");
    assert_figure(run, SENT "bytes",
                  outcome_number(run, "simulated.connections.c.client_to_server.bytes"));
    assert_figure(run, ANSWERED "bytes",
                  outcome_number(run, "simulated.connections.c.server_to_client.bytes"));
}

TEST(steps, every_way_of_reading)
{
    g_autoptr(Outcome) run = LIVE_PAIR(
            .a =
                "{'write': 10, 'more': true}, {'write': '5M'}, {'drain': true}, {'shutdown': true},"
                "{'read': 1}, {'mark': 'answered'}",
            .b = "{'recv': 10, 'waitall': true}, {'read': '3M', 'waitall': true},"
                 "{'read': '1M', 'chunk': 999, 'poll': true}, {'read': 'all'}, {'write': 1}");
    assert_figure(run, SENT "bytes", 10 + (5 << 20));
    assert_figure(run, "measured.marks.answered.count", 1);
}

TEST(steps, options_reach_the_kernel)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.client = "'sndbuf': 20000, 'nodelay': true,",
                  .server = "'rcvbuf': 9000, 'listener': {'rcvbuf': 50000, 'sndbuf': 30000},",
                  .a = "{'set': {'rcvbuf': 7000, 'quickack': true}}," ASK, .b = ANSWER);
    assert_figure(run, "measured.connections.c.client.sndbuf", 40000);
    assert_figure(run, "measured.connections.c.client.rcvbuf", 14000);
    assert_figure(run, "measured.connections.c.server.sndbuf", 60000);
    assert_figure(run, "measured.connections.c.server.rcvbuf", 18000);
}

TEST(steps, cork_holds_data_for_its_timer)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.client = "'cork': true,", .a = "{'write': 1}, {'read': 1}",
                                       .b = "{'read': 1}, {'write': 1}");
    g_assert_cmpfloat(outcome_number(run, "measured.processes.a.finished_s"), >=, 0.19);
}

TEST(steps, a_listener_without_quick_acks_stalls_as_simulated)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.server = "'listener': {'quickack': false},",
                  .a = "{'write': 1}, {'write': 1}, {'read': 1}", .b = "{'read': 2}, {'write': 1}");
    g_assert_cmpfloat(outcome_number(run, "simulated.processes.a.finished_s"), >=, 0.035);
    g_assert_cmpfloat(outcome_number(run, "measured.processes.a.finished_s"), >=, 0.035);
}

TEST(steps, connections_open_again_and_again)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.a = "{'repeat': 20, 'do': [{'connect': true}, {'write': 100}, {'read': 'all'},"
                       "  {'close': true}, {'mark': 'round'}]}",
                  .b = "{'repeat': 20, 'do': [{'accept': true}, {'read': 100}, {'write': 30},"
                       "  {'close': true}]}");
    assert_rounds(run, 1);
    g_assert_cmpfloat(outcome_number(run, SENT "segments"), >=, 40);
}

TEST(steps, a_relay_forwards_data_and_its_end)
{
    g_autofree char *scenario = scenario_on_box(
        "'connections': {'c': {'client': {'process': 'a'}, 'server': {'process': 'p'}},"
        "                'd': {'client': {'process': 'p'}, 'server': {'process': 'b'}}},"
        "'processes': {'a': {'host': 'box', 'program': [" ASK "]},"
        "  'p': {'host': 'box', 'program': [{'relay': {'c': 'd', 'd': 'c'}}]},"
        "  'b': {'host': 'box', 'program': [" ANSWER ", {'read': 'all'}]}}");
    g_autoptr(Outcome) run = STALLSIM_FED(scenario, "live", "-", "--json");
    assert_rounds(run, 1);
    assert_figure(run, "measured.connections.d.client_to_server.bytes", 2000);
}

TEST(steps, sleep_and_compute_take_their_time)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.a = "{'sleep': '50ms'}", .b = "{'compute': '30ms'}");
    g_assert_cmpfloat(outcome_number(run, "measured.processes.a.finished_s"), >=, 0.05);
    double cpu_s = outcome_number(run, "measured.hosts.box.cpu_busy") *
                   outcome_number(run, "measured.measured_s");
    g_assert_cmpfloat(cpu_s, >, 0);
    g_assert_cmpfloat(outcome_number(run, "measured.processes.b.finished_s"), >=, 0.03);
}

TEST(steps, one_cpu_runs_one_thread_at_a_time)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.a = "{'compute': '100ms'}", .b = "{'compute': '100ms'}");
    g_assert_cmpfloat(outcome_number(run, "measured.measured_s"), >=, 0.199);
}
