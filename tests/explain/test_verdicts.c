/* Scenarios just off the textbook stall, where shares of time or one seed would mislead. */
#include <string.h>

#include "explain/promise.h"
#include "scenario/document/reader.h"

#define EXCHANGE "{'write': 8}, {'write': 100}, {'read': 108}, {'mark': 'exchange'}"
#define ECHO LOOP("{'read': 108}, {'write': 108}")
#define SOURCE LOOP("{'write': '64k'}")
#define SINK "{'read': 'all'}"
#define TEN_SECONDS "--set=duration=10s"

static void assert_first_cure(Outcome *explained, const char *name)
{
    g_assert_cmpstr(outcome_string(explained, "fixes.0.name"), ==, name);
    g_assert_true(cJSON_IsTrue(json_at(explained->json, "fixes.0.helps")));
}

static bool helps(Outcome *explained, const char *name)
{
    return cJSON_IsTrue(json_at(fix_named(explained, name), "helps"));
}

TEST(goal, a_mark_before_the_loop_is_not_the_work)
{
    g_autofree char *text =
        pair_on_one_host("linux-7.3", "{'mark': 'start'}, " LOOP(EXCHANGE), ECHO);
    g_autoptr(Outcome) explained = explain_case(FED(text, NULL));
    g_assert_cmpstr(outcome_string(explained, "goal.mark"), ==, "exchange");
    assert_first_cure(explained, "nodelay:rpc.client");
    g_autoptr(Outcome) told = explain_case(FED(text, "--mark=start", "--set=duration=200ms"));
    g_assert_cmpstr(outcome_string(told, "goal.mark"), ==, "start");
    g_assert_false(helps(told, "nodelay:rpc.client"));
}

TEST(goal, think_time_hides_a_stall_from_the_rate_alone)
{
    g_autofree char *text = pair_on_one_host("linux-7.3", LOOP(EXCHANGE ", {'sleep': '1s'}"), ECHO);
    g_autoptr(Outcome) explained = explain_case(FED(text, TEN_SECONDS));
    assert_first_cure(explained, "nodelay:rpc.client");
    assert_between(outcome_number(explained, "fixes.0.gain"), 1, 1.05);
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.latency_gain"), >, 44);
    assert_between(outcome_number(explained, "fixes.0.saves_ms"), 40, 44);
    g_assert_true(cJSON_IsTrue(json_at(explained->json, "fixes.0.rests_on_cpu_costs")));
}

TEST(goal, a_metric_decides_alone)
{
    const Case given = {NULL,
                        STRINGS("full-listen-queue", "--metric=marks.request.latency_ms.p99")};
    g_autoptr(Outcome) explained = explain_case(given);
    assert_first_cure(explained, "backlog:http.server");
    g_assert_cmpfloat(outcome_number(explained, "goal.value"), >, 1000);
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.gain"), >, 10);
    g_autoptr(Outcome) refused = STALLSIM("explain", "moskal", "--metric=marks.exchang.per_s");
    assert_refused(refused, 2, "marks.exchange.per_s");
}

TEST(verdict, a_deadlock_beside_a_process_that_lives)
{
    g_autofree char *text =
        pair_on_one_host("linux-7.3", "{'write': '64M'}, {'read': '64M'}, {'mark': 'done'}",
                         LOOP("{'read': 4096}, {'write': 4096}"));
    const char *sleeper = "--set=processes.cron={\"host\": \"box\", \"program\": [{\"repeat\": "
                          "\"forever\", \"do\": [{\"sleep\": \"1s\"}]}]}";
    g_autoptr(Outcome) explained = explain_case(FED(text, TEN_SECONDS, sleeper));
    g_autoptr(Outcome) run = STALLSIM_FED(text, "run", "-", "--json", TEN_SECONDS, sleeper);
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "deadlock");
    g_assert_cmpstr(outcome_string(run, "stalls.main_cause"), ==, "deadlock");
}

TEST(verdict, loss_limits_and_noise_is_no_cure)
{
    g_autofree char *text = pair_on_a_link(
        "linux-7.3", "'rate': '100Mbps', 'delay': '25ms', 'loss': '1%'", SOURCE, SINK);
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=duration=20s", "--set=warmup=5s"));
    g_assert_cmpstr(outcome_string(explained, "limit.kind"), ==, "loss");
    g_assert_cmpfloat(outcome_number(explained, "suspects.loss.gain"), >, 20);
    FOR_EACH_CHILD (fix, json_at(explained->json, "fixes")) {
        if (!cJSON_IsTrue(json_at(fix, "helps")))
            continue;
        assert_contains(json_string_at(fix, "name"), "bbr:");
        g_assert_cmpfloat(json_number_at(fix, "seeds"), >=, 5);
        g_assert_cmpfloat(json_number_at(fix, "gain_interval.0"), >, 10);
    }
}

TEST(verdict, back_off_is_loss_whatever_began_the_silence)
{
    g_autofree char *text = pair_on_a_link(
        "linux-7.3", "'rate': '100Mbps', 'delay': '1ms', 'loss': '30%'", LOOP(EXCHANGE), ECHO);
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=duration=60s"));
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "loss");
    g_assert_cmpfloat(outcome_number(explained, "time_s.loss"), >, 50);
}

TEST(verdict, many_copies_are_sampled_fairly_and_idle_stalls_are_called_so)
{
    g_autofree char *text = pair_on_a_link(
        "linux-7.3", "'rate': '20Mbps', 'delay': '10ms', 'queue': 200", SOURCE, SINK);
    const char *const copies = "--set=processes.*.copies=600";
    g_autoptr(Outcome) explained = explain_case(FED(text, copies, "--set=duration=4s"));
    g_autoptr(Outcome) run = STALLSIM_FED(text, "run", "-", "--json", copies, "--set=duration=4s");
    double stalled = outcome_number(run, "stalls.by_cause.loss") / 600;
    g_assert_cmpfloat(stalled, >, 1);
    assert_between(outcome_number(explained, "time_s.loss"), 0.9 * stalled, 1.1 * stalled);
    g_assert_cmpstr(outcome_string(explained, "limit.kind"), ==, "link");
    assert_contains(outcome_string(explained, "notes.0"), "curing them gains nothing");
}

TEST(verdict, slow_start_after_idle)
{
    g_autofree char *text = pair_on_a_link("linux-7.3", "'rate': '1Gbps', 'delay': '110ms'",
                                           "{'repeat': 20, 'do': [{'write': 30000}, {'read': 1}, "
                                           "{'mark': 'call'}, {'sleep': '760ms'}]}",
                                           "{'repeat': 20, 'do': [{'read': 30000}, {'write': 1}]}");
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=duration=60s"));
    assert_first_cure(explained, "no-idle-restart:box");
    assert_between(outcome_number(explained, "goal.latency_ms.p50"), 435, 445);
    assert_between(outcome_number(explained, "fixes.0.latency_gain"), 1.95, 2.05);
    g_assert_cmpstr(outcome_string(explained, "limit.of"), ==, "latency");
}

TEST(verdict, a_window_without_scaling)
{
    g_autofree char *text =
        pair_on_a_link("linux-7.3", "'rate': '225Mbps', 'delay': '100ms', 'queue': 10000",
                       "{'write': 100}, {'read': '20M'}", "{'read': 100}, {'write': '20M'}");
    g_autoptr(Outcome) explained = explain_case(
        FED(text, "--set=duration=100s", "--set=hosts.far.sysctl.net.ipv4.tcp_window_scaling=0"));
    assert_contains(outcome_string(explained, "limit.text"), "cannot pass 65,535");
    assert_first_cure(explained, "window-scaling:far");
    assert_between(outcome_number(explained, "fixes.0.gain"), 19, 23);
}

TEST(verdict, unread_data_piles_up)
{
    g_autofree char *text =
        pair_on_one_host("linux-7.3", LOOP("{'write': 591}, {'read': 108}, {'mark': 'exchange'}"),
                         LOOP("{'read': 500}, {'write': 108}"));
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=duration=20ms"));
    assert_contains(outcome_string(explained, "notes.0"), "Unread data piles up");
    g_autoptr(Outcome) matched = explain_case(
        FED(text, "--set=duration=20ms", "--set=processes.app.program.0.do.0.write=500"));
    g_assert_cmpint(cJSON_GetArraySize(json_at(outcome_json(matched), "notes")), ==, 0);
}

TEST(advice, a_size_gives_what_it_says_on_a_path_that_is_slow_to_fill)
{
    g_autofree char *text =
        pair_on_a_link("linux-7.3", "'rate': '100Mbps', 'delay': '300ms'", SOURCE, SINK);
    const Case given = FED(text, "--set=duration=40s", "--set=warmup=20s");
    g_autoptr(Outcome) explained = explain_case(given);
    const cJSON *fix = json_at(outcome_json(explained), "fixes.0");
    double gain = json_number_at(fix, "gain");
    g_assert_cmpfloat(gain, >, 1.5);
    assert_between(delivered_by(given, explained, fix).gain, 0.99 * gain, 1.01 * gain);
}

TEST(advice, a_large_buffer_names_its_cap)
{
    g_autofree char *text =
        pair_on_a_link("linux-7.3", "'rate': '200Mbps', 'delay': '20ms'", SOURCE, SINK);
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=connections.rpc.client.sndbuf=64k",
                                                    "--set=duration=5s", "--set=warmup=1s"));
    const cJSON *fix = fix_named(explained, "sndbuf:rpc.client");
    assert_contains(json_string_at(fix, "price"), "212,992");
    assert_contains(json_string_at(fix, "how.shell"), "sysctl -w net.core.wmem_max=");
}

TEST(advice, both_directions_need_a_cure_each)
{
    g_autofree char *text = pair_on_one_host("linux-7.3", LOOP(EXCHANGE), ECHO);
    g_autoptr(Outcome) explained =
        explain_case(FED(text, "--set=connections.rpc.server.cork=true"));
    assert_first_cure(explained, "no-cork:rpc.server+nodelay:rpc.client");
    g_assert_true(cJSON_IsNull(json_at(explained->json, "fixes.0.main_cause")));
}

TEST(advice, the_cured_scenario_can_be_written_and_run)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run = run_shell(
        folder, "stallsim explain moskal --set duration=200ms --cured cured.json >/dev/null && "
                "stallsim run cured.json --json");
    g_assert_cmpfloat(outcome_number(run, "marks.exchange.per_s"), >, 10000);
    g_autoptr(Outcome) healthy =
        STALLSIM_IN(folder, "explain", "ping-pong", "--set=duration=50ms", "--cured=none.json");
    assert_status(healthy, 2);
    assert_contains(healthy->err, "no cure helps");
    g_assert_cmpstr(temp_listing(folder), ==, "cured.json");
}

TEST(advice, a_long_program_gets_short_lines)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    for (int i = 0; i < 300; i++)
        g_string_append(steps, EXCHANGE ", ");
    g_autofree char *text = pair_on_one_host("linux-7.3", steps->str, ECHO);
    g_autoptr(Outcome) explained = STALLSIM_FED(text, "explain", "-", "--set=duration=20s");
    assert_contains(explained->out, "--cured FILE --cure join-writes:rpc.client");
    g_assert_false(g_regex_match_simple(".{200}", explained->out, 0, 0));
}

TEST(chain, a_receiver_that_has_sent_nothing_did_not_reply_promptly)
{
    g_autofree char *text = pair_on_one_host("linux-7.3", "{'write': 1}, {'write': 1}, {'read': 1}",
                                             "{'read': 2}, {'write': 1}");
    g_autoptr(Outcome) explained =
        explain_case(FED(text, "--set=connections.rpc.server.listener.quickack=false"));
    g_autofree char *chain = chain_of(explained);
    assert_contains(chain, "the program cleared TCP_QUICKACK");
    g_assert_null(strstr(chain, "replied"));
}

TEST(chain, a_writer_that_runs_out_of_mbufs)
{
    g_autofree char *text =
        pair_on_one_host("bsd-4.4", LOOP("{'compute': '1ms'}, {'write': 512}"), SINK);
    g_autoptr(Outcome) explained = explain_case(
        FED(text, "--set=hosts.box.loopback_mtu=33220", "--set=connections.rpc.client.sndbuf=16k",
            "--set=connections.rpc.server.rcvbuf=16k", "--set=duration=5s"));
    g_autofree char *chain = chain_of(explained);
    assert_contains(chain, "its mbufs are used up. It has only 7,680 bytes queued");
}

TEST(chain, buffers_that_hold_one_segment)
{
    g_autofree char *text = pair_on_one_host("textbook", LOOP("{'write': '128k'}"), SINK);
    g_autoptr(Outcome) explained =
        explain_case(FED(text, "--set=hosts.box.loopback_mtu=65535",
                         "--set=connections.*.*.sndbuf=64k", "--set=connections.*.*.rcvbuf=64k",
                         "--set=hosts.box.overrides.kernel.ack.on_arrival=second-segment"));
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "sndbuf-delayed-ack");
    g_autofree char *chain = chain_of(explained);
    assert_contains(chain, "A second full segment, which would draw the ACK, never fits");
}

#define MARKED_SOURCE LOOP("{'write': '64k'}, {'mark': 'block'}")

TEST(goal, filling_a_larger_buffer_is_no_cure)
{
    g_autofree char *full =
        pair_on_a_link("linux-6.12", "'rate': '10Mbit/s', 'delay': '10ms'", MARKED_SOURCE, SINK);
    g_autoptr(Outcome) healthy = explain_case(FED(full, TEN_SECONDS));
    g_assert_cmpstr(outcome_string(healthy, "limit.kind"), ==, "link");
    g_assert_false(cJSON_IsTrue(json_at(healthy->json, "fixes.0.helps")));
    g_autofree char *slow =
        pair_on_a_link("linux-6.12", "'rate': '100Mbit/s', 'delay': '1ms'", MARKED_SOURCE,
                       LOOP("{'read': '64k'}, {'compute': '50ms'}"));
    g_autoptr(Outcome) read_slowly = explain_case(FED(slow, TEN_SECONDS));
    g_assert_cmpstr(outcome_string(read_slowly, "limit.kind"), ==, "application");
    g_assert_false(cJSON_IsTrue(json_at(read_slowly->json, "fixes.0.helps")));
}

#define REQUEST "{'write': 200}, {'read': 500}, {'mark': 'request'}"
#define SERVE(work) "{'serve': 'rpc', 'do': [" LOOP("{'read': 200}, " work "{'write': 500}") "]}"

TEST(loops, the_work_is_blamed_on_the_process_that_does_it)
{
    g_autofree char *text = pair_on_one_host(
        "linux-6.12", "{'repeat': 'forever', 'every': '10ms', 'do': [" REQUEST "]}",
        SERVE("") ", {'spawn': 'forever', 'every': '1s', 'do': [{'compute': '200ms'}]}");
    g_autoptr(Outcome) explained = explain_case(FED(text, TEN_SECONDS, "--set=hosts.*.cpus=2"));
    assert_contains(outcome_string(explained, "limit.text"), "daemon computes or sleeps");
}

TEST(loops, a_wait_for_the_cpu_stalls_every_ready_client)
{
    g_autofree char *text = pair_on_a_link("linux-6.12", "'rate': '100Mbit/s', 'delay': '100us'",
                                           LOOP(REQUEST), SERVE("{'compute': '3ms'}, "));
    g_autoptr(Outcome) scenario = run_program(
        NULL, text,
        STRINGS("jq", (".processes.app.copies = 4 | .processes.hog = {host: .processes.daemon.host,"
                       " background: true, copies: 4, program: [{repeat: \"forever\","
                       " do: [{compute: \"10ms\"}]}]}")));
    g_autoptr(Outcome) explained = explain_case(FED(scenario->out, TEN_SECONDS));
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "run-queue");
    assert_between(outcome_number(explained, "time_s.run-queue"), 7, 8.2);
}

static Outcome *explain_quoted(const char *scenario)
{
    g_autofree char *text = g_strdelimit(g_strdup(scenario), "'", '"');
    return explain_case(FED(text, NULL));
}

TEST(limit, a_rare_loss_does_not_hide_the_flow_that_fills_the_queue)
{
    g_autoptr(Outcome) explained = explain_quoted(
        "{'duration': '10s', 'routers': {'gw': {}}, 'hosts': {'pc': {'kernel': 'linux-6.12'},"
        "  'nas': {'kernel': 'linux-6.12'}, 'far': {'kernel': 'linux-6.12'}},"
        " 'links': {'l1': {'between': ['pc', 'gw'], 'rate': '1Gbit/s'},"
        "  'l2': {'between': ['nas', 'gw'], 'rate': '1Gbit/s'},"
        "  'up': {'between': ['gw', 'far'], 'rate': '10Mbit/s', 'delay': '10ms', 'queue': 300}},"
        " 'connections': {'c': {'client': {'process': 'cli'}, 'server': {'process': 'srv'}},"
        "  'bulk': {'client': {'process': 'up'}, 'server': {'process': 'sink'}}},"
        " 'processes': {'cli': {'host': 'pc', 'program': [{'repeat': 'forever', 'do': ["
        "   {'write': 200}, {'read': 500}, {'mark': 'request'}, {'sleep': '100ms'}]}]},"
        "  'srv': {'host': 'far', 'background': true, 'program': [{'repeat': 'forever', 'do': ["
        "   {'read': 200}, {'write': 500}]}]},"
        "  'up': {'host': 'nas', 'background': true,"
        "   'program': [{'repeat': 'forever', 'do': [{'write': '64k'}]}]},"
        "  'sink': {'host': 'far', 'background': true, 'program': [{'read': 'all'}]}}}");
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "loss");
    g_assert_cmpstr(outcome_string(explained, "limit.suspect"), ==, "competitors");
}

TEST(chance, a_few_rounds_of_incast_prove_no_small_gain)
{
    g_autoptr(Outcome) explained = explain_quoted(
        "{'duration': '2s', 'routers': {'sw': {}}, 'hosts': {'front': {'kernel': 'linux-6.12'},"
        "  'w': {'kernel': 'linux-6.12', 'copies': 30}},"
        " 'links': {'port': {'between': ['sw', 'front'], 'rate': '1Gbit/s', 'queue': 32,"
        "   'delay': '20us'}, 'edge': {'between': ['w', 'sw'], 'rate': '1Gbit/s', 'delay': "
        "'20us'}},"
        " 'connections': {'c': {'client': {'process': 'agg'}, 'server': {'process': 'wk'}}},"
        " 'processes': {'agg': {'host': 'front', 'program': [{'repeat': 'forever', 'do': ["
        "   {'write': 100, 'on': 'c'}, {'read': '32k', 'on': 'c'}, {'mark': 'request'}]}]},"
        "  'wk': {'host': 'w', 'background': true, 'program': [{'repeat': 'forever', 'do': ["
        "   {'read': 100}, {'write': '32k'}]}]}}}");
    g_assert_false(helps(explained, "no-idle-restart:w"));
    g_assert_true(helps(explained, "fq_codel:port"));
}

#define CLIENT_HOSTS                                                                        \
    "{\"duration\": \"3s\", \"params\": {\"work\": \"1us\"}, \"hosts\": {"                  \
    "\"desk\": {\"kernel\": \"linux-6.12\", \"copies\": 8},"                                \
    "\"box\": {\"kernel\": \"linux-6.12\", \"groups\": {\"pod\": {\"quota\": \"max\"}}}},"  \
    "\"links\": {\"lan\": {\"between\": [\"desk\", \"box\"], \"rate\": \"1Gbit/s\"}},"      \
    "\"connections\": {\"c\": {\"client\": {\"process\": \"user\"},"                        \
    " \"server\": {\"process\": \"node\"}}}, \"processes\": {"                              \
    "\"user\": {\"host\": \"desk\", \"program\": [{\"repeat\": \"forever\", \"every\": "    \
    "\"30ms\", \"do\": [{\"write\": 100}, {\"read\": 100}, {\"mark\": \"request\"}]}]},"    \
    "\"node\": {\"host\": \"box\", \"group\": \"pod\", \"background\": true, \"program\": " \
    "[{\"serve\": \"c\", \"do\": [{\"repeat\": \"forever\", \"do\": [{\"read\": 100}, "     \
    "{\"compute\": \"$work\"}, {\"write\": 100}]}]}]}}}"

TEST(verdict, the_pauses_of_other_clients_are_no_work)
{
    g_autoptr(Outcome) explained = explain_case(FED(CLIENT_HOSTS, NULL));
    g_assert_cmpstr(outcome_string(explained, "limit.suspect"), ==, "pauses");
    assert_contains(outcome_string(explained, "limit.text"), "user-1 and of those like it");
}

TEST(verdict, more_workers_are_no_help_under_a_quota)
{
    g_autoptr(Outcome) explained =
        explain_case(FED(CLIENT_HOSTS, "--set=work=4ms", "--set=hosts.box.groups.pod.quota=80ms"));
    assert_contains(outcome_string(explained, "limit.text"), "less work or a higher CPU quota");
    g_autoptr(Outcome) unlimited = explain_case(FED(CLIENT_HOSTS, "--set=work=8ms"));
    assert_contains(outcome_string(unlimited, "limit.text"), "more workers on more CPUs");
    g_autoptr(Outcome) roomy =
        explain_case(FED(CLIENT_HOSTS, "--set=work=8ms", "--set=hosts.box.cpus=2"));
    assert_contains(outcome_string(roomy, "limit.text"), "less work or more workers can");
}

TEST(verdict, a_paced_sender_is_held_by_the_window_that_fills_its_buffer)
{
    g_autofree char *text =
        pair_on_a_link("linux-6.1", "'rate': '20Mbps', 'delay': '25ms'", SOURCE, SINK);
    g_autoptr(Outcome) explained =
        explain_case(FED(text, "--set=duration=4s", "--set=connections.*.client.congestion=bbr",
                         "--set=connections.*.server.rcvbuf=16384"));
    g_assert_cmpstr(outcome_string(explained, "limit.held_by"), ==, "peer-window");
}

#define BLOCKS LOOP("{'read': '64k'}, {'mark': 'block'}")

TEST(verdict, reordering_is_a_suspect)
{
    g_autofree char *text = pair_on_a_link(
        "linux-6.12", "'rate': '20Mbps', 'delay': '10ms', 'reorder': '3%', 'reorder_delay': '30ms'",
        SOURCE, BLOCKS);
    g_autoptr(Outcome) explained = explain_case(FED(text, "--set=duration=4s", "--set=warmup=1s"));
    g_assert_cmpstr(outcome_string(explained, "limit.suspect"), ==, "reordering");
    assert_contains(outcome_string(explained, "limit.text"), "3% of the frames come 30 ms late");
}

TEST(verdict, a_search_from_no_work_finds_a_useful_size)
{
    g_autofree char *text =
        pair_on_a_link("linux-6.12", "'rate': '50Mbps', 'delay': '25ms'", SOURCE, BLOCKS);
    g_autoptr(Outcome) explained = explain_case(
        FED(text, "--set=duration=3s", "--set=warmup=1s", "--set=hosts.box.kernel=lwip-2.2"));
    g_assert_cmpfloat(outcome_number(explained, "rate"), ==, 0);
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.rate"), >, 10);
}

TEST(verdict, a_repair_at_the_run_s_edge_is_no_gain_on_a_full_link)
{
    g_autofree char *text =
        pair_on_a_link("linux-6.12", "'rate': '50Mbps', 'delay': '25ms'", SOURCE, BLOCKS);
    g_autoptr(Outcome) explained = explain_case(
        FED(text, "--set=duration=3s", "--set=warmup=1s", "--set=hosts.box.kernel=macos"));
    g_assert_cmpstr(outcome_string(explained, "limit.kind"), ==, "link");
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.gain"), >, 1.05);
    g_assert_false(cJSON_IsTrue(json_at(explained->json, "fixes.0.helps")));
}
