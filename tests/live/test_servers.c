/* Listeners, event loops and latency. Counts are exact; times have lower bounds only. */
#include "fixture.h"

/* The processes `a` and `b` are the ends of `c`. With `backend`, `b` is a client of `d` too. */
typedef struct Crowd {
    const char *top;
    const char *connection;
    const char *client;
    const char *server;
    int clients;
    int servers;
    const char *a;
    const char *b;
    const char *upstream; /* members of the client's end of `d` */
    const char *backend;
} Crowd;

static char *crowd_scenario(const Crowd *crowd)
{
    g_autofree char *members = g_strdup_printf(
        "%s 'connections': {'c': {%s 'client': {%s 'process': 'a'},"
        "                         'server': {%s 'process': 'b'}} %s%s%s},"
        "'processes': {'a': {'host': 'box', 'copies': %d, 'program': [%s]},"
        "  'b': {'host': 'box', 'copies': %d, 'background': true, 'program': [%s]} %s%s%s}",
        or_nothing(crowd->top), or_nothing(crowd->connection), or_nothing(crowd->client),
        or_nothing(crowd->server),
        crowd->backend ? ", 'd': {'server': {'process': 'z'}, 'client': {" : "",
        or_nothing(crowd->upstream), crowd->backend ? "'process': 'b'}}" : "",
        MAX(crowd->clients, 1), crowd->a, MAX(crowd->servers, 1), crowd->b,
        crowd->backend ? ", 'z': {'host': 'box', 'background': true, 'program': [" : "",
        or_nothing(crowd->backend), crowd->backend ? "]}" : "");
    return scenario_on_box(members);
}

static Outcome *run_crowd(const Crowd *crowd)
{
    g_autofree char *scenario = crowd_scenario(crowd);
    return STALLSIM_FED(scenario, "live", "-", "--json");
}

#define LIVE_CROWD(...) run_crowd(&(Crowd){__VA_ARGS__})

#define REPEAT(count, steps) "{'repeat': " #count ", 'do': [" steps "]}"
#define FOREVER(steps) "{'repeat': 'forever', 'do': [" steps "]}"
#define SERVE(connection, steps) "{'serve': '" connection "', 'do': [" steps "]}"
#define SPAWN(count, steps) "{'spawn': " #count ", 'do': [" steps "]}"
#define TIMED(steps) "{'start': 'm'}, " steps ", {'mark': 'm'}"
#define ASK "{'write': 100}, {'read': 30}"
#define ANSWER "{'read': 100}, {'write': 30}"
#define CONNECT "{'connect': true}, "

#define LATENCY "measured.marks.m.latency_ms."
#define assert_at_least(outcome, path, value) \
    g_assert_cmpfloat(outcome_number(outcome, path), >=, value)

static void assert_marks(Outcome *run, const char *name, int count)
{
    g_autofree char *measured = g_strdup_printf("measured.marks.%s.count", name);
    g_autofree char *simulated = g_strdup_printf("simulated.marks.%s.count", name);
    assert_figure(run, measured, count);
    assert_figure(run, simulated, count);
}

static void assert_requests(Outcome *run, int count)
{
    assert_ended(run, "finished");
    assert_marks(run, "m", count);
    assert_figure(run, SENT "bytes", 100 * count);
    assert_figure(run, ANSWERED "bytes", 30 * count);
}

TEST(servers, one_loop_serves_many_clients)
{
    const char *const types[] = {"'type': 'tcp',", "'type': 'unix',"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(Outcome) run =
            LIVE_CROWD(.connection = types[i], .clients = 50, .a = REPEAT(4, TIMED(ASK)),
                       .b = SERVE("c", FOREVER(ANSWER)));
        assert_requests(run, 200);
        assert_null_at(run, "measured.connections.c.server.loop_wait_s");
        assert_null_at(run, "measured.processes.b.loop_busy");
    }
}

TEST(servers, compute_holds_up_every_task)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.clients = 5, .a = ASK,
                   .b = SERVE("c", "{'read': 100}, {'compute': '20ms'}, {'write': 30}"));
    assert_at_least(run, "measured.measured_s", 0.1);
}

/* One after another, the sleeps would outlast the run. */
TEST(servers, sleep_holds_up_no_other_task)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.top = "'duration': '30s',", .clients = 200, .a = TIMED(ASK),
                   .b = SERVE("c", "{'read': 100}, {'sleep': '200ms'}, {'write': 30}"));
    assert_requests(run, 200);
    assert_at_least(run, LATENCY "p50", 199);
}

/* Each of the server's copies accepts just once, so all of them have to get a client. */
TEST(servers, copies_accept_from_one_listener)
{
    g_autoptr(Outcome) run = LIVE_CROWD(.servers = 6, .a = REPEAT(6, CONNECT TIMED(ASK)),
                                        .b = "{'accept': true}," ANSWER);
    assert_requests(run, 6);
}

TEST(servers, loops_share_a_listener_or_have_one_each)
{
    const char *const listeners[] = {"", "'listener': {'shared': false},"};
    for (size_t i = 0; i < G_N_ELEMENTS(listeners); i++) {
        g_autoptr(Outcome) run =
            LIVE_CROWD(.server = listeners[i], .clients = 7, .servers = 3,
                       .a = REPEAT(10, CONNECT TIMED(ASK)), .b = SERVE("c", ANSWER));
        assert_requests(run, 70);
    }
}

TEST(servers, a_full_listen_queue_costs_a_second)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.server = "'listener': {'backlog': 1},", .a = SPAWN(3, TIMED(CONNECT ASK)),
                   .b = "{'sleep': '900ms'}, " SERVE("c", ANSWER));
    assert_requests(run, 3);
    assert_at_least(run, LATENCY "max", 1000);
}

/* The reply goes out only after the whole request is in, which needs many partial writes. */
TEST(servers, a_task_waits_for_room)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.server = "'listener': {'sndbuf': 100000},", .clients = 3,
                   .a = "{'read': '3M'}, {'write': 1}, {'read': 'all'}",
                   .b = SERVE("c", "{'write': '3M'}, {'drain': true}, {'recv': 9}, {'mark': 'm'},"
                                   "{'shutdown': true}, {'read': 'all'}"));
    assert_marks(run, "m", 3);
    assert_figure(run, ANSWERED "bytes", 9 << 20);
    assert_figure(run, "measured.connections.c.server.sndbuf", 200000);
}

TEST(servers, a_task_waits_for_its_low_water_mark)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.server = "'rcvlowat': 100,",
                   .a = "{'write': 40}, {'sleep': '50ms'}, {'write': 60}, {'read': 1}",
                   .b = SERVE("c", "{'recv': 500}, {'write': 1}"));
    assert_figure(run, SENT "bytes", 100);
}

TEST(servers, non_blocking_steps_take_what_there_is)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.a = "{'recv': 9, 'nonblocking': true}, {'write': '100M', 'nonblocking': true},"
                       "{'shutdown': true}, {'read': '20M'}",
                  .b = "{'sleep': '200ms'}, {'read': 'all'}, {'write': '20M', 'poll': true}");
    assert_ended(run, "finished");
    assert_between(outcome_number(run, SENT "bytes"), 1, (100 << 20) - 1);
    assert_figure(run, ANSWERED "bytes", 20 << 20);
}

/* The server answers only once it has all eight requests. */
TEST(servers, tasks_share_one_connection)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.a = SPAWN(8, REPEAT(5, TIMED("{'write': 60}, {'write': 40}, {'read': 30}"))),
                   .b = FOREVER("{'read': 800}, {'write': 240}"), .client = "'nodelay': true,");
    assert_requests(run, 40);
}

#define FORWARD                                                             \
    "{'read': 100}, {'connect': true, 'on': 'd'}, {'write': 8, 'on': 'd'}," \
    "{'read': 9, 'on': 'd'}, {'close': true, 'on': 'd'}, {'write': 30}"
#define BACKEND(steps) SERVE("d", "{'mark': 'opened'}, " steps)
#define QUERY "{'read': 8}, {'sleep': '5ms'}, {'write': 9}"

TEST(servers, a_pool_limits_a_proxy_s_connections)
{
    Crowd proxy = {.clients = 6,
                   .a = REPEAT(5, TIMED(ASK)),
                   .b = SERVE("c", FOREVER(FORWARD)),
                   .backend = BACKEND(FOREVER(QUERY))};
    g_autoptr(Outcome) plain = run_crowd(&proxy);
    assert_requests(plain, 30);
    assert_marks(plain, "opened", 30);
    proxy.upstream = "'pool': 1,";
    g_autoptr(Outcome) pooled = run_crowd(&proxy);
    assert_requests(pooled, 30);
    assert_marks(pooled, "opened", 1);
    assert_at_least(pooled, "measured.measured_s", 0.15);
}

/* The task reads up to the end of the stream, so it gives back a connection that is closed. */
TEST(servers, a_pool_opens_a_closed_connection_afresh)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.client = "'pool': 2,", .b = SERVE("c", ANSWER),
                   .a = SPAWN(9, TIMED(CONNECT "{'write': 100}, {'read': 'all'}")));
    assert_requests(run, 9);
}

TEST(servers, tasks_relay_data_and_its_end)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.clients = 4, .a = "{'write': '5M'}, {'shutdown': true}, {'read': 'all'}",
                   .b = SERVE("c", "{'connect': true, 'on': 'd'}, {'relay': {'c': 'd', 'd': 'c'}}"),
                   .backend = SERVE("d", "{'read': 'all'}, {'write': '1M'}"));
    assert_ended(run, "finished");
    assert_figure(run, "measured.connections.d.client_to_server.bytes", 20 << 20);
    assert_figure(run, ANSWERED "bytes", 4 << 20);
}

TEST(servers, tasks_draw_what_simulated_ones_draw)
{
    g_autoptr(Outcome) run =
        LIVE_CROWD(.a = SPAWN(20, CONNECT "{'write': {'uniform': [1, 9999]}}, {'shutdown': true},"
                                          "{'read': 'all'}"),
                   .b = SERVE("c", "{'read': 'all'}"));
    assert_figure(run, SENT "bytes",
                  outcome_number(run, "simulated.connections.c.client_to_server.bytes"));
}

#define STALLS_ONCE "{'read': 100}, {'sleep': '400ms'}, {'write': 30}, " FOREVER(ANSWER)

/* A closed loop would see the stall in one request of the twenty. */
TEST(servers, open_loop_load_counts_from_when_work_was_due)
{
    const char *const loads[] = {
        "{'repeat': 20, 'every': '10ms', 'do': [" TIMED(ASK) "]}",
        "{'spawn': 20, 'every': '10ms', 'do': [" ASK ", {'mark': 'm'}]}",
        SPAWN(1, "{'repeat': 20, 'every': '10ms', 'do': [" TIMED(ASK) "]}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        g_autoptr(Outcome) run = LIVE_CROWD(.a = loads[i], .b = STALLS_ONCE);
        assert_requests(run, 20);
        assert_at_least(run, LATENCY "p50", 290);
    }
}

TEST(servers, rounds_and_tasks_keep_their_pace)
{
    g_autoptr(Outcome) run = LIVE_PAIR(.a = "{'repeat': 5, 'every': '30ms', 'do': [{'mark': 'm'}]}",
                                       .b = "{'spawn': 5, 'every': '40ms', 'do': [{'mark': 'm'}]}");
    assert_marks(run, "m", 10);
    assert_at_least(run, "measured.processes.a.finished_s", 0.12);
    assert_at_least(run, "measured.processes.b.finished_s", 0.16);
}

TEST(servers, latency_without_a_start_leaves_out_sleeps)
{
    g_autoptr(Outcome) run =
        LIVE_PAIR(.a = "{'mark': 'm'}, {'sleep': '100ms'}, {'compute': '10ms'}, {'mark': 'm'}",
                  .b = "{'read': 'all'}");
    assert_between(outcome_number(run, LATENCY "max"), 10,
                   outcome_number(run, "measured.marks.m.interval_ms.max") - 99);
}

TEST(servers, load_that_piles_up_ends_the_run)
{
    const char *const loads[] = {
        "{'spawn': 'forever', 'every': '1us', 'do': [{'sleep': '1h'}]}",
        REPEAT(200000, "{'start': 'm'}, {'compute': '1us'}") ", {'mark': 'm'}"};
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        g_autofree char *scenario =
            pair_scenario(&(Pair){.top = "'duration': '1h',", .a = loads[i], .b = "{'read': 1}"});
        g_autoptr(Outcome) run = STALLSIM_FED(scenario, "live", "-", "--measure-only");
        assert_status(run, 2);
        assert_contains(run->err, "processes.a: the load is more than can be served");
    }
}

TEST(servers, an_idle_server_is_no_deadlock_but_a_stuck_task_is)
{
    g_autoptr(Outcome) idle =
        LIVE_PAIR(.top = "'duration': '1h',", .a = ASK, .b = SERVE("c", ANSWER));
    assert_ended(idle, "duration");
    g_assert_cmpstr(outcome_string(idle, "simulated.ended"), ==, "duration");
    g_autoptr(Outcome) stuck = LIVE_PAIR(.top = "'duration': '1h',", .b = SERVE("c", ANSWER),
                                         .a = SPAWN(3, CONNECT "{'read': 1}"));
    assert_ended(stuck, "deadlock");
}

TEST(servers, clients_beyond_somaxconn_are_warned_of)
{
    g_autoptr(Outcome) able = run_shell(NULL, "unshare -Urn true");
    if (able->status != 0) {
        g_test_skip("cannot make a network namespace");
        return;
    }
    g_autofree char *scenario =
        crowd_scenario(&(Crowd){.clients = 5, .a = TIMED(ASK), .b = SERVE("c", ANSWER)});
    g_autoptr(Outcome) run = STALLSIM_FED(scenario, "live", "-", "--json", "--set",
                                          "hosts.box.sysctl={\"net.core.somaxconn\": 2}");
    assert_requests(run, 5);
    assert_contains(run->err, "lets only 3 of the 5 clients of c wait to be accepted");
}
