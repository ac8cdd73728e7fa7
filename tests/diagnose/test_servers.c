/* An event-loop server with several clients, or with short connections, across a link. */
#include "diagnose/packets.h"

static const char service[] =
    "{\"duration\": \"3s\", \"params\": {\"reply\": 5000},"
    " \"hosts\": {\"left\": {\"kernel\": \"linux-6.12\"}, \"right\": {\"kernel\": \"linux-6.12\"}},"
    " \"routers\": {\"r\": {}},"
    " \"links\": {"
    "  \"edge\": {\"between\": [\"left\", \"r\"], \"rate\": \"1Gbit/s\", \"delay\": \"3ms\"},"
    "  \"core\": {\"between\": [\"r\", \"right\"], \"rate\": \"1Gbit/s\", \"delay\": \"2ms\"}},"
    " \"connections\": {\"c\": {\"client\": {\"process\": \"a\", \"nodelay\": true},"
    "  \"server\": {\"process\": \"b\", \"nodelay\": true}}},"
    " \"processes\": {"
    "  \"a\": {\"host\": \"left\", \"program\": [{\"repeat\": \"forever\", \"do\": ["
    "   {\"write\": 400}, {\"read\": \"$reply\"}, {\"mark\": \"request\"}]}]},"
    "  \"b\": {\"host\": \"right\", \"background\": true, \"program\": [{\"serve\": \"c\", \"do\": "
    "["
    "   {\"repeat\": \"forever\", \"do\": [{\"read\": 400}, {\"write\": \"$reply\"}]}]}]}}}";

static Outcome *diagnose_service(TempFolder *folder, const char *host, const char *words)
{
    return STALLSIM("diagnose", capture_run(folder, service, host, words), "--json");
}

TEST(servers, clients_that_fill_a_link_together_blame_no_program)
{
    static const char *const cases[][2] = {
        {"left", "--set processes.a.copies=8 --set links.edge.rate=10Mbit/s"},
        {"right", "--set processes.a.copies=8 --set links.edge.rate=10Mbit/s --set reply=15000"},
        {"right", "--set hosts.left.copies=8 --set links.core.rate=10Mbit/s --set reply=15000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_test_message("%s", cases[i][1]);
        g_autoptr(Outcome) found = diagnose_service(folder, cases[i][0], cases[i][1]);
        g_assert_cmpstr(outcome_string(found, "limit.kind"), ==, "link");
        g_assert_true(cJSON_IsNull(json_at(found->json, "main_cause")));
    }
}

TEST(servers, clients_with_a_link_each_fill_none)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = diagnose_service(
        folder, "right",
        "--set hosts.left.copies=4 --set links.edge.rate=10Mbit/s --set reply=15000 "
        "--set 'processes.a.program.0.do.2={\"sleep\": \"28ms\"}'");
    g_assert_cmpstr(outcome_string(found, "groups.0.limit.kind"), ==, "application");
}

TEST(servers, answers_in_turn_may_be_a_backend_s)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = diagnose_service(
        folder, "left",
        "--set processes.a.copies=8 --set reply=500 --set 'processes.b.program.0.do.0.do="
        "[{\"read\": 400}, {\"compute\": \"5ms\"}, {\"write\": 500}]'");
    g_assert_true(cJSON_IsTrue(json_at(outcome_json(found), "fit.fits")));
    assert_contains(outcome_string(found, "limit.text"), "its own work or a wait for a backend");
}

/* The server sends a session ticket, which crosses the request, and then the answer. */
#define TICKET_THEN_ANSWER                                                                        \
    "--set hosts.left.kernel=freebsd-14 --set connections.c.server.nodelay=false --set "          \
    "'processes.a.program.0.do=[{\"start\": \"request\"}, {\"connect\": true}, {\"write\": 517}," \
    " {\"read\": 3000}, {\"write\": 80}, {\"write\": 120}, {\"read\": 1550},"                     \
    " {\"mark\": \"request\"}, {\"close\": true}]' --set "                                        \
    "'processes.b.program.0.do=[{\"read\": 517}, {\"compute\": \"1ms\"}, {\"write\": 3000},"      \
    " {\"read\": 80}, {\"write\": 250}, {\"read\": 120}, {\"write\": 1300}, {\"read\": \"all\"}]'"

TEST(servers, nagle_holds_an_answer_behind_a_ticket)
{
    for (const char *const *host = STRINGS("left", "right"); *host; host++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_autoptr(Outcome) found = diagnose_service(folder, *host, TICKET_THEN_ANSWER);
        g_autoptr(Outcome) truth =
            run_shell(folder, "stallsim explain run.json --json " TICKET_THEN_ANSWER);
        g_assert_cmpstr(outcome_string(found, "main_cause"), ==, "nagle-delayed-ack");
        g_assert_cmpstr(outcome_string(found, "fixes.0.name"), ==, "nodelay:connection.server");
        assert_between(outcome_number(found, "fixes.0.latency_gain") /
                           outcome_number(truth, "fixes.0.latency_gain"),
                       0.85, 1.15);
    }
}
TEST(servers, waits_on_ticks_for_every_other_answer_may_be_no_cork)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *capture = capture_run(
        folder, service, "right",
        "--set reply=500 --set hosts.right.overrides.kernel.clock.precise_sleep=false --set "
        "'processes.b.program.0.do.0.do=[{\"read\": 400}, {\"sleep\": \"212ms\"}, {\"write\": 500},"
        " {\"read\": 400}, {\"write\": 500}]'");
    g_autoptr(Outcome) found = STALLSIM("diagnose", capture, "--packets-only", "--json");
    assert_contains(outcome_string(found, "fit.alternatives.0.text"), "backend");
    g_autoptr(Outcome) text = STALLSIM("diagnose", capture, "--packets-only");
    assert_contains(text->out, "Likeliest cause: cork");
}

TEST(servers, the_share_of_resends_is_that_of_all_connections)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = diagnose_service(
        folder, "right",
        "--set processes.a.copies=12 --set reply=500 --set duration=1s --set links.core.loss=0.5%");
    double resent = 0;
    for (const cJSON *each = json_at(outcome_json(found), "connections")->child; each;
         each = each->next)
        resent += json_at(each, "server_to_client.retransmits")->valuedouble;
    g_assert_cmpint(cJSON_GetArraySize(json_at(found->json, "groups")), >, 1);
    const char *share = strstr(outcome_string(found, "limit.text"), ". ") + 2;
    assert_contains(share, "% of the server's data packets are resends");
    /* Each client has an answer every 10 ms, unless it stalls. */
    assert_between(resent / g_ascii_strtod(share, NULL) * 100, 800, 1200);
}

TEST(servers, a_program_that_paces_its_reply_is_no_slow_link)
{
    for (const char *const *host = STRINGS("left", "right"); *host; host++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        const char *capture = capture_run(
            folder, service, *host,
            "--set links.edge.delay=18ms --set processes.a.copies=12 --set reply=65536 --set "
            "'processes.b.program.0.do.0.do=[{\"read\": 400},"
            " {\"repeat\": 8, \"do\": [{\"compute\": \"1ms\"}, {\"write\": 8192}]}]'");
        g_autoptr(Outcome) found = STALLSIM("diagnose", capture, "--packets-only", "--json");
        g_assert_cmpstr(outcome_string(found, "limit.kind"), ==, "application");
    }
}

TEST(servers, loss_on_a_full_link_counts_without_sack)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *capture =
        capture_run(folder, service, "right",
                    "--set processes.a.copies=8 --set links.edge.rate=10Mbit/s --set reply=15000 "
                    "--set links.core.loss=3% --set hosts.left.kernel=freebsd-4.4");
    g_autoptr(Outcome) found = STALLSIM("diagnose", capture, "--packets-only", "--json");
    g_assert_cmpstr(outcome_string(found, "main_cause"), ==, "loss");
}
