#include "explain/promise.h"

#include <math.h>

#include "scenario/document/reader.h"

enum {
    IN_FULL = -1
};

/* `seed` may be 0 for the scenario's own, or IN_FULL. */
static Outcome *run_case(const char *command, Case given, const cJSON *set, int seed)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, STALLSIM_PATH, command, "--json", NULL);
    g_strv_builder_addv(builder, (const char **)given.words);
    g_autofree char *seeded = g_strdup_printf("--seed=%d", seed);
    if (seed != 0)
        g_strv_builder_add(builder, seed == IN_FULL ? "--full" : seeded);
    FOR_EACH_CHILD (member, set) {
        char *value = cJSON_PrintUnformatted(member);
        g_autofree char *setting = g_strconcat(member->string, "=", value, NULL);
        g_strv_builder_add_many(builder, "--set", setting, NULL);
        cJSON_free(value);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return run_program(NULL, given.text, (const char *const *)words);
}

Outcome *explain_case(Case given)
{
    return run_case("explain", given, NULL, 0);
}

Outcome *explain_in_full(Case given)
{
    return run_case("explain", given, NULL, IN_FULL);
}

const cJSON *named_in(Outcome *explained, const char *path, const char *name)
{
    FOR_EACH_CHILD (entry, json_at(outcome_json(explained), path)) {
        if (g_str_equal(json_string_at(entry, "name"), name))
            return entry;
    }
    return NULL;
}

const cJSON *fix_named(Outcome *explained, const char *name)
{
    const cJSON *fix = named_in(explained, "fixes", name);
    if (!fix)
        g_error("no fix is called %s in:\n%s", name, explained->out);
    return fix;
}

double gain_of(Outcome *explained, const char *name)
{
    return json_number_at(fix_named(explained, name), "gain");
}

static double median_of(Outcome *run, const char *mark)
{
    g_autofree char *path = g_strconcat("marks.", mark, ".latency_ms.p50", NULL);
    return mark ? cJSON_GetNumberValue(json_at(outcome_json(run), path)) : NAN;
}

static double rate_of(Outcome *run, const char *mark)
{
    if (mark)
        return json_number_at(json_at(json_at(outcome_json(run), "marks"), mark), "per_s");
    double mbit_per_s = 0;
    FOR_EACH_CHILD (connection, json_at(outcome_json(run), "connections"))
        mbit_per_s += json_number_at(connection, "client_to_server.mbit_per_s") +
                      json_number_at(connection, "server_to_client.mbit_per_s");
    return mbit_per_s * 1e6 / 8;
}

Delivered delivered_by(Case given, Outcome *explained, const cJSON *fix)
{
    const char *mark = cJSON_GetStringValue(json_at(outcome_json(explained), "goal.mark"));
    int seeds = (int)json_number_at(fix, "seeds");
    Delivered delivered = {1, 1, 0};
    g_assert_cmpint(cJSON_GetArraySize(json_at(fix, "set")), >, 0);
    for (int seed = 1; seed <= seeds; seed++) {
        g_autoptr(Outcome) before = run_case("run", given, NULL, seed);
        g_autoptr(Outcome) after = run_case("run", given, json_at(fix, "set"), seed);
        delivered.gain *= pow(rate_of(after, mark) / rate_of(before, mark), 1.0 / seeds);
        delivered.latency_gain *=
            pow(median_of(before, mark) / median_of(after, mark), 1.0 / seeds);
        if (seed == 1)
            delivered.rate = rate_of(seeds == 1 ? after : before, mark);
    }
    delivered.rate *= seeds == 1 ? 1 : delivered.gain;
    return delivered;
}

/* But for the rounding of JSON's 15 digits. */
static void assert_same(double value, double expected)
{
    assert_between(value, expected * (1 - 1e-12), expected * (1 + 1e-12));
}

void assert_promise_kept(Case given, Outcome *explained, const cJSON *fix)
{
    const Delivered delivered = delivered_by(given, explained, fix);
    assert_same(json_number_at(fix, "rate"), delivered.rate);
    if (isinf(delivered.gain))
        g_assert_true(cJSON_IsNull(json_at(fix, "gain")));
    else
        assert_same(json_number_at(fix, "gain"), delivered.gain);
}

void assert_time_adds_up(Outcome *explained)
{
    double sum = 0;
    FOR_EACH_CHILD (part, json_at(outcome_json(explained), "time_s")) {
        g_assert_cmpfloat(part->valuedouble, >=, 0);
        sum += part->valuedouble;
    }
    g_assert_cmpfloat_with_epsilon(sum, outcome_number(explained, "whole_s"), 1e-8);
}

char *chain_of(Outcome *explained)
{
    GString *chain = g_string_new(NULL);
    FOR_EACH_CHILD (link, json_at(outcome_json(explained), "stall.chain"))
        g_string_append_printf(chain, "%s ", json_string_at(link, "text"));
    return g_string_free(chain, FALSE);
}

static char *pair(const char *hosts, const char *server_host, const char *app, const char *daemon)
{
    char *text = g_strdup_printf(
        "{'duration': '1s', %s,"
        " 'connections': {'rpc': {'client': {'process': 'app'}, 'server': {'process': 'daemon'}}},"
        " 'processes': {'app': {'host': 'box', 'program': [%s]},"
        "               'daemon': {'host': '%s', 'program': [%s]}}}",
        hosts, app, server_host, daemon);
    return g_strdelimit(text, "'", '"');
}

char *pair_on_one_host(const char *kernel, const char *app, const char *daemon)
{
    g_autofree char *hosts = g_strdup_printf("'hosts': {'box': {'kernel': '%s'}}", kernel);
    return pair(hosts, "box", app, daemon);
}

char *pair_on_a_link(const char *kernel, const char *link, const char *app, const char *daemon)
{
    g_autofree char *hosts =
        g_strdup_printf("'hosts': {'box': {'kernel': '%s'}, 'far': {'kernel': '%s'}},"
                        " 'links': {'wan': {'between': ['box', 'far'], %s}}",
                        kernel, kernel, link);
    return pair(hosts, "far", app, daemon);
}
