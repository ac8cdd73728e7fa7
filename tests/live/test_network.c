/* Links, sysctls and route options. All of them stay within the run's own namespaces. */
#include "fixture.h"

#define HOST "{'kernel': 'linux-7.3'}"

/* The way from `left` to `right` leads over the routers `r` and `s`. */
static const char routed[] =
    "{'hosts': {'left': " HOST ", 'right': " HOST "}, 'routers': {'r': {}, 's': {}},"
    " 'links': {'in': {'between': ['left', 'r'], 'rate': '100Mbit/s', 'queue': 70},"
    "           'far': {'between': ['s', 'r'], 'rate': '5Mbit/s', 'delay': '20ms'},"
    "           'out': {'between': ['s', 'right'], 'rate': '1Gbit/s'}},"
    " 'connections': {'c': {'client': {'process': 'a'}, 'server': {'process': 'b'}}},"
    " 'processes': {'a': {'host': 'left', 'program': [{'write': 5000}, {'read': 7}]},"
    "               'b': {'host': 'right', 'program': [{'read': 5000}, {'write': 7}]}}}";

/* Many kernels lack netem. This tc only notes its commands, so the links carry frames at once. */
static const char noting_tc[] = "#!/bin/sh\ncat \"$2\" >>tc.log\n";

#define WITH_OWN_TC "chmod +x bin/tc && PATH=$PWD/bin:$PATH "

static bool is_able_to(const char *commands)
{
    g_autofree char *script =
        g_strdup_printf("PATH=$PATH:/usr/sbin:/sbin unshare -Urnm sh -ec '%s'", commands);
    g_autoptr(Outcome) trial = run_shell(NULL, script);
    if (trial->status != 0)
        g_test_skip_printf("in a namespace, cannot: %s", commands);
    return trial->status == 0;
}

#define MAKE_DEVICES "ip link add type veth"

static TempFolder *folder_with(const char *scenario, const char *tc)
{
    TempFolder *folder = temp_folder_new();
    g_autofree char *text = g_strdelimit(g_strdup(scenario), "'", '"');
    temp_write(folder, "s.json", text);
    temp_write(folder, "bin/tc", tc);
    return folder;
}

TEST(network, packets_cross_the_routers_both_ways)
{
    if (!is_able_to(MAKE_DEVICES))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, noting_tc);
    g_autoptr(Outcome) run =
        run_shell(folder, WITH_OWN_TC "stallsim live s.json --json --set 'links.*.mtu=1000' "
                                      "--set links.far.switches=2 --set 'processes.*.copies=3'");
    assert_ended(run, "finished");
    assert_figure(run, SENT "bytes", 15000);
    assert_figure(run, ANSWERED "bytes", 21);
    assert_figure(run, "measured.connections.c.client.mss", 948);
    g_assert_cmpfloat(outcome_number(run, "measured.hosts.right.cpu_busy"), >, 0);
}

TEST(network, ipv6_and_udp_cross_them_too)
{
    if (!is_able_to(MAKE_DEVICES "; ip address add fd00::1 dev lo"))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, noting_tc);
    g_autoptr(Outcome) six =
        run_shell(folder, WITH_OWN_TC "stallsim live s.json --json --set connections.c.ip=6");
    assert_figure(six, ANSWERED "bytes", 7);
    assert_figure(six, "measured.connections.c.client.mss", 1428);
    g_autoptr(Outcome) datagrams =
        run_shell(folder, WITH_OWN_TC
                  "stallsim live s.json --json --measure-only --set connections.c.type=udp");
    assert_figure(datagrams, ANSWERED "bytes", 7);
}

TEST(network, each_property_of_a_link_reaches_tc)
{
    if (!is_able_to(MAKE_DEVICES))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, noting_tc);
    g_autoptr(Outcome) run = run_shell(
        folder, WITH_OWN_TC "stallsim live s.json --measure-only "
                            "--set links.far.jitter=4ms --set links.far.loss=1.5% "
                            "--set links.out.discipline=fq_codel --set links.out.codel_target=2ms "
                            "--set links.out.reorder=0.25 --set links.out.reorder_delay=3ms "
                            "--set links.in.switches=1 --set 'links.in.drop.left=[4]'");
    assert_status(run, 0);
    assert_contains(run->err,
                    "the frames that in drops on purpose are lost only in the simulation");
    const char *log = temp_read(folder, "tc.log");
    assert_contains(log, "l0v0 root handle 1: tbf rate 100000000bit burst 1600 overhead 24 ");
    assert_contains(log, "l0v0 parent 1:1 pfifo limit 70\n");
    assert_contains(log, "l0v2 root netem limit 1000000 rate 100000000bit 24\n");
    assert_contains(log, "l0v2 parent 1:1 pfifo limit 70\n");
    assert_contains(log, " rate 5000000bit 24 delay 22000us 2000us loss 1.5%\n");
    assert_contains(log, "l2v0 parent 1:1 fq_codel target 2000us interval 100000us limit 10240\n");
    assert_contains(log, "l2v2 root netem limit 1000000 delay 3000us reorder 75%\n");
}

TEST(network, a_real_link_delays_or_the_lack_is_named)
{
    if (!is_able_to(MAKE_DEVICES))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, "");
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "live", "s.json", "--json");
    if (run->status == 0) {
        /* The handshake and the exchange take a round trip each. */
        g_assert_cmpfloat(outcome_number(run, "measured.processes.a.finished_s"), >, 0.088);
    } else {
        assert_status(run, 1);
        assert_contains(run->err, "(CONFIG_NET_SCH_");
    }
}

TEST(network, every_missing_part_is_named)
{
    if (!is_able_to(MAKE_DEVICES))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, "#!/bin/sh\n! grep -q 'netem\\|codel' $2\n");
    g_autoptr(Outcome) run =
        run_shell(folder, WITH_OWN_TC "stallsim live s.json --set links.in.discipline=fq_codel");
    assert_status(run, 1);
    assert_contains(run->err, "links need netem (CONFIG_NET_SCH_NETEM) and fq_codel (CONFIG_");
    temp_write(folder, "bin/tc", "#!/bin/sh\necho 'out of order' >&2; exit 1\n");
    g_autoptr(Outcome) broken = run_shell(folder, WITH_OWN_TC "stallsim live s.json");
    assert_status(broken, 1);
    assert_contains(broken->err, "cannot build the network; tc says: out of order");
}

TEST(network, too_large_a_one_is_refused)
{
    g_autoptr(TempFolder) folder = folder_with(routed, "");
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "live", "s.json", "--set", "links.*.switches=90");
    assert_refused(run, 2, "connections.c: its links and switches make 276 real hops");
}

TEST(network, links_need_a_namespace)
{
    if (!is_able_to("echo 0 >/proc/sys/user/max_net_namespaces"))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, "");
    g_autoptr(Outcome) run = run_shell(folder, WITHOUT_NAMESPACES("stallsim live s.json"));
    assert_status(run, 1);
    assert_contains(run->err, "a link needs a network namespace, which this system refuses");
}

TEST(network, a_sysctl_holds_for_its_host_alone)
{
    if (!is_able_to(MAKE_DEVICES))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, noting_tc);
    g_autoptr(Outcome) run = run_shell(
        folder, WITH_OWN_TC "unshare -Urn sh -ec 'rmem=/proc/sys/net/ipv4/tcp_rmem;"
                            "echo 4096 99000 99000 >$rmem; stallsim live s.json --json --set $0;"
                            "cat $rmem >afterwards' "
                            "'hosts.left.sysctl={\"net.ipv4.tcp_rmem\":[4096,77000,77000]}'");
    assert_figure(run, "measured.connections.c.client.rcvbuf", 77000);
    g_assert_cmpfloat(outcome_number(run, "measured.connections.c.server.rcvbuf"), !=, 77000);
    g_assert_cmpstr(temp_read(folder, "afterwards"), ==, "4096\t99000\t99000\n");
    g_assert_null(strstr(run->err, "only simulated"));
}

#define SLICE "/proc/sys/kernel/sched_cfs_bandwidth_slice_us"

/* A file of the test's own covers the real one. */
TEST(network, a_sysctl_of_the_whole_machine_is_left_alone)
{
    if (!is_able_to("mount --bind /dev/null " SLICE))
        return;
    g_autofree char *scenario = pair_scenario(&(Pair){.a = "{'write': 1}", .b = "{'read': 1}"});
    g_autoptr(TempFolder) folder = folder_with(scenario, "");
    temp_write(folder, "slice", "5000\n");
    g_autoptr(Outcome) run = run_shell(
        folder, "touch -d @1000 slice && unshare -Urm sh -ec 'mount --bind slice " SLICE ";"
                "stallsim live s.json --set $0 >&2; stat -c %Y slice' "
                "'hosts.box.sysctl={\"kernel.sched_cfs_bandwidth_slice_us\":1000}'");
    assert_status(run, 0);
    g_assert_cmpstr(run->out, ==, "1000\n");
    assert_contains(run->err, "holds for the whole machine, where it stays 5000, so 1000 is only");
}

/* Linux sizes a new send buffer for its first window, so that shows the option. */
TEST(network, route_options_hold_on_links_and_on_loopback)
{
    if (!is_able_to(MAKE_DEVICES "; ip address add fd00::1 dev lo"))
        return;
    g_autoptr(TempFolder) folder = folder_with(routed, noting_tc);
    const char *const settings[] = {"", "--set processes.b.host=left",
                                    "--set processes.b.host=left --set connections.c.ip=6"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *script = g_strconcat(
            WITH_OWN_TC "stallsim live s.json --json --set hosts.left.loopback_mtu=1500 "
                        "--set hosts.left.route.initcwnd=200 ",
            settings[i], NULL);
        g_autoptr(Outcome) run = run_shell(folder, script);
        g_assert_cmpfloat(outcome_number(run, "measured.connections.c.client.sndbuf"), >, 500000);
        g_assert_null(strstr(run->err, "only simulated"));
    }
}
