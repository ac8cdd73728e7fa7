#include "sim/program/relay.h"

#include "sim/program/loop.h"

static Socket *source_of(Process *process, int route)
{
    return process_descriptor(process, process->at.step->routes[route].from)->socket;
}

void relay_begin(Process *process)
{
    const Step *step = process->at.step;
    if (!process->at.relay) {
        process->at.relay = g_new0(Relay, 1);
        process->at.relay->sources_left = g_new0(int, process->spec->end_count);
    }
    Relay *relay = process->at.relay;
    poll_set_reset(&relay->sources, step->route_count);
    for (int route = 0; route < step->route_count; route++) {
        relay->sources_left[step->routes[route].to]++;
        if (source_of(process, route))
            socket_join_poll_set(source_of(process, route), &relay->sources, route);
        else
            relay->lacks_a_socket = true;
    }
    relay->route = step->route_count - 1;
    relay->routes_left = step->route_count;
    process->at.left_to_move = INT64_MAX;
    process_plan_call(process, CALL_POLL, NOWHERE, 0);
}

/* The first route from `first` to before `end` whose source is readable, or NOWHERE. */
static int find_readable(Process *process, int first, int end)
{
    PollSet *sources = &process->at.relay->sources;
    for (int route = first; (route = poll_set_next(sources, route, end)) < end; route++) {
        const Socket *socket = source_of(process, route);
        if (socket_is_readable(socket))
            return route;
        if (socket_unread(socket) == 0)
            poll_set_unmark(sources, route);
    }
    return NOWHERE;
}

/* It starts after the route that was served last, so that no source starves another. */
bool relay_choose_route(Process *process)
{
    Relay *relay = process->at.relay;
    int ready = find_readable(process, relay->route + 1, process->at.step->route_count);
    if (ready == NOWHERE)
        ready = find_readable(process, 0, relay->route + 1);
    if (ready != NOWHERE)
        relay->route = ready;
    return ready != NOWHERE;
}

Progress relay_poll(Process *process)
{
    Relay *relay = process->at.relay;
    if (relay->lacks_a_socket)
        return CALL_FAILS;
    relay->sources.awaited = !relay_choose_route(process);
    if (!relay->sources.awaited)
        return CALL_RETURNS;
    task_block(&process->task, REASON_WAIT_POLL);
    return CALL_GOES_ON;
}

/* The end of a stream is passed on once every source for the same destination has ended. */
static void end_route(Process *process, const RelayRoute *route)
{
    Relay *relay = process->at.relay;
    socket_leave_poll_set(source_of(process, relay->route));
    relay->routes_left--;
    if (--relay->sources_left[route->to] == 0)
        process_plan_call(process, CALL_SHUTDOWN, route->to, 0);
    else
        process_plan_call(process, CALL_POLL, NOWHERE, 0);
}

void relay_continue(Process *process)
{
    const RelayRoute *route = &process->at.step->routes[process->at.relay->route];
    if (process->at.call == CALL_POLL)
        process_plan_read(process, route->from);
    else if (process->at.call == CALL_READ && process->at.transfer.done > 0)
        process_plan_call(process, CALL_WRITE, route->to, process->at.transfer.done);
    else if (process->at.call == CALL_READ)
        end_route(process, route);
    else if (process->at.relay->routes_left > 0)
        process_plan_call(process, CALL_POLL, NOWHERE, 0);
}

void relay_free(Relay *relay)
{
    if (!relay)
        return;
    poll_set_clear(&relay->sources);
    g_free(relay->sources_left);
    g_free(relay);
}
