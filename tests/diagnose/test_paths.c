/* Transfers across a router and a slow link that loses or reorders packets. */
#include "diagnose/packets.h"
#include "support/dice.h"

static const char upload[] =
    "{\"duration\": \"3s\","
    " \"hosts\": {\"left\": {\"kernel\": \"linux-6.12\"}, \"right\": {\"kernel\": \"linux-6.12\"}},"
    " \"routers\": {\"r\": {}},"
    " \"links\": {"
    "  \"edge\": {\"between\": [\"left\", \"r\"], \"rate\": \"1Gbit/s\", \"delay\": \"100us\"},"
    "  \"core\": {\"between\": [\"r\", \"right\"], \"rate\": \"20Mbit/s\", \"delay\": \"10ms\","
    "   \"queue\": 100}},"
    " \"connections\": {\"c\": {\"client\": {\"process\": \"a\"},"
    "  \"server\": {\"process\": \"b\"}}},"
    " \"processes\": {"
    "  \"a\": {\"host\": \"left\","
    "   \"program\": [{\"repeat\": \"forever\", \"do\": [{\"write\": 65536}]}]},"
    "  \"b\": {\"host\": \"right\", \"background\": true, \"program\": [{\"read\": \"all\"}]}}}";

#define REORDER(share) "--set links.core.reorder=" share " --set links.core.reorder_delay=5ms "
#define BBR "--set connections.c.client.congestion=bbr "

static Outcome *diagnose_upload(TempFolder *folder, const char *host, const char *words)
{
    return STALLSIM("diagnose", capture_run(folder, upload, host, words), "--json");
}

TEST(path, a_full_link_stays_the_limit_of_the_rebuild)
{
    static const char *const cases[][2] = {
        {"right", ""},
        {"right", REORDER("1%")},
        {"right", REORDER("5%")},
        {"left", BBR "--set links.core.loss=1%"},
        {"left", BBR "--set links.core.loss=1% --seed 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_test_message("%s", cases[i][1]);
        g_autoptr(Outcome) found = diagnose_upload(folder, cases[i][0], cases[i][1]);
        assert_contains(outcome_string(found, "limit.text"),
                        "The link limits the rate. path carries 20 Mbit/s");
        g_assert_false(cJSON_IsTrue(json_at(found->json, "fixes.0.helps")));
        g_assert_true(g_str_has_prefix(outcome_string(found, "fit.kernels.client"), "linux-6"));
    }
}

TEST(path, a_packet_that_others_passed_is_no_resend)
{
    for (const char *const *stamps = STRINGS("0", "1"); *stamps; stamps++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_autofree char *words = g_strdup_printf(
            REORDER("1%%") "--set 'hosts.left.sysctl={\"net.ipv4.tcp_timestamps\": %s}' "
                           "--json >run.out",
            *stamps);
        g_autoptr(Outcome) found = diagnose_upload(folder, "right", words);
        g_autoptr(Outcome) run = run_shell(folder, "cat run.out");
        double packets = outcome_number(found, "connections.0.client_to_server.segments");
        g_assert_cmpfloat(outcome_number(found, "connections.0.client_to_server.retransmits"), ==,
                          outcome_number(run, "connections.c.client_to_server.retransmits"));
        assert_between(outcome_number(found, "connections.0.client_to_server.reordered") / packets,
                       0.007, 0.013);
    }
}

TEST(path, a_window_that_waits_for_a_resend_shows_no_slow_reader)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found =
        diagnose_upload(folder, "left",
                        "--set links.core.rate=8Mbit/s --set links.core.delay=25ms --set "
                        "links.core.loss=1% --set connections.c.server.rcvbuf=16384");
    g_assert_cmpstr(outcome_string(found, "limit.held_by"), ==, "peer-window");
    assert_contains(outcome_string(found, "fixes.0.name"), "rcvbuf");
}

TEST(path, the_share_of_loss_is_the_captured_one)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = diagnose_upload(folder, "left", "--set links.core.loss=2%");
    const char *text = outcome_string(found, "limit.text");
    assert_contains(text, "% of the client's data packets are resends");
    double resent = outcome_number(found, "connections.0.client_to_server.retransmits") /
                    outcome_number(found, "connections.0.client_to_server.segments");
    assert_between(g_ascii_strtod(text + strlen("Loss limits the rate. "), NULL) / 100 / resent,
                   0.99, 1.01);
}

static char *draw_changes(GRand *dice)
{
    GString *words = g_string_new(NULL);
    g_string_printf(words,
                    "--set links.core.rate=%dMbit/s --set links.core.delay=%dms "
                    "--set links.core.queue=%d ",
                    spread(dice, 3, 50), spread(dice, 1, 25), spread(dice, 20, 1000));
    if (chance(dice, 35))
        g_string_append_printf(words, "--set links.core.loss=%d/1000 ", spread(dice, 1, 20));
    else if (chance(dice, 40))
        g_string_append_printf(words, REORDER("%d/1000"), spread(dice, 3, 50));
    if (chance(dice, 15))
        g_string_append(words, "--set links.core.discipline=fq_codel ");
    if (chance(dice, 33))
        g_string_append(words, BBR);
    if (chance(dice, 25)) {
        const char *buffer = chance(dice, 50) ? "client.sndbuf" : "server.rcvbuf";
        g_string_append_printf(words, "--set connections.c.%s=%d", buffer,
                               spread(dice, 16384, 65536));
    }
    return g_string_free(words, FALSE);
}

static bool limits_agree(uint32_t number)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(number);
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autofree char *words = draw_changes(dice);
    const char *host = chance(dice, 50) ? "left" : "right";
    g_autoptr(Outcome) found = diagnose_upload(folder, host, words);
    g_autofree char *script = g_strconcat("stallsim explain run.json --json ", words, NULL);
    g_autoptr(Outcome) truth = run_shell(folder, script);
    if (g_str_equal(outcome_string(found, "limit.kind"), outcome_string(truth, "limit.kind")))
        return true;
    g_test_message("draw %u at %s: explain says %s and diagnose %s: %s", number, host,
                   outcome_string(truth, "limit.kind"), outcome_string(found, "limit.kind"), words);
    return false;
}

TEST(drawn_path, has_the_limit_that_explain_finds)
{
    assert_draws_agree(limits_agree, 10, 90);
}

TEST(path, jitter_does_not_pass_for_a_faster_link)
{
    for (const char *const *host = STRINGS("left", "right"); *host; host++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        const char *capture = capture_run(
            folder, upload, *host,
            "--set duration=8s --set links.core.delay=40ms --set links.core.jitter=4ms --set "
            "links.core.queue=1000 --set "
            "'processes.a.program.0.do=[{\"write\": 300000}, {\"sleep\": \"1500ms\"}]'");
        g_autoptr(Outcome) found =
            STALLSIM("diagnose", capture, "--scenario", temp_path(folder, "rebuilt.json"));
        assert_status(found, 0);
        g_autoptr(Outcome) rate = run_shell(
            folder, "jq -r .links.path.rate rebuilt.json | sed s/kbit/e3/ | sed s/Mbit/e6/");
        assert_between(g_ascii_strtod(rate->out, NULL), 16e6, 25e6);
    }
}
