/* Warnings as the commands print them. */
#include "support/program.h"

#define ACK_DELAY "hosts.box.overrides.kernel.ack.delay"
#define SYSCTL "hosts.box.sysctl."
#define CLIENT "connections.rpc.client."

static const char scenario[] =
    "{\"duration\": \"1s\", \"hosts\": {\"box\": {\"kernel\": \"linux-7.3\"}},"
    " \"connections\": {\"rpc\": {\"client\": {\"process\": \"a\"}, \"server\": {\"process\": "
    "\"b\"}}},"
    " \"processes\": {\"a\": {\"host\": \"box\", \"program\": [{\"sleep\": \"20ms\"}, {\"repeat\": "
    "9,"
    " \"do\": [{\"write\": 8}, {\"write\": 8}, {\"read\": 20000}]}]},"
    " \"b\": {\"host\": \"box\", \"program\": [{\"repeat\": 9,"
    " \"do\": [{\"read\": 16}, {\"write\": 20000}]}]}}}";

typedef struct Row {
    const char *base;    /* a setting for both runs */
    const char *given;   /* a setting that is warned of */
    const char *winner;  /* one that gives the same summary without a warning */
    const char *message; /* a part of it */
} Row;

#define ON(kernel) "hosts.box.kernel=" kernel
#define NOTHING "seed=1"

static const Row rows[] = {
    {NOTHING, ACK_DELAY "=1ms", ACK_DELAY "=16ms",
     "stallsim: warning: " ACK_DELAY ": 1ms acts as 16ms on linux-7.3, because "
     "ack.min_delay_ticks is 4 and clock.hz is 250\n"},
    {ON("linux-2.4.16"), ACK_DELAY "=20ms", ACK_DELAY "=40ms", "ack.min_delay_ticks is 4"},
    {NOTHING, ACK_DELAY "=19ms", ACK_DELAY "=16ms", "whole ticks and clock.hz is 250"},
    {NOTHING, "hosts.box.overrides.kernel.ack.max_delay=5ms",
     "hosts.box.overrides.kernel.ack.max_delay=40ms", "ack.delay is 40ms"},
    {"hosts.box.overrides.kernel.congestion.growth=per-ack", CLIENT "congestion=cubic",
     CLIENT "congestion=reno",
     "cubic has no effect on linux-7.3, because congestion.growth is per-ack"},
    {NOTHING, CLIENT "sndbuf=64M", CLIENT "sndbuf=4M",
     "64MiB acts as 4MiB on linux-7.3, because buffers.send_max"},
    {SYSCTL "net.core.somaxconn=4", "connections.rpc.server.listener.backlog=511",
     "connections.rpc.server.listener.backlog=4", "511 acts as 4 on linux-7.3"},
    {NOTHING, CLIENT "rcvbuf=1k", CLIENT "rcvbuf=1152", "buffers.receive_min is 2304"},
    {CLIENT "rcvbuf=8k", CLIENT "rcvlowat=1M", CLIENT "rcvlowat=8k", "acts as 8KiB"},
    {ON("freebsd-4.4"), CLIENT "sndbuf=4k", NOTHING, "loopback.route_buffer_mtus"},
    {"connections.rpc.type=unix", CLIENT "nodelay=true", NOTHING, "type is unix"},
    {"connections.rpc.type=unix", "connections.rpc.ip=6", NOTHING, "type is unix"},
    {"hosts.box.overrides.kernel.options.inherit_nodelay=false",
     "connections.rpc.server.listener.nodelay=true", NOTHING, "options.inherit_nodelay is false"},
    {NOTHING, "processes.a.program.0={\"set\": {\"sndbuf\": \"1G\"}}",
     "processes.a.program.0={\"set\": {\"sndbuf\": \"4M\"}}", "program.0.set.sndbuf: 1GiB acts as"},
    {ON("linux-2.4.16"), "processes.a.program.0.sleep=1ms", "processes.a.program.0.sleep=10ms",
     "1ms acts as 10ms"},
    {NOTHING, "hosts.box.card=e1000", NOTHING, "crosses a link"},
    {NOTHING, "processes.a.sleep_avg=1s", NOTHING, "scheduler.rule is eevdf"},
    {NOTHING, SYSCTL "net.core.wmem_max=8M", NOTHING, "no socket on this host sets sndbuf"},
    {NOTHING, SYSCTL "net.core.rmem_max=1G", SYSCTL "net.core.rmem_max=512M",
     "1GiB acts as 512MiB"},
    {NOTHING, SYSCTL "net.ipv4.tcp_rto_min_us=5000", SYSCTL "net.ipv4.tcp_rto_min_us=8ms",
     "5000 acts as 8ms on linux-7.3, because it is counted in whole ticks"},
    {NOTHING, SYSCTL "net.ipv4.tcp_adv_win_scale=-2", NOTHING, "since Linux 6.6"},
    {NOTHING, "hosts.box.route.rto_min=5ms", "hosts.box.route.rto_min=8ms", "5ms acts as 8ms"},
    {"hosts.box.route.rto_min=8ms", SYSCTL "net.ipv4.tcp_rto_min_us=1s", NOTHING, "replaces it"},
    {"hosts.box.groups.pod.period=1s", "hosts.box.groups.pod.quota=1ms", NOTHING,
     "no process names this group"},
    {"hosts.box.overrides.kernel.clock.hz=100", "hosts.box.hz=1000", NOTHING, "replaces it"},
};

static void check_row(const void *data)
{
    const Row *row = data;
    g_autoptr(Outcome) given =
        STALLSIM_FED(scenario, "run", "-", "--json", "--set", row->base, "--set", row->given);
    g_autoptr(Outcome) winner =
        STALLSIM_FED(scenario, "run", "-", "--json", "--set", row->base, "--set", row->winner);
    assert_status(given, 0);
    assert_contains(given->err, row->message);
    g_assert_cmpstr(winner->err, ==, "");
    g_assert_cmpstr(given->out, ==, winner->out);
}

TEST_CASES(rows)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *name = g_strdup_printf("/messages/name_the_winner/%zu", i);
        g_test_add_data_func(name, &rows[i], check_row);
    }
}

static guint count_of(const char *text, const char *part)
{
    g_auto(GStrv) pieces = g_strsplit(text, part, -1);
    return g_strv_length(pieces) - 1;
}

TEST(messages, every_command_prints_a_warning_once)
{
    static const char *const commands[] = {"check", "run", "explain", "sweep --vary seed=1..6",
                                           "cliff --vary hosts.box.tick_offset=0ms..1ms+1ms"};
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "s.json", scenario);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *script =
            g_strconcat("stallsim ", commands[i], " --set " ACK_DELAY "=2ms s.json", NULL);
        g_autoptr(Outcome) run = run_shell(folder, script);
        assert_contains(run->err, "2ms acts as 16ms");
        g_assert_cmpuint(count_of(run->err, "warning:"), ==, 1);
        g_assert_null(strstr(run->out, "acts as"));
    }
}

TEST(messages, a_sweep_prints_a_bounded_number)
{
    g_autoptr(Outcome) run = STALLSIM_FED(scenario, "sweep", "-", "--vary",
                                          "hosts.box.overrides.kernel.ack.delay=100us..9ms+100us");
    assert_status(run, 0);
    g_assert_cmpuint(count_of(run->err, "acts as 16ms"), ==, 10);
    assert_contains(run->err, "further warnings about it are left out");
}

TEST(messages, a_built_in_scenario_warns_only_of_what_the_user_changed)
{
    g_autoptr(Outcome) plain =
        STALLSIM("check", "lahaise-loopback", "--set", "hosts.*.kernel=linux-7.3");
    g_assert_cmpstr(plain->err, ==, "");
    g_autoptr(Outcome) changed =
        STALLSIM("check", "lahaise-loopback", "--set", "connections.*.*.sndbuf=1");
    assert_contains(changed->err, "buffers.send_min");
}

TEST(messages, a_model_file_of_the_users_is_judged_too)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "s.json", scenario);
    temp_write(folder, "k.json", "{\"extends\": \"linux-7.3\", \"ack\": {\"delay\": \"1ms\"}}");
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "check", "s.json", "--set", "hosts.box.kernel=k.json");
    assert_contains(run->err, "k.json: ack.delay: 1ms acts as 16ms");
}

TEST(messages, a_lower_least_timeout_names_the_variance_floor)
{
    g_autoptr(Outcome) run = STALLSIM_FED(scenario, "check", "-", "--set",
                                          "hosts.box.overrides.kernel.retransmit.min=20ms");
    assert_contains(run->err, "retransmit.variance_floor is 200ms");
}

TEST(messages, an_odd_number_of_ticks_is_said_to_lose_one)
{
    g_autoptr(Outcome) odd =
        STALLSIM("run", "moskal", "--json", "--set", ON("linux-7.3"), "--set", ACK_DELAY "=20ms");
    g_autoptr(Outcome) even =
        STALLSIM("run", "moskal", "--json", "--set", ON("linux-7.3"), "--set", ACK_DELAY "=16ms");
    assert_contains(odd->err, "20ms is an odd number of ticks");
    g_assert_cmpfloat_with_epsilon(outcome_number(odd, "marks.exchange.per_s"),
                                   outcome_number(even, "marks.exchange.per_s"), 0.5);
}

TEST(messages, check_names_the_variant_of_a_warning)
{
    g_autofree char *text =
        g_strconcat("{\"variants\": {\"v\": {\"" ACK_DELAY "\": \"1ms\"}},", scenario + 1, NULL);
    g_autoptr(Outcome) run = STALLSIM_FED(text, "check", "-");
    assert_contains(run->err, "clock.hz is 250 (under --variant v)\n");
}
