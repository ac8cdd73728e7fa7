#include "sim/program/relay.h"

static Socket *source_of(const Process *process, int route)
{
    return process->descriptors[process->step->routes[route].from].socket;
}

void relay_begin(Process *process)
{
    const Step *step = process->step;
    if (!process->relay) {
        process->relay = g_new0(Relay, 1);
        process->relay->sources_left = g_new0(int, process->spec->end_count);
    }
    Relay *relay = process->relay;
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
    process->left_to_read = INT64_MAX;
    process_plan_call(process, CALL_POLL, NOWHERE, 0);
}

/* The first route from `first` to before `end` whose source is readable, or NOWHERE. */
static int find_readable(const Process *process, int first, int end)
{
    PollSet *sources = &process->relay->sources;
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
Progress relay_poll(Process *process)
{
    Relay *relay = process->relay;
    if (relay->lacks_a_socket)
        return CALL_FAILS;
    int ready = find_readable(process, relay->route + 1, process->step->route_count);
    if (ready == NOWHERE)
        ready = find_readable(process, 0, relay->route + 1);
    relay->sources.awaited = ready == NOWHERE;
    if (ready == NOWHERE) {
        task_block(&process->task, REASON_WAIT_POLL);
        return CALL_GOES_ON;
    }
    relay->route = ready;
    return CALL_RETURNS;
}

/* The end of a stream is passed on once every source for the same destination has ended. */
static void end_route(Process *process, const RelayRoute *route)
{
    Relay *relay = process->relay;
    socket_leave_poll_set(source_of(process, relay->route));
    relay->routes_left--;
    if (--relay->sources_left[route->to] == 0)
        process_plan_call(process, CALL_SHUTDOWN, route->to, 0);
    else
        process_plan_call(process, CALL_POLL, NOWHERE, 0);
}

void relay_continue(Process *process)
{
    const RelayRoute *route = &process->step->routes[process->relay->route];
    if (process->call == CALL_POLL)
        process_plan_read(process, route->from);
    else if (process->call == CALL_READ && process->transfer.done > 0)
        process_plan_call(process, CALL_WRITE, route->to, process->transfer.done);
    else if (process->call == CALL_READ)
        end_route(process, route);
    else if (process->relay->routes_left > 0)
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
