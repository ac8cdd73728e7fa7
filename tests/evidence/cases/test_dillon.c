/* MSG_WAITALL withholds the window update until the persist timer. */
#include "evidence/cases/prediction.h"

#define PERSISTS " stalls.main_cause=persist"
#define NAGLE " stalls.main_cause=nagle-delayed-ack"
#define ETHERNET_SIZES " hosts.box.loopback_mtu=1500 " KERNEL "loopback.route_buffer_mtus=0"

TEST(dillon, each_large_request_waits_for_a_probe_and_its_delayed_ack)
{
    assert_case("dillon-stall", "stalls.count=4 simulated_s=20.3..20.5 "
                                "connections.smb.server.rcvbuf=57344" PERSISTS);
}

TEST(dillon, the_patch_and_4_5_cure_it)
{
    assert_case("dillon-stall patched", "marks.exchange.count=4 simulated_s=0.001..0.01" NO_STALL);
    assert_case("dillon-stall 4.5", "marks.exchange.count=4 simulated_s=0.001..0.01" NO_STALL);
}

TEST(dillon, only_a_request_over_the_buffer_stalls)
{
    assert_case("dillon-stall requests=1 request=57344", "marks.exchange.count=1" NO_STALL);
    assert_case("dillon-stall requests=1 request=57349", "simulated_s=5.05..5.15" PERSISTS);
}

TEST(dillon, each_further_window_stalls_again)
{
    assert_case("dillon-stall requests=1" ETHERNET_SIZES,
                "connections.smb.server.rcvbuf=17376 simulated_s=15.2..15.4 "
                "stalls.longest_ms=5050..5150" PERSISTS);
}

/* The four bytes that the first read frees are never advertised, and come as four probes. */
TEST(dillon, the_patch_leaves_a_read_of_exactly_the_buffer)
{
    assert_case("dillon-stall patched requests=1 request=57348", "simulated_s=20..20.5" PERSISTS);
}

TEST(tbench, takes_an_hour_and_a_half_on_stock_localhost)
{
    assert_case("tbench stock-localhost",
                "figures.throughput=0.0235..0.0245 stalls.by_cause.persist=5380..5440" PERSISTS);
}

/* With mean sizes, 990 replies end in an unpaired segment, and each waits up to 100 ms. */
TEST(tbench, needs_more_than_the_patch_where_only_the_listener_has_nodelay)
{
    assert_case("tbench hosts.*.patches=null hosts.*.overrides=null",
                "stalls.count=990 figures.throughput=1.09..1.2 stalls.by_cause.persist=0" NAGLE);
    assert_case("tbench localhost hosts.*.overrides=null", "figures.throughput=5.3..5.9" NAGLE);
}

TEST(tbench, gains_nothing_from_the_patch_between_two_hosts)
{
    g_autoptr(Outcome) stock = case_run("tbench braniss");
    assert_summary(stock, NO_STALL);
    double patched = case_number("tbench braniss hosts.*.patches=[\"waitall-window-update\"]",
                                 "figures.throughput");
    assert_between(patched / outcome_number(stock, "figures.throughput"), 0.99, 1.01);
}

TEST(tbench, gains_nothing_from_a_second_client_on_one_cpu)
{
    double one = case_number("tbench localhost cpus=1", "figures.throughput");
    double two = case_number("tbench localhost cpus=1 clients=2", "figures.throughput");
    assert_between(two / one, 0.98, 1.02);
}
