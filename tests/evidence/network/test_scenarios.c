/* The built-in scenarios with routers show what docs/networks.md says of them. */
#include "support/program.h"

#define INCAST(...) STALLSIM("run", "incast", "--json", "--set=duration=4s", __VA_ARGS__)
#define BEHIND(...) STALLSIM("run", "behind-a-bulk-flow", "--json", __VA_ARGS__)
#define GOODPUT "figures.goodput"
#define LATENCY "marks.request.interval_ms.p50"

TEST(incast, collapses_with_many_workers_and_a_smaller_rto_cures_it)
{
    g_autoptr(Outcome) few = INCAST("--set=workers=2");
    g_autoptr(Outcome) many = INCAST("--set=workers=16");
    g_autoptr(Outcome) cured = INCAST("--variant=small-rto");
    assert_between(outcome_number(few, GOODPUT), 700, 941);
    assert_between(outcome_number(many, GOODPUT), 1, 250);
    g_assert_cmpstr(outcome_string(many, "stalls.main_cause"), ==, "loss");
    g_assert_cmpfloat(outcome_number(many, "stalls.longest_ms"), >, 190);
    g_assert_cmpfloat(outcome_number(many, "links.port.from.switch.queue_drops"), >, 0);
    g_assert_cmpfloat(outcome_number(many, "links.port.from.switch.busy"), <, 0.3);
    assert_between(outcome_number(cured, GOODPUT), 2 * outcome_number(many, GOODPUT), 941);
}

TEST(incast, a_sweep_over_the_workers_has_columns_for_all)
{
    g_autoptr(Outcome) sweep = STALLSIM("sweep", "incast", "--set=warmup=0", "--set=duration=2ms",
                                        "--vary=workers=1..3", "--out=-");
    assert_status(sweep, 0);
    assert_contains(sweep->out, ",links.edge-3.from.worker-3.busy,");
    g_assert_null(strstr(sweep->out, "no column"));
}

/* The path alone takes a little over 20 ms. */
TEST(bufferbloat, fq_codel_frees_the_request_and_keeps_the_upload)
{
    g_autoptr(Outcome) alone = BEHIND("--variant=no-upload");
    g_autoptr(Outcome) behind = BEHIND("--seed=1");
    g_autoptr(Outcome) cured = BEHIND("--variant=fq_codel");
    double path = outcome_number(alone, LATENCY);
    double queued = outcome_number(behind, "links.uplink.from.router.queue_delay_ms.mean");
    assert_between(path, 20, 22);
    g_assert_cmpfloat(queued, >, 2 * path);
    assert_between(outcome_number(behind, LATENCY) - path, 0.8 * queued, 1.2 * queued);
    assert_between(outcome_number(cured, LATENCY), path, path + 3);
    assert_between(outcome_number(cured, "connections.upload.client_to_server.mbit_per_s"), 8.5,
                   9.42);
}

static int count_lines(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

#define SHORT_INCAST "stallsim run incast --set=warmup=0 --set=duration=10ms "

TEST(routers, drops_name_their_link_in_every_view)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        run_shell(folder, SHORT_INCAST "--json --events=e --event-kinds=dropped --timeline=t");
    int drops = (int)outcome_number(run, "links.port.from.switch.queue_drops");
    g_assert_cmpint(drops, >, 0);
    g_assert_cmpint(count_lines(temp_read(folder, "e"), "\"link\":\"port\""), ==, drops);
    g_assert_cmpint(count_lines(temp_read(folder, "t"), "\"link\":\"port\""), ==, drops);
    g_autoptr(Outcome) page =
        run_shell(folder, "stallsim run behind-a-bulk-flow --set=warmup=0 --set=duration=1s "
                          "--set='links.uplink.drop.router=[1]' --html=-");
    assert_contains(page->out, "is dropped at the link uplink, because the link lost it");
}

/* With a snap length of 40, each packet takes 56 bytes after the file's header of 24. */
TEST(routers, a_capture_there_holds_what_reaches_it)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        run_shell(folder, SHORT_INCAST "--events=e --event-kinds=forwarded --pcap=p "
                                       "--pcap-at=switch --pcap-snaplen=40 >/dev/null && wc -c <p");
    int forwarded = count_lines(temp_read(folder, "e"), "\"router\":\"switch\"");
    g_assert_cmpint(forwarded, >, 100);
    g_assert_cmpfloat(g_ascii_strtod(run->out, NULL), ==, 24 + 56 * forwarded);
}
