#include <string.h>

#include "explain/promise.h"
#include "scenario/document/reader.h"

#define ECHO LOOP("{'read': 108}, {'write': 108}")
#define BRIEF "--set=duration=300ms"

static void assert_set(Outcome *explained, const char *name, const char *expected)
{
    char *set = cJSON_PrintUnformatted(json_at(fix_named(explained, name), "set"));
    g_assert_cmpstr(g_strdelimit(set, "\"", '\''), ==, expected);
    cJSON_free(set);
}

TEST(cures, every_one_keeps_its_promise_and_they_are_ranked)
{
    const Case given = {NULL, STRINGS("moskal", "--variant=2.2.19", "--set=body=200", BRIEF)};
    g_autoptr(Outcome) explained = explain_in_full(given);
    double least_above = G_MAXDOUBLE;
    FOR_EACH_CHILD (fix, json_at(outcome_json(explained), "fixes")) {
        double gain = json_number_at(fix, "gain");
        assert_promise_kept(given, explained, fix);
        /* A simpler one may come first if it is within 10%, or within 1% of the old time. */
        g_assert_true(0.9 * gain <= least_above || 1 / least_above - 1 / gain <= 0.01);
        least_above = MIN(least_above, gain);
    }
    g_assert_cmpfloat(gain_of(explained, "nodelay:rpc.client"), >, 20);
    assert_between(gain_of(explained, "nodelay:rpc.server"), 0.99, 1.01);
    g_assert_cmpfloat(json_number_at(fix_named(explained, "join-writes:rpc.client"), "packets"), <,
                      json_number_at(fix_named(explained, "nodelay:rpc.client"), "packets"));
    assert_contains(
        json_string_at(named_in(explained, "unavailable", "quickack:rpc.server"), "reason"),
        "has no TCP_QUICKACK");
    assert_contains(
        json_string_at(named_in(explained, "unavailable", "no-tick-sleep:box"), "reason"),
        "does not apply");
}

TEST(cures, the_buffer_found_is_the_smallest)
{
    const Case given = {NULL, STRINGS("lahaise-loopback", BRIEF)};
    g_autoptr(Outcome) explained = explain_in_full(given);
    const cJSON *fix = fix_named(explained, "sndbuf:stream.client");
    g_assert_true(cJSON_IsNull(json_at(fix, "main_cause")));
    assert_promise_kept(given, explained, fix);
    const cJSON *size = json_at(fix, "set")->child;
    g_autofree char *less = g_strdup_printf("--set=%s=%d", size->string, size->valueint - 1);
    g_autoptr(Outcome) run = STALLSIM("run", "lahaise-loopback", BRIEF, less, "--json");
    g_assert_cmpstr(outcome_string(run, "stalls.main_cause"), ==, "sndbuf-delayed-ack");
}

TEST(cures, a_buffer_that_is_set_late_is_raised_where_it_is_set)
{
    g_autoptr(Outcome) explained = explain_case((Case){NULL, STRINGS("small-receive-buffer")});
    const cJSON *set = json_at(fix_named(explained, "rcvbuf:fetch.client"), "set");
    g_assert_cmpint(cJSON_GetArraySize(set), ==, 1);
    assert_contains(set->child->string, ".set.rcvbuf");
    g_assert_cmpfloat(gain_of(explained, "early-rcvbuf:fetch.client"), >, 100);
}

TEST(cures, join_columns_in_a_program_that_is_a_parameter)
{
    g_autofree char *pair =
        pair_on_one_host("linux-2.4.16", "{'each': 'calls', 'do': '$call'}",
                         "{'each': 'calls', 'do': [{'read': '@size'}, {'write': 10}]}");
    g_autofree char *text = g_strconcat(
        "{'sequences': {'calls': {'columns': ['size'], 'rows': [[50], [60], [70], [80]]}},"
        " 'params': {'call': [{'write': 3}, {'drain': false}, {'write': 1},"
        " {'write': '@size - 4'}, {'read': 10}, {'mark': 'call'}]}, ",
        pair + 1, NULL);
    const Case given = FED(g_strdelimit(text, "'", '"'), "--set=processes.*.copies=2");
    g_autoptr(Outcome) explained = explain_case(given);
    assert_set(explained, "join-writes:rpc.client",
               "{'processes.app.program.0.do':[{'write':3},{'drain':false},{'write':'@size - 3'},"
               "{'read':10},{'mark':'call'}]}");
    assert_promise_kept(given, explained, fix_named(explained, "join-writes:rpc.client"));
}

TEST(cures, join_across_the_turns_of_a_counted_loop)
{
    g_autofree char *text = pair_on_one_host(
        "linux-2.4.16",
        "{'repeat': 9, 'do': [{'write': 100}, {'read': 5}, {'write': 12}, {'mark': 'query'}]}",
        "{'repeat': 9, 'do': [{'read': 100}, {'write': 5}, {'read': 12}]}");
    g_autoptr(Outcome) explained = explain_case(FED(text, NULL));
    assert_set(explained, "join-writes:rpc.client",
               "{'processes.app.program':[{'write':100},{'repeat':8,'do':[{'read':5},{'write':112},"
               "{'mark':'query'}]},{'read':5},{'write':12},{'mark':'query'}]}");
    g_assert_cmpfloat(gain_of(explained, "join-writes:rpc.client"), >, 50);
    assert_promise_kept(FED(text, NULL), explained, fix_named(explained, "join-writes:rpc.client"));
}

TEST(cures, drawn_sizes_can_be_corked_but_not_joined)
{
    g_autofree char *text = pair_on_one_host(
        "linux-2.4.16",
        LOOP("{'write': 8}, {'write': {'choice': [100]}}, {'read': 108}, {'mark': 'exchange'}"),
        ECHO);
    g_autoptr(Outcome) explained = explain_case(FED(text, BRIEF));
    g_assert_nonnull(named_in(explained, "unavailable", "join-writes:rpc.client"));
    g_assert_cmpfloat(gain_of(explained, "cork:rpc.client"), >, 100);
}

TEST(cures, a_deadlock_has_a_rate_but_no_gain)
{
    const char *both_write = "{'write': 150000}, {'read': 150000}, {'mark': 'swap'}";
    g_autofree char *text = pair_on_one_host("linux-2.6.17", both_write, both_write);
    const Case given = FED(text, "--set=connections.*.*.sndbuf=8k", "--set=duration=10s");
    g_autoptr(Outcome) explained = explain_case(given);
    g_assert_cmpstr(outcome_string(explained, "main_cause"), ==, "deadlock");
    g_assert_cmpfloat(outcome_number(explained, "rate"), ==, 0);
    g_assert_cmpfloat(outcome_number(explained, "fixes.0.rate"), >, 0);
    assert_promise_kept(given, explained, json_at(explained->json, "fixes.0"));
    assert_time_adds_up(explained);
    g_autofree char *chain = chain_of(explained);
    assert_contains(chain, "daemon sleeps in write: the send buffer is full");
}

TEST(cures, one_that_is_too_busy_or_too_quick_is_not_available)
{
    g_autoptr(Outcome) busy =
        explain_case((Case){NULL, STRINGS("moskal", "--full", "--max-events=50000")});
    assert_contains(json_string_at(named_in(busy, "unavailable", "nodelay:rpc.client"), "reason"),
                    "--max-events");
    g_autoptr(Outcome) quick =
        explain_case((Case){NULL, STRINGS("header-then-body", "--set=warmup=1s")});
    assert_contains(json_string_at(named_in(quick, "unavailable", "nodelay:http.server"), "reason"),
                    "warm-up");
}

TEST(text, each_printed_setting_can_be_pasted)
{
    g_autoptr(Outcome) pasted = run_shell(
        NULL, "stallsim explain moskal --full --all " BRIEF " | grep -E '^    (x[0-9]|--set)' |\n"
              "while read -r _ promised _ && read -r settings; do\n"
              "  eval \"stallsim run moskal " BRIEF " $settings\" | grep -qF \" $promised \" &&\n"
              "    echo \"kept $settings\" || echo broken\n"
              "done");
    assert_status(pasted, 0);
    assert_contains(pasted->out, "kept --set connections.rpc.client.nodelay=true");
    assert_contains(pasted->out, "$header + $body");
    g_assert_null(strstr(pasted->out, "broken"));
}

TEST(text, shows_what_does_nothing_or_harm_whatever_the_jobs)
{
    g_autoptr(Outcome) one =
        STALLSIM("explain", "nagle-doing-good", "--set=duration=120ms", "--all", "--jobs=1");
    g_autoptr(Outcome) many =
        STALLSIM("explain", "nagle-doing-good", "--set=duration=120ms", "--all", "--jobs=5");
    assert_status(one, 0);
    g_assert_cmpstr(one->out, ==, many->out);
    assert_contains(one->out, "These have no clear effect:");
    assert_contains(strstr(one->out, "These do harm:"), "Set TCP_NODELAY on server's end of http");
}

TEST(text, bad_input_is_refused)
{
    g_autoptr(Outcome) refused = STALLSIM("explain", "moskal", "--variant", "nonesuch");
    assert_refused(refused, 2, "unknown variant");
}
