#include "live/connection_setup.h"

#include <poll.h>
#include <unistd.h>

#include "live/live.h"
#include "live/namespace.h"
#include "live/network_plan.h"
#include "live/process_thread.h"

static RealSocket *socket_of(const RealRun *run, int connection, Side side, int copy)
{
    const EndSpec *end = &run->scenario->connections[connection].ends[side];
    ProcessThread *thread = run->threads->pdata[run->first_threads[end->process] + copy];
    return &thread->sockets[end->slot];
}

static bool enter_host_of(const RealRun *run, int connection, Side side, GError **error)
{
    int host = scenario_end_host(run->scenario, connection, side);
    return namespace_enter(run->namespaces[host], error);
}

/* The copies of both ends are dealt to the listeners in turn. */
static void deal_listeners(const RealRun *run, int index)
{
    const Scenario *scenario = run->scenario;
    RealConnection *connection = &run->connections[index];
    int count = scenario_listeners(scenario, index);
    connection->listeners = g_new0(RealListener, count);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        real_end_init(&connection->ends[side], scenario, index, side);
        for (int copy = 0; copy < scenario_end_copies(scenario, index, side); copy++) {
            RealListener *listener = &connection->listeners[copy % count];
            listener->end = &connection->ends[SIDE_SERVER];
            listener->descriptor = NO_SOCKET;
            listener->holders += side == SIDE_SERVER;
            *socket_of(run, index, side, copy) =
                real_socket_unopened(&connection->ends[side], listener, copy);
        }
    }
}

static bool open_now(const RealRun *run, int connection, RealSocket *socket, GError **error)
{
    if (!enter_host_of(run, connection, socket->end->side, error))
        return false;
    Opening opening = real_socket_open(socket, error);
    if (opening == OPENING_PENDING) {
        struct pollfd handshake = {real_socket_descriptor(socket), POLLOUT, 0};
        TEMP_FAILURE_RETRY(poll(&handshake, 1, -1));
        opening = real_socket_finish_connecting(socket, error);
    }
    if (opening == OPENING_DONE || opening == OPENING_FAILED)
        return opening == OPENING_DONE;
    return live_system_error(error, "connections.%s: cannot connect", socket->end->spec->name);
}

/* A handshake that crosses a link takes time, and one that meets a backlog may. So the threads
 * make those at time 0, as the simulation does. */
static bool opens_beforehand(const ConnectionSpec *spec)
{
    return !spec->ends[SIDE_CLIENT].opened_by_program && !spec->has_backlog &&
           (spec->hop_count == 0 || spec->transport != TRANSPORT_TCP);
}

/* Of the calling thread's namespace. */
static int64_t longest_listen_queue(void)
{
    g_autofree char *text = kernel_file_read("/proc/sys/net/core/somaxconn");
    return text ? g_ascii_strtoll(text, NULL, 10) + 1 : SOMAXCONN;
}

/* How many of the clients can wait to be accepted. The simulation lets all of them. */
static int count_clients_that_fit(const RealRun *run, int index, GString *warnings)
{
    const ConnectionSpec *spec = &run->scenario->connections[index];
    int clients = scenario_end_copies(run->scenario, index, SIDE_CLIENT);
    int listeners = scenario_listeners(run->scenario, index);
    if (clients <= listeners || spec->has_backlog || spec->ends[SIDE_CLIENT].opened_by_program)
        return clients;
    int64_t room = longest_listen_queue() * listeners;
    if (clients <= room)
        return clients;
    g_string_append_printf(warnings,
                           "net.core.somaxconn lets only %d of the %d clients of %s wait to be "
                           "accepted, so the others may be held up at the start\n",
                           (int)room, clients, spec->name);
    return (int)room;
}

static bool listen_for(const RealRun *run, int index, int copy, GError **error)
{
    if (copy >= scenario_listeners(run->scenario, index))
        return true;
    g_autofree char *address = network_address(run->scenario, index, SIDE_SERVER);
    return enter_host_of(run, index, SIDE_SERVER, error) &&
           real_listener_open(&run->connections[index].listeners[copy], address, error);
}

/* A server that has no step to accept with is done with its listener afterwards. */
static bool open_beforehand(const RealRun *run, int index, int copy, GError **error)
{
    if (!open_now(run, index, socket_of(run, index, SIDE_CLIENT, copy), error))
        return false;
    if (run->scenario->connections[index].ends[SIDE_SERVER].opened_by_program)
        return true;
    RealSocket *server = socket_of(run, index, SIDE_SERVER, copy);
    if (!open_now(run, index, server, error))
        return false;
    real_listener_release(g_steal_pointer(&server->listener));
    return true;
}

static bool set_up_connection(const RealRun *run, int index, GString *warnings, GError **error)
{
    deal_listeners(run, index);
    if (!enter_host_of(run, index, SIDE_SERVER, error))
        return false;
    int fitting = count_clients_that_fit(run, index, warnings);
    int opened = opens_beforehand(&run->scenario->connections[index]) ? fitting : 0;
    for (int copy = 0; copy < MAX(opened, scenario_listeners(run->scenario, index)); copy++) {
        if (!listen_for(run, index, copy, error) ||
            (copy < opened && !open_beforehand(run, index, copy, error)))
            return false;
    }
    return true;
}

bool connections_set_up(RealRun *run, GString *warnings, GError **error)
{
    for (int i = 0; i < run->scenario->connection_count; i++) {
        if (!set_up_connection(run, i, warnings, error))
            return false;
    }
    return true;
}
