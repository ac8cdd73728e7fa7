/* Building a world from a scenario, summing it up, and taking it down. */
#include "sim/world.h"

#include "sim/host/group.h"
#include "sim/socket/other_transports.h"
#include "sim/stall/run_queue.h"
#include "sim/stall/verdict.h"
#include "sim/stall/watch.h"
#include "sim/tcp/tcp.h"

static const TransportCalls *const transports[] = {
    [TRANSPORT_TCP] = &tcp_calls,
    [TRANSPORT_UNIX] = &unix_calls,
    [TRANSPORT_UDP] = &udp_calls,
};

static void end_run(Event *event)
{
    OWNER_OF(event, World, end_of_run)->over = true;
}

/* Every packet reads its kernel's rules, so hosts that are alike share one copy, which then stays
 * in the processor's cache. */
static const KernelModel *first_equal_kernel(GHashTable *seen, const KernelModel *kernel)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(kernel, sizeof(KernelModel));
    GBytes *earlier = g_hash_table_lookup(seen, bytes);
    if (earlier)
        return g_bytes_get_data(earlier, NULL);
    g_hash_table_add(seen, g_steal_pointer(&bytes));
    return kernel;
}

static void build_hosts(World *world)
{
    const Scenario *scenario = world->scenario;
    g_autoptr(GHashTable) kernels =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    world->hosts = g_new(Host, scenario->host_count);
    world->stacks = g_new(Stack, scenario->host_count);
    world->cards = g_new0(Card, 2 * scenario->link_count);
    for (int i = 0; i < scenario->host_count; i++) {
        const HostSpec *spec = &scenario->hosts[i];
        host_init(&world->hosts[i], spec, first_equal_kernel(kernels, &spec->kernel), i,
                  &world->queue, &world->ledger);
        stack_init(&world->stacks[i], &world->hosts[i], &world->network);
    }
    wires_init(&world->network, &world->queue);
    for (int i = 0; i < 2 * scenario->link_count; i++) {
        Hop hop = {i / 2, i % 2};
        int node = scenario->links[hop.link].nodes[hop.from];
        if (!scenario_is_router(scenario, node))
            card_init(&world->cards[i], &world->hosts[node], &world->network, hop);
    }
}

static Process *process_at(const World *world, int connection, Side side, int copy)
{
    int process = world->scenario->connections[connection].ends[side].process;
    return &world->processes.all[world->processes.first_copy[process] + copy];
}

static Binding bind_to(const World *world, Process *process)
{
    return (Binding){.stack = &world->stacks[process->spec->host], .owner = &process->task};
}

static Descriptor *give_descriptor(const World *world, int connection, Side side, Process *process)
{
    const ConnectionSpec *spec = &world->scenario->connections[connection];
    Descriptor *descriptor = &process->descriptors[spec->ends[side].slot];
    *descriptor = (Descriptor){.spec = spec, .connection = connection, .side = side};
    return descriptor;
}

static void build_listeners(const World *world, int connection, Listener *listeners)
{
    const Scenario *scenario = world->scenario;
    for (int copy = 0; copy < scenario_end_copies(scenario, connection, SIDE_SERVER); copy++) {
        Process *process = process_at(world, connection, SIDE_SERVER, copy);
        Descriptor *server = give_descriptor(world, connection, SIDE_SERVER, process);
        Listener *listener = &listeners[copy % scenario_listeners(scenario, connection)];
        server->listener = listener;
        if (listener->holders++ == 0) {
            listener->binding = bind_to(world, process);
            listener_listen(listener, server->spec);
        }
        if (!descriptor_is_opened_by_program(server))
            listener_await(listener, &server->acceptor, &process->task);
    }
}

/* A pool's flows follow one another, and its process's descriptor has the first. */
static void build_flow(const World *world, int connection, int copy, Listener *listeners,
                       Flow *flow)
{
    const Scenario *scenario = world->scenario;
    const ConnectionSpec *spec = &scenario->connections[connection];
    Process *process = process_at(world, connection, SIDE_CLIENT,
                                  scenario_copy_at(scenario, connection, copy, SIDE_CLIENT));
    *flow =
        (Flow){.spec = spec,
               .calls = transports[spec->transport],
               .client = bind_to(world, process),
               .listener = &listeners[scenario_copy_at(scenario, connection, copy, SIDE_SERVER)],
               .index = connection,
               .copy = copy};
    if (copy % connection_copies_a_client(spec) > 0)
        return;
    Descriptor *client = give_descriptor(world, connection, SIDE_CLIENT, process);
    client->flow = flow;
    if (!descriptor_is_opened_by_program(client))
        descriptor_connect_at_start(client);
}

static void build_flows(World *world)
{
    const Scenario *scenario = world->scenario;
    int listener_count = 0;
    for (int i = 0; i < scenario->connection_count; i++) {
        world->flow_count += scenario_connection_copies(scenario, i);
        listener_count +=
            scenario_port_owner(scenario, i) == i ? scenario_listeners(scenario, i) : 0;
    }
    Flow *flow = world->flows = g_new(Flow, world->flow_count);
    Listener *unused = world->listeners = g_new0(Listener, listener_count);
    Listener *listeners = unused;
    for (int i = 0; i < scenario->connection_count; i++) {
        if (scenario_port_owner(scenario, i) == i) {
            listeners = unused;
            unused += scenario_listeners(scenario, i);
            build_listeners(world, i, listeners);
        }
        for (int copy = 0; copy < scenario_connection_copies(scenario, i); copy++)
            build_flow(world, i, copy, listeners, flow++);
    }
}

World *world_new(const Scenario *scenario, Observer *const *observers, int observer_count)
{
    World *world = g_new0(World, 1);
    world->scenario = scenario;
    CHECK(start(world));
    world->ledger = (Ledger){.start = scenario->warmup,
                             .end = scenario->duration,
                             .summary = summary_new(scenario),
                             .queue = &world->queue};
    ledger_listen(&world->ledger, observers, observer_count);
    world->network = (Network){.ledger = &world->ledger, .scenario = scenario};
    world->end_of_run.fire = end_run;
    event_schedule(&world->queue, &world->end_of_run, scenario->duration);
    world->processes = (ProcessTable){
        .scenario = scenario, .ledger = &world->ledger, .end_of_run = &world->end_of_run};

    build_hosts(world);
    process_table_init(&world->processes, world->hosts);
    run_queues_watch(scenario, world->hosts, &world->processes);
    build_flows(world);
    world_plan_prefetching(world);
    process_table_start(&world->processes);
    return world;
}

static bool has_packets_under_way(const World *world)
{
    for (int i = 0; i < world->scenario->host_count; i++) {
        if (host_has_softirq_work(&world->hosts[i]))
            return true;
    }
    for (int i = 0; i < 2 * world->scenario->link_count; i++) {
        if (!wire_is_empty(&world->network.wires[i]) || !card_is_quiet(&world->cards[i]))
            return true;
    }
    return false;
}

static void tally_stalls(World *world, Summary *summary)
{
    if (summary->ended == ENDED_DURATION) {
        stall_judge_deadlock(&world->processes, world->flows, world->flow_count,
                             has_packets_under_way(world));
        for (int i = 0; i < world->processes.count; i++)
            run_queue_count_unfinished_wait(&world->processes.all[i].task, summary->end);
        for (int i = 0; i < world->flow_count; i++)
            stall_count_unfinished(&world->flows[i], summary->end);
    }
    summary->stalls.main_cause = stall_main_cause(world->scenario, summary);
}

void world_tally(World *world)
{
    Summary *summary = world->ledger.summary;
    summary->start = world->ledger.start;
    summary->end = world->ledger.end;
    summary->events = world->queue.fired;
    tally_stalls(world, summary);
    for (int i = 0; i < world->flow_count; i++)
        flow_tally(&world->flows[i], summary);
    for (int i = 0; i < world->scenario->host_count; i++) {
        summary->hosts[i].cpu_busy = host_busy_share(&world->hosts[i]);
        host_tally_groups(&world->hosts[i]);
    }
    wires_tally(&world->network);
    process_table_tally(&world->processes);
}

void world_free(World *world)
{
    const Scenario *scenario = world->scenario;
    process_table_clear(&world->processes);
    for (int i = 0; i < world->flow_count; i++) {
        stall_free_watches(&world->flows[i]);
        flow_clear(&world->flows[i]);
    }
    for (int i = 0; i < 2 * scenario->link_count; i++)
        card_clear(&world->cards[i]);
    for (int i = 0; i < scenario->host_count; i++) {
        stack_clear(&world->stacks[i]);
        run_queue_free_watch(&world->hosts[i]);
        host_clear(&world->hosts[i]);
    }
    wires_clear(&world->network);
    network_clear(&world->network);
    ledger_clear(&world->ledger);
    event_queue_clear(&world->queue);
    g_clear_pointer(&world->ledger.summary, summary_free);
    g_free(world->flows);
    g_free(world->listeners);
    g_free(world->cards);
    g_free(world->stacks);
    g_free(world->hosts);
    CHECK(free(world));
    g_free(world);
}
