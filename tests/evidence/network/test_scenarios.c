/* The built-in scenarios with routers show what docs/networks.md says of them. */
#include "scenario/document/reader.h"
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

TEST(routers, a_ladder_shows_one_wait_for_all_on_other_connections)
{
    g_autoptr(Outcome) run =
        STALLSIM("run", "incast", "--set=warmup=0", "--set=duration=3ms", "--ladder",
                 "--ladder-connection=part-16", "--ladder-events=1000");
    g_assert_cmpint(count_lines(run->out, "client waits in read"), ==, 1);
}

TEST(incast, a_cure_changes_all_the_copies_once)
{
    g_autoptr(Outcome) run = STALLSIM("explain", "incast", "--json", "--set=workers=8",
                                      "--set=warmup=0", "--set=duration=250ms");
    int quickacks = 0;
    FOR_EACH_CHILD (fix, json_at(outcome_json(run), "fixes")) {
        g_assert_null(strstr(json_string_at(fix, "name"), "part-"));
        g_assert_null(strstr(json_string_at(fix, "name"), "worker-"));
        if (!g_str_equal(json_string_at(fix, "name"), "quickack:all"))
            continue;
        char *set = cJSON_PrintUnformatted(json_at(fix, "set"));
        quickacks = count_lines(set, "quickack");
        g_assert_null(strstr(set, "part-"));
        cJSON_free(set);
    }
    g_assert_cmpint(quickacks, ==, 2);
}

static char *clients_of_one_server(const char *links, const char *server)
{
    return g_strdelimit(
        g_strdup_printf(
            "{'duration': '500ms', 'routers': {'hub': {}}, 'links': {%s},"
            " 'hosts': {'desk': {'kernel': 'linux-6.12', 'copies': 20}, 'web': {'kernel': "
            "'linux-6.12'}},"
            " 'connections': {'http': {'client': {'process': 'user'}, 'server': {'process': "
            "'node'}}},"
            " 'processes': {'node': {'host': 'web', 'background': true, 'program': [%s]},"
            "  'user': {'host': 'desk', 'program': [{'write': 100}, {'read': 500}]}}}",
            links, server),
        "'", '"');
}

#define STAR                                                 \
    "'edge': {'between': ['desk', 'hub'], 'rate': '1Gbps'}," \
    "'port': {'between': ['hub', 'web'], 'rate': '1Gbps'}"
#define DIRECT "'edge': {'between': ['desk', 'web'], 'rate': '1Gbps'}"
#define SERVE "{'serve': 'http', 'do': [{'read': 100}, {'write': 500, 'on': 'http'}]}"
#define ACCEPT "{'repeat': 'forever', 'do': [{'accept': true}, {'read': 100}, {'write': 500}]}"

TEST(one_port, serves_every_host_over_its_own_link)
{
    for (int i = 0; i < 4; i++) {
        g_autofree char *text =
            clients_of_one_server(i % 2 ? STAR : DIRECT, i / 2 ? SERVE : ACCEPT);
        g_autoptr(Outcome) run = STALLSIM_FED(text, "run", "-", "--json");
        g_assert_cmpstr(outcome_string(run, "ended"), ==, "finished");
        g_assert_cmpfloat(outcome_number(run, "connections.http-20.server_to_client.bytes"), ==,
                          500);
        g_assert_cmpfloat(outcome_number(run, i % 2 ? "links.edge-20.from.hub.packets"
                                                    : "links.edge-20.from.web.packets"),
                          ==, outcome_number(run, "connections.http-20.server_to_client.segments"));
    }
}

/* No host has more than one client, so a backlog for each would never be full. */
TEST(one_port, has_one_backlog_for_all_hosts)
{
    g_autofree char *text = clients_of_one_server(STAR, "{'sleep': '10ms'}," SERVE);
    g_autoptr(Outcome) run =
        STALLSIM_FED(text, "run", "-", "--json", "--set=connections.http.server.listener.backlog=4",
                     "--set=duration=100ms");
    g_assert_cmpstr(outcome_string(run, "stalls.main_cause"), ==, "listen-overflow");
    g_assert_cmpstr(outcome_string(run, "ended"), ==, "duration");
}

TEST(one_port, is_refused_by_live)
{
    g_autofree char *text = clients_of_one_server(STAR, SERVE);
    g_autoptr(Outcome) run = STALLSIM_FED(text, "live", "-");
    assert_refused(run, 2, "live cannot run a listener that the copies of a host share");
}
