/* Routers, routes and the copies of a host. */
#include "fixture.h"

#define FAR "processes.daemon.host=far"
#define LINK(name, from, to, more) \
    "'" name "': {'between': ['" from "', '" to "'], 'rate': '1Gbps'" more "}"
#define THROUGH_HUB(more) \
    "links={" LINK("in", "near", "hub", "") "," LINK("out", "far", "hub", more) "}"
#define HUB "routers.hub={}"
#define ROUTERS "routers={'x': {}, 'y': {}, 'z': {}}"

static void assert_route(const Scenario *scenario, int connection, Side sender, const char *nodes)
{
    const ConnectionSpec *spec = &scenario->connections[connection];
    g_autoptr(GString) route = g_string_new(NULL);
    for (int i = 0; i < spec->hop_count; i++) {
        int node = scenario_hop_target(scenario, connection_hop(spec, sender, i));
        g_string_append_printf(route, "%s%s", i > 0 ? " " : "", scenario_node_name(scenario, node));
    }
    g_assert_cmpstr(route->str, ==, nodes);
}

TEST(network, a_route_has_the_fewest_links)
{
    g_autoptr(Scenario) scenario = BUILD(
        FAR, ROUTERS,
        "links={" LINK("a", "near", "x", "") "," LINK("b", "x", "y", "") "," LINK(
            "c", "y", "far", "") "," LINK("d", "z", "near", "") "," LINK("e", "far", "z", "") "}",
        "links.e.rate=1Mbps", "links.*.delay=2ms");
    assert_route(scenario, 0, SIDE_CLIENT, "z far");
    assert_route(scenario, 0, SIDE_SERVER, "z near");
    g_assert_cmpstr(scenario->links[scenario->connections[0].link].name, ==, "e");
    g_assert_cmpint(scenario_route_delay(scenario, 0), ==, 4 * TIME_MS);
}

TEST(network, a_tie_goes_to_the_clients_first_link)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, ROUTERS,
              "links={" LINK("a", "far", "x", "") "," LINK("b", "near", "y", "") "," LINK(
                  "c", "near", "x", "") "," LINK("d", "y", "far", "") "}");
    assert_route(scenario, 0, SIDE_CLIENT, "y far");
    assert_route(scenario, 0, SIDE_SERVER, "y near");
}

static char *chain_of_links(int routers)
{
    GString *links = g_string_new("links={" LINK("first", "near", "r1", ""));
    for (int i = 1; i < routers; i++)
        g_string_append_printf(links, "," LINK("l%d", "r%d", "r%d", ""), i, i, i + 1);
    g_string_append_printf(links, "," LINK("last", "r%d", "far", "") "}", routers);
    return g_string_free(links, FALSE);
}

TEST(network, a_route_has_at_most_64_links)
{
    g_autoptr(GString) routers = g_string_new("routers={");
    for (int i = 1; i <= 64; i++)
        g_string_append_printf(routers, "'r%d': {},", i);
    g_string_append_c(routers, '}');
    g_autofree char *longest = chain_of_links(63);
    g_autofree char *too_long = chain_of_links(64);
    g_autoptr(Scenario) scenario = BUILD(FAR, routers->str, longest);
    g_assert_cmpint(scenario->connections[0].hop_count, ==, 64);
    assert_refused(NULL, STRINGS(FAR, routers->str, too_long), "has 65 links; the limit is 64");
}

TEST(network, fq_codel_has_linuxs_defaults)
{
    g_autoptr(Scenario) scenario = BUILD("links.wire.discipline=FQ_CoDel");
    g_assert_cmpint(scenario->links[0].queue, ==, 10240);
    g_assert_cmpint(scenario->links[0].codel_target, ==, 5 * TIME_MS);
    g_assert_cmpint(scenario->links[0].codel_interval, ==, 100 * TIME_MS);
}

TEST(host_copies, make_a_star)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, HUB, THROUGH_HUB(", 'drop': {'far': [7]}"), "hosts.far.copies=$size / $size * 3",
              PROGRAM "[{'write': 5, 'on': 'rpc'}, {'read': 6, 'on': 'rpc-2'}]");
    g_assert_cmpint(scenario->host_count, ==, 4);
    g_assert_cmpint(scenario->link_count, ==, 4);
    g_assert_cmpint(scenario->links[3].drops[0][0], ==, 7);
    g_assert_cmpint(scenario->process_count, ==, 4);
    g_assert_cmpstr(scenario->connections[2].name, ==, "rpc-3");
    assert_route(scenario, 2, SIDE_CLIENT, "hub far-3");
    const Program *program = &scenario->processes[0].program;
    g_assert_cmpint(program->step_count, ==, 4);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpint(program->steps[i].end, ==, i);
        g_assert_cmpint(program->steps[i].amount.value, ==, 5);
    }
    g_assert_cmpint(program->steps[3].end, ==, 1);
}

TEST(host_copies, make_a_dumbbell)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, ROUTERS, "hosts.*.copies=100", PROGRAM "[{'write': 5, 'on': 'rpc'}]",
              "links={" LINK("a", "near", "x", "") "," LINK("neck", "x", "y",
                                                            "") "," LINK("b", "y", "far", "") "}");
    g_assert_cmpint(scenario->link_count, ==, 201);
    g_assert_cmpint(scenario->connection_count, ==, 100);
    assert_route(scenario, 41, SIDE_CLIENT, "x y far-42");
    assert_route(scenario, 41, SIDE_SERVER, "y x near-42");
    g_assert_cmpint(scenario->processes[41].program.step_count, ==, 1);
}

TEST(host_copies, face_the_copies_of_a_process)
{
    g_autoptr(Scenario) scenario = BUILD(FAR, HUB, THROUGH_HUB(""), "hosts.near.copies=3",
                                         "processes.app.copies=2", "processes.daemon.copies=6");
    g_assert_cmpint(scenario->process_count, ==, 6);
    const ProcessSpec *server = &scenario->processes[scenario->connections[2].ends[1].process];
    g_assert_cmpstr(server->name, ==, "daemon-3");
    g_assert_cmpint(server->copies, ==, 2);
    g_assert_cmpstr(scenario->hosts[server->host].name, ==, "far");
}

#define SERVE "processes.daemon.program=[{'serve': 'rpc', 'do': [{'read': 1, 'on': 'rpc'}]}]"

TEST(host_copies, reach_the_one_port_of_a_server_that_accepts)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, "hosts.near.copies=3", SERVE, "processes.daemon.copies=2",
              "connections.rpc.server.listener={'shared': false}");
    const ProcessSpec *server = &scenario->processes[scenario->connections[2].ends[1].process];
    g_assert_cmpint(server->end_count, ==, 1);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpint(scenario_port_owner(scenario, i), ==, 0);
        g_assert_true(scenario->connections[i].ends[SIDE_SERVER].opened_by_tasks);
        g_assert_cmpint(scenario_copy_at(scenario, i, 0, SIDE_SERVER), ==, i % 2);
    }
}

TEST(host_copies, leave_a_shared_listener_whole)
{
    g_autoptr(Scenario) scenario =
        BUILD(FAR, "hosts.near.copies=3", SERVE, "processes.daemon.copies=3",
              "connections.rpc.server.listener={'shared': true}");
    g_assert_cmpint(scenario->process_count, ==, 4);
    g_assert_cmpint(scenario_port_owner(scenario, 2), ==, 0);
}

static const Refusal refusals[] = {
    {"no_route", {FAR, HUB, "links.wire.between.1=hub"}, "no route through routers"},
    {"through_a_host",
     {FAR, "hosts.hub.kernel=kernel.json", THROUGH_HUB("")},
     "a host does not forward"},
    {"process_on_router",
     {HUB, "processes.app.host=hub"},
     "processes.app.host: 'hub' is a router, which only forwards packets; expected a host"},
    {"connection_to_router",
     {HUB, "connections.rpc.server.process=hub"},
     "server.process: 'hub' is a router, which only forwards packets; expected a process"},
    {"router_named_as_host", {"routers.far={}"}, "routers.far: a host is already called 'far'"},
    {"router_key", {"routers.hub={'rate': 1}"}, "unknown key 'rate'"},
    {"router_list", {"routers=['hub']"}, "routers: expected an object"},
    {"unknown_node", {HUB, "links.wire.between.1=hug"}, "host or router 'hug'; did you mean 'hub'"},
    {"mtu",
     {FAR, HUB, THROUGH_HUB(", 'mtu': 9000")},
     "an MTU of 1500 on the link 'in' and of 9000 on 'out'"},
    {"discipline", {"links.wire.discipline=red"}, "expected one of: fifo, fq_codel"},
    {"target", {"links.wire.codel_target=0"}, "out of range"},
    {"reorder", {"links.wire.reorder=1%"}, "needs 'reorder_delay'"},
    {"reorder_share", {"links.wire.reorder=5"}, "a share from 0 to 1"},
    {"no_copies", {"hosts.far.copies=0"}, "hosts.far.copies: 0 is out of range"},
    {"too_many_copies", {"hosts.far.copies=10000"}, "more members than the limit of 10000"},
    {"unequal_copies", {"hosts.far.copies=2", "hosts.near.copies=3"}, "many, not 3 and 2"},
    {"name_of_copy",
     {"hosts.far.copies=2", "hosts.far-2={'kernel': 'kernel.json'}"},
     "the name 'far-2' is taken twice"},
    {"router_named_as_copy", {"hosts.far.copies=2", "routers.far-2={}"}, "already called 'far-2'"},
    {"one_of_a_ports_copies",
     {FAR, "hosts.near.copies=2",
      "processes.daemon.program=[{'accept': true}, {'read': 1, 'on': 'rpc-2'}]"},
     "'rpc-2' comes in at the same listener as its other copies"},
    {"relay_to_copies",
     {FAR, "hosts.far.copies=2", PROGRAM "[{'relay': {'rpc-1': 'rpc'}}]"},
     "several copies of 'rpc'; name one"},
};

TEST_CASES(network_refusals)
{
    add_refusals("network", refusals, G_N_ELEMENTS(refusals));
}
