#include "fixture.h"

#define CLIENT "connections.rpc.client."
#define SERVER "connections.rpc.server."
#define FAR "processes.daemon.host=far"

TEST(build, fills_in_the_defaults)
{
    g_autoptr(Scenario) scenario = BUILD("duration=null");
    g_assert_null(scenario->title);
    g_assert_cmpint(scenario->duration, ==, 3600 * TIME_S);
    g_assert_cmpint(scenario->warmup, ==, 0);
    g_assert_cmpuint(scenario->seed, ==, 1);
    g_assert_cmpint(scenario->hosts[0].cpus, ==, 1);
    g_assert_null(scenario->hosts[0].card_name);
    g_assert_null(scenario->hosts[0].patches[0]);
    g_assert_cmpint(scenario->links[0].mtu, ==, 1500);
    g_assert_cmpint(scenario->links[0].queue, ==, 1000);
    g_assert_cmpint(scenario->connections[0].transport, ==, TRANSPORT_TCP);
    g_assert_cmpint(scenario->connections[0].link, ==, NO_LINK);
    g_assert_cmpuint(scenario->connections[0].ends[SIDE_CLIENT].options.given, ==, 0);
    g_assert_cmpint(scenario->processes[0].copies, ==, 1);
    g_assert_cmpint(scenario->processes[0].counter, ==, COUNTER_FULL);
}

TEST(build, reads_the_run_and_its_texts)
{
    g_autoptr(Scenario) scenario =
        BUILD("title=Gr\u00f6\u00dfe", "description=$5 a month", "duration=400d", "warmup=1 s",
              "seed='7'", "assumptions=['a']", "$schema=x", "reported=[{'note': '$thing'}]");
    g_assert_cmpstr(scenario->title, ==, "Gr\u00f6\u00dfe");
    g_assert_cmpstr(scenario->description, ==, "$5 a month");
    g_assert_cmpint(scenario->duration, ==, TIME_S * 86400 * 400);
    g_assert_cmpint(scenario->warmup, ==, TIME_S);
    g_assert_cmpuint(scenario->seed, ==, 7);
}

TEST(build, reads_a_link)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, "links.wire={'between': [' far ', 'near'], 'rate': '100Mbps', 'delay': '50us',"
                   " 'jitter': '1us', 'mtu': 9000, 'queue': 5, 'loss': '2%', 'switches': 2,"
                   " 'drop': {'near': [9, 3]}}");
    const LinkSpec *link = &scenario->links[0];
    g_assert_cmpint(scenario->connections[0].link, ==, 0);
    g_assert_cmpint(link->nodes[0], ==, 1);
    g_assert_cmpint(link->bits_per_s, ==, 100000000);
    g_assert_cmpint(link->delay, ==, 50 * TIME_US);
    g_assert_cmpint(link->jitter, ==, TIME_US);
    g_assert_cmpint(link->mtu, ==, 9000);
    g_assert_cmpint(link->queue, ==, 5);
    g_assert_cmpfloat(link->loss, ==, 0.02);
    g_assert_cmpint(link->switches, ==, 2);
    g_assert_cmpint(link->drop_count[0], ==, 0);
    g_assert_cmpmem(link->drops[1], link->drop_count[1] * sizeof(int64_t), ((int64_t[]){3, 9}), 16);
}

TEST(build, reads_hosts_and_processes)
{
    g_autoptr(Scenario) scenario =
        BUILD("hosts.near.cpus=2", "hosts.near.tick_offset=3ms", "processes.*.copies=100000",
              "processes.app.nice=-5", "processes.app.counter=0", "processes.app.sleep_avg=1s",
              "processes.daemon.background=true", "processes.daemon.counter=full");
    const ProcessSpec *app = &scenario->processes[0];
    g_assert_cmpint(scenario->hosts[0].cpus, ==, 2);
    g_assert_cmpint(scenario->hosts[0].tick_offset, ==, 3 * TIME_MS);
    g_assert_cmpint(app->copies, ==, 100000);
    g_assert_cmpint(app->nice, ==, -5);
    g_assert_cmpint(app->counter, ==, 0);
    g_assert_cmpint(app->sleep_avg, ==, TIME_S);
    g_assert_false(app->background);
    g_assert_true(scenario->processes[1].background);
    g_assert_cmpint(scenario->processes[1].counter, ==, COUNTER_FULL);
}

TEST(build, keeps_each_sockets_options_apart)
{
    g_autoptr(Scenario) scenario =
        BUILD(MODERN, "connections.rpc.ip=6", CLIENT "sndbuf=64k", CLIENT "cork=1",
              CLIENT "congestion=CUBIC", SERVER "rcvlowat=10", SERVER "quickack=false",
              SERVER "listener={'nodelay': 'true', 'rcvbuf': 1024}");
    const ConnectionSpec *rpc = &scenario->connections[0];
    const SocketOptions *client = &rpc->ends[SIDE_CLIENT].options;
    g_assert_true(rpc->ipv6);
    g_assert_cmpuint(client->given, ==, OPTION_SNDBUF | OPTION_CORK | OPTION_CONGESTION);
    g_assert_cmpint(client->sndbuf, ==, 65536);
    g_assert_true(client->cork);
    g_assert_cmpint(client->congestion, ==, CONGESTION_CUBIC);
    g_assert_cmpuint(rpc->ends[SIDE_SERVER].options.given, ==, OPTION_RCVLOWAT | OPTION_QUICKACK);
    g_assert_cmpuint(rpc->listener.given, ==, OPTION_NODELAY | OPTION_RCVBUF);
    g_assert_true(rpc->listener.nodelay);
}

/* So that one scenario can switch an option off for the kernels and types that lack it. */
TEST(build, drops_a_missing_option_that_is_off)
{
    g_autoptr(Scenario) scenario = BUILD("connections.rpc.type=unix", CLIENT "cork=false",
                                         CLIENT "nodelay=false", CLIENT "rcvlowat=1");
    g_assert_cmpint(scenario->connections[0].transport, ==, TRANSPORT_UNIX);
    g_assert_cmpuint(scenario->connections[0].ends[SIDE_CLIENT].options.given, ==, 0);
}

TEST(build, drops_options_against_delays_that_only_tcp_has)
{
    g_autoptr(Scenario) scenario =
        BUILD("connections.rpc.type=unix", CLIENT "nodelay=true", CLIENT "quickack=true");
    g_assert_cmpuint(scenario->connections[0].ends[SIDE_CLIENT].options.given, ==, 0);
}

static const Refusal refusals[] = {
    {"newer_format", {"format=2"}, "format 2 needs a newer version"},
    {"no_hosts", {"hosts=null"}, "test.json:1:1: 'hosts' is missing"},
    {"no_processes", {"processes={}"}, "at least one process"},
    {"list_of_hosts", {"hosts=[]"}, "hosts: expected an object in { }, not a list"},
    {"bad_name", {"hosts={'a b': {}}"}, "'a b' is not a name"},
    {"unknown_key", {"hosts.far={'kernal': 'x'}"}, "unknown key 'kernal'; did you mean 'kernel'?"},
    {"mss_without_room",
     {"hosts.near.overrides.kernel.mss.max=8"},
     "hosts.near: this kernel cannot work: mss.max has to be"},
    {"tuning_without_threshold",
     {"hosts.near.kernel=linux-7.3", "hosts.near.overrides.kernel.window.rule=free-space",
      "hosts.near.overrides.kernel.buffers.receive_max=256M"},
     "cannot work: a buffers.receive_tuning that"},
    {"gathering_without_trim",
     {"hosts.near.overrides.kernel.read.waitall_gathers=true",
      "hosts.near.overrides.kernel.window.overflow=repack"},
     "cannot work: read.waitall_gathers needs"},
    {"scale_that_hides_a_window",
     {"hosts.near.overrides.kernel.window.least_scale=6",
      "hosts.near.overrides.kernel.options.window_scaling=true"},
     "cannot work: window.least_scale needs"},
    {"share_of_one_byte",
     {"hosts.near.overrides.kernel.window.rule=half-free"},
     "have to be at least 256"},
    {"title_number", {"title=5"}, "expected text in double quotes, not 5"},
    {"assumption", {"assumptions=[{}]"}, "assumptions.0: expected text"},
    {"no_unit", {"duration=10"}, "duration: a time needs a unit"},
    {"no_time", {"duration=0"}, "0s is out of range"},
    {"too_long", {"duration=1001d"}, "out of range"},
    {"warmup", {"warmup=10s"}, "shorter than the duration, 10s"},
    {"fraction", {"hosts.far.cpus=1.5"}, "expected a whole number, not 1.5"},
    {"huge", {"hosts.far.cpus=1e30"}, "too large"},
    {"inexact_seed", {"seed=9007199254740993"}, "out of range"},
    {"flag", {CLIENT "nodelay=2"}, "expected true or false, not 2"},
    {"unknown_host", {"processes.app.host=naer"}, "unknown host 'naer'; did you mean 'near'?"},
    {"no_link", {FAR, "links=null"}, "no link between the hosts 'near' and 'far'"},
    {"link_to_self", {"links.wire.between.1=near"}, "two different hosts"},
    {"one_host", {"links.wire.between=['near']"}, "a list of two hosts or routers"},
    {"second_link", {"links.b={'between': ['far', 'near'], 'rate': '1bps'}"}, "'wire' already"},
    {"loss", {"links.wire.loss=2"}, "such as 0.02 or '2%', not 2"},
    {"loss_unit", {"links.wire.loss=1ms"}, "a number without a unit"},
    {"drop_host", {"links.wire.drop.app=[1]"}, "expected one of: near, far"},
    {"drop_twice", {"links.wire.drop.far=[4, 1, 4]"}, "position 4 is given twice"},
    {"copies", {"processes.app.copies=2"}, "'app' has 2 and 'daemon' has 1"},
    {"too_many_copies", {"processes.*.copies=600000"}, "the limit of 1000000"},
    {"one_process", {SERVER "process=app"}, "both ends are in the process 'app'"},
    {"ip", {"connections.rpc.ip=5"}, "expected 4 or 6, not 5"},
    {"type", {"connections.rpc.type=sctp"}, "expected one of: tcp, unix, udp"},
    {"unix_far", {FAR, "connections.rpc.type=unix"}, "stays within one host"},
    {"unix_cork", {"connections.rpc.type=unix", CLIENT "cork=true"}, "TCP_CORK is for TCP"},
    {"udp_listener", {"connections.rpc.type=udp", SERVER "listener.rcvbuf=1"}, "no listener"},
    {"cork", {CLIENT "cork=true"}, "the kernel kernel.json on host 'near' has no TCP_CORK"},
    {"quickack", {SERVER "listener.quickack=true"}, "has no TCP_QUICKACK"},
    {"rcvlowat", {SERVER "rcvlowat=2"}, "has no SO_RCVLOWAT"},
    {"cubic",
     {FAR, "hosts.near.kernel=modern.json", SERVER "congestion=cubic"},
     "'far' has no CUBIC"},
};

TEST_CASES(build_refusals)
{
    add_refusals("build", refusals, G_N_ELEMENTS(refusals));
}
