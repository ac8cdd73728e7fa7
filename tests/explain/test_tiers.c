/* A proxy between its clients and a store, and servers whose listen queues fill. */
#include "explain/promise.h"

static const char tiers[] =
    "{\"duration\": \"2s\", \"params\": {\"row\": 900, \"wait\": \"1us\", \"pool\": 4},"
    " \"hosts\": {\"desk\": {\"kernel\": \"linux-6.12\"}, \"edge\": {\"kernel\": \"linux-6.12\"},"
    "  \"vault\": {\"kernel\": \"linux-6.12\"}},"
    " \"links\": {"
    "  \"near\": {\"between\": [\"desk\", \"edge\"], \"rate\": \"100Mbit/s\", \"delay\": \"1ms\"},"
    "  \"far\": {\"between\": [\"edge\", \"vault\"], \"rate\": \"100Mbit/s\", \"delay\": \"1ms\"}},"
    " \"connections\": {"
    "  \"front\": {\"client\": {\"process\": \"user\"}, \"server\": {\"process\": \"proxy\"}},"
    "  \"back\": {\"client\": {\"process\": \"proxy\", \"pool\": \"$pool\"},"
    "   \"server\": {\"process\": \"store\"}}},"
    " \"processes\": {"
    "  \"user\": {\"host\": \"desk\", \"copies\": 4, \"program\": [{\"repeat\": \"forever\","
    "   \"do\": [{\"write\": 100}, {\"read\": 20000}, {\"mark\": \"request\"}]}]},"
    "  \"proxy\": {\"host\": \"edge\", \"background\": true, \"program\": [{\"serve\": \"front\","
    "   \"do\": [{\"repeat\": \"forever\", \"do\": [{\"read\": 100}, {\"compute\": \"50us\"},"
    "    {\"connect\": true, \"on\": \"back\"}, {\"write\": 80, \"on\": \"back\"},"
    "    {\"read\": \"$row\", \"on\": \"back\"}, {\"close\": true, \"on\": \"back\"},"
    "    {\"write\": 20000}]}]}]},"
    "  \"store\": {\"host\": \"vault\", \"background\": true, \"program\": [{\"serve\": \"back\","
    "   \"do\": [{\"repeat\": \"forever\", \"do\": [{\"read\": 80}, {\"sleep\": \"$wait\"},"
    "    {\"write\": \"$row\"}]}]}]}}}";

static void assert_limit(Case given, const char *words)
{
    g_autoptr(Outcome) explained = explain_case(given);
    assert_contains(outcome_string(explained, "limit.text"), words);
}

TEST(tiers, a_route_behind_the_proxy_is_named_though_it_carries_less)
{
    assert_limit(FED(tiers, "--set=row=9000", "--set=links.far.rate=2Mbit/s"),
                 "The link limits the rate. far carries 2 Mbit/s");
    assert_limit(FED(tiers, "--set=links.far.delay=30ms"),
                 "Round trips limit the rate. The link far delays each by 60 ms");
}

TEST(tiers, the_program_whose_work_counts_is_named)
{
    assert_limit(FED(tiers, "--set=wait=50ms"), "store computes or sleeps");
}

TEST(tiers, a_small_pool_is_enlarged)
{
    g_autoptr(Outcome) explained = explain_case(FED(tiers, "--set=wait=50ms", "--set=pool=1"));
    g_assert_cmpstr(outcome_string(explained, "fixes.0.name"), ==, "pool:back.client");
    assert_contains(outcome_string(explained, "fixes.0.description"), " to 4 ");
    assert_between(outcome_number(explained, "fixes.0.gain"), 3.3, 4);
}

TEST(tiers, an_upload_to_the_same_server_is_a_competitor)
{
    g_autoptr(Outcome) explained = explain_case(
        FED(tiers, "--set=links.near.rate=10Mbit/s",
            "--set=connections.up={\"client\": {\"process\": \"backup\"},"
            " \"server\": {\"process\": \"proxy\"}}",
            "--set=processes.backup={\"host\": \"desk\", \"background\": true,"
            " \"program\": [{\"repeat\": \"forever\", \"do\": [{\"write\": 65536}]}]}",
            "--set=processes.user.program.0.do.1.read=500",
            "--set=processes.proxy.program=[{\"serve\": \"up\", \"do\": [{\"read\": \"all\"}]},"
            " {\"serve\": \"front\", \"do\": [{\"repeat\": \"forever\", \"do\": [{\"read\": 100},"
            " {\"write\": 500}]}]}]",
            "--set=connections.back=null", "--set=processes.store=null"));
    g_assert_cmpstr(outcome_string(explained, "connection"), ==, "front");
    g_assert_cmpstr(outcome_string(explained, "limit.suspect"), ==, "competitors");
}

#define VISIT                                                                                 \
    "{'start': 'visit'}, {'connect': true}, {'write': 100}, {'read': 500}, {'close': true}, " \
    "{'mark': 'visit'}"
#define ANSWER \
    LOOP("{'accept': true}, {'read': 100}, {'compute': '1ms'}, {'write': 500}, {'close': true}")

static char *crowd(const char *kernel, const char *listener, int copies, const char *program)
{
    char *text = g_strdup_printf(
        "{'duration': '3s', 'hosts': {'desk': {'kernel': 'linux-6.12'}, 'box': {'kernel': '%s'}},"
        " 'links': {'lan': {'between': ['desk', 'box'], 'rate': '100Mbit/s', 'delay': '1ms'}},"
        " 'connections': {'http': {'client': {'process': 'user'},"
        "  'server': {'process': 'web', 'listener': {%s}}}},"
        " 'processes': {'user': {'host': 'desk', 'copies': %d, 'program': [%s]},"
        "  'web': {'host': 'box', 'background': true, 'program': [" ANSWER "]}}}",
        kernel, listener, copies, program);
    return g_strdelimit(text, "'", '"');
}

TEST(listen_queue, the_cap_is_raised_by_the_system_s_own_sysctl)
{
    static const char *const systems[][2] = {{"macos", "kern.ipc.somaxconn=4096"},
                                             {"freebsd-14", "kern.ipc.soacceptqueue=4096"}};
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *text = crowd(systems[i][0], "", 300, VISIT);
        g_autoptr(Outcome) explained = explain_case(FED(text, NULL));
        assert_contains(json_string_at(fix_named(explained, "somaxconn:box"), "how.bsd"),
                        systems[i][1]);
    }
}

TEST(listen_queue, serving_those_who_waited_is_no_harm)
{
    g_autofree char *text = crowd("macos", "'backlog': 4", 30, LOOP(VISIT));
    g_autoptr(Outcome) explained = explain_case(FED(text, NULL));
    g_assert_cmpstr(outcome_string(explained, "fixes.0.name"), ==, "backlog:http.server");
    g_assert_true(cJSON_IsTrue(json_at(explained->json, "fixes.0.helps")));
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.mean_latency_gain"), <, 1);
}

/* A user asks a broker, whose task passes each request on to a helper that has connected to it. */
static char *brokered(const char *exchange_with_helper, const char *helper)
{
    char *text = g_strdup_printf(
        "{'duration': '20s', 'hosts': {'box': {'kernel': 'linux-6.12', 'cpus': 4}},"
        " 'connections': {'ask': {'client': {'process': 'user'}, 'server': {'process': "
        "'broker'}},"
        "  'pass': {'client': {'process': 'helper', 'rcvbuf': 8192},"
        "   'server': {'process': 'broker', 'sndbuf': 8192}}},"
        " 'processes': {'user': {'host': 'box', 'program': [" LOOP(
            "{'write': 4000}, {'read': 10}, {'mark': 'job'}") "]},"
                                                              "  'broker': {'host': 'box', "
                                                              "'background': true, 'program': "
                                                              "[" LOOP(
                                                                  "{'read': 4000, 'on': "
                                                                  "'ask'}, %s, {'write': 10, "
                                                                  "'on': 'ask'}") "]},"
                                                                                  "  'helper': "
                                                                                  "{'host': "
                                                                                  "'box', "
                                                                                  "'background'"
                                                                                  ": true, "
                                                                                  "'program': "
                                                                                  "[" LOOP(
                                                                                      "%s") "]}"
                                                                                            "}"
                                                                                            "}",
        exchange_with_helper, helper);
    return g_strdelimit(text, "'", '"');
}

TEST(tiers, a_client_that_the_work_depends_on_is_part_of_it)
{
    g_autofree char *consumer =
        brokered("{'write': 4000, 'on': 'pass'}", "{'read': 4000}, {'compute': '50ms'}");
    assert_limit(FED(consumer, NULL), "helper computes or sleeps");
    g_autofree char *worker = brokered("{'write': 4000, 'on': 'pass'}, {'read': 10, 'on': 'pass'}",
                                       "{'read': 4000}, {'sleep': '20ms'}, {'write': 10}");
    assert_limit(FED(worker, NULL), "helper computes or sleeps");
}
