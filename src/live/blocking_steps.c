#include "live/blocking_steps.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "live/process_thread.h"
#include "live/real_loop.h"

static RealSocket *socket_at(const Runner *runner, int slot)
{
    return &runner->thread->sockets[slot];
}

static void pause_for(SimTime time)
{
    struct timespec left = {.tv_sec = time / TIME_S, .tv_nsec = time % TIME_S};
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

static bool await_any(Runner *runner, struct pollfd *sources, int count)
{
    return TEMP_FAILURE_RETRY(poll(sources, count, -1)) >= 0 || runner_fail(runner, "poll");
}

static bool await_one(Runner *runner, int descriptor, short events)
{
    return descriptor != NO_SOCKET && await_any(runner, &(struct pollfd){descriptor, events, 0}, 1);
}

static bool write_bytes(Runner *runner, RealSocket *socket, const Step *step, int64_t size)
{
    int flags = step->poll || step->nonblocking ? MSG_DONTWAIT : 0;
    while (size > 0) {
        int64_t done = runner_send(runner, socket, step, size, flags);
        if (done == TRANSFER_FAILED || step->nonblocking)
            return done != TRANSFER_FAILED;
        size -= MAX(done, 0);
        if (size > 0 && step->poll && !await_one(runner, real_socket_descriptor(socket), POLLOUT))
            return false;
    }
    return true;
}

static int64_t read_once(Runner *runner, RealSocket *socket, const Step *step, int64_t size)
{
    if (step->poll && !await_one(runner, real_socket_descriptor(socket), POLLIN))
        return TRANSFER_FAILED;
    int flags = (step->waitall ? MSG_WAITALL : 0) | (step->nonblocking ? MSG_DONTWAIT : 0);
    return runner_receive(runner, socket, step, size, flags);
}

static bool read_exactly(Runner *runner, RealSocket *socket, const Step *step, int64_t size)
{
    while (size > 0) {
        int64_t done = read_once(runner, socket, step, size);
        if (done <= 0)
            return false;
        size -= done;
    }
    return true;
}

static bool read_to_end(Runner *runner, RealSocket *socket, const Step *step)
{
    int64_t done = 1;
    while (done > 0)
        done = read_once(runner, socket, step, OPEN_ENDED_READ);
    return done == 0;
}

static bool receive(Runner *runner, RealSocket *socket, const Step *step)
{
    int64_t done = read_once(runner, socket, step, runner_draw(runner, step));
    return done > 0 || done == TRANSFER_WOULD_BLOCK;
}

static bool drain(const RealSocket *socket)
{
    Drain state;
    while ((state = runner_look_for_acks(socket)) == DRAIN_NOT_YET)
        pause_for(DRAIN_PAUSE);
    return state == DRAIN_DONE;
}

static bool has_source(const Step *step, const struct pollfd *sources, int to)
{
    for (int i = 0; i < step->route_count; i++) {
        if (step->routes[i].to == to && sources[i].fd != NO_SOCKET)
            return true;
    }
    return false;
}

/* When a destination's last source ends, the end of the stream is sent on to it. */
static bool relay(Runner *runner, const Step *step)
{
    g_autofree struct pollfd *sources = g_new0(struct pollfd, step->route_count);
    int open = 0;
    for (int i = 0; i < step->route_count; i++) {
        const RealSocket *from = socket_at(runner, step->routes[i].from);
        sources[i] = (struct pollfd){real_socket_descriptor(from), POLLIN, 0};
        open += real_socket_is_open(from);
    }
    while (open > 0 && await_any(runner, sources, step->route_count)) {
        for (int i = 0; i < step->route_count; i++) {
            if (!sources[i].revents)
                continue;
            RealSocket *to = socket_at(runner, step->routes[i].to);
            int64_t done =
                read_once(runner, socket_at(runner, step->routes[i].from), step, OPEN_ENDED_READ);
            if (done < 0 || (done > 0 && !write_bytes(runner, to, step, done)))
                return false;
            if (done == 0) {
                sources[i].fd = NO_SOCKET;
                if (!has_source(step, sources, step->routes[i].to))
                    real_socket_shut(to);
                open--;
            }
        }
    }
    return open == 0;
}

/* A listener does not block once a loop has served it. */
static Opening begin_opening(Runner *runner, RealSocket *socket)
{
    Opening opening;
    while ((opening = runner_open(runner, socket)) == OPENING_NOT_YET) {
        if (socket->end->side == SIDE_CLIENT)
            pause_for(OPENING_PAUSE);
        else if (!await_one(runner, socket->listener->descriptor, POLLIN))
            return OPENING_FAILED;
    }
    return opening;
}

/* A handshake ends by itself, if only by timing out. */
static bool await_handshake(Runner *runner, RealSocket *socket)
{
    ProcessThread *thread = runner->thread;
    thread->on_timer = true;
    bool ended = await_one(runner, real_socket_descriptor(socket), POLLOUT);
    thread->on_timer = false;
    return ended && real_socket_finish_connecting(socket, &thread->error) == OPENING_DONE;
}

static bool open_socket(Runner *runner, RealSocket *socket)
{
    Opening opening = begin_opening(runner, socket);
    return opening == OPENING_PENDING ? await_handshake(runner, socket) : opening == OPENING_DONE;
}

static bool take_socket_step(Runner *runner, const Step *step)
{
    RealSocket *socket = socket_at(runner, step->end);
    switch (step->kind) {
    case STEP_WRITE:
        return write_bytes(runner, socket, step, runner_draw(runner, step));
    case STEP_READ:
        return read_exactly(runner, socket, step, runner_draw(runner, step));
    case STEP_READ_ALL:
        return read_to_end(runner, socket, step);
    case STEP_RECV:
        return receive(runner, socket, step);
    case STEP_SET:
        return real_socket_set(socket, &step->options, &runner->thread->error);
    case STEP_DRAIN:
        return drain(socket);
    case STEP_CONNECT:
    case STEP_ACCEPT:
        return open_socket(runner, socket);
    case STEP_SHUTDOWN:
        real_socket_shut(socket);
        return true;
    case STEP_CLOSE:
        real_socket_close(socket);
        return true;
    default:
        g_assert_not_reached();
    }
}

static void pause_if_due(Runner *runner, const Step *step)
{
    SimTime until = runner_begin_pause(runner, step);
    if (until < 0)
        return;
    SimTime began = runner_now(runner);
    runner->thread->on_timer = true;
    if (until > began)
        pause_for(until - began);
    runner->thread->on_timer = false;
    runner_end_pause(runner, step, began);
}

static bool take_step(Runner *runner, const Step *step)
{
    if (step->kind == STEP_SLEEP || step_is_loop(step)) {
        pause_if_due(runner, step);
        return true;
    }
    switch (step->kind) {
    case STEP_COMPUTE:
    case STEP_START:
    case STEP_MARK:
        return runner_take_local_step(runner, step);
    case STEP_RELAY:
        return relay(runner, step);
    case STEP_SERVE:
    case STEP_SPAWN:
        return real_loop_run(runner->thread, step);
    default:
        return take_socket_step(runner, step);
    }
}

static bool needs_opening(const RealSocket *socket)
{
    const RealEnd *end = socket->end;
    return !real_socket_is_open(socket) && !end->spec->ends[end->side].opened_by_program;
}

/* Opens what was not open before time 0 and has no step for it. The handshakes run side by side. */
static bool open_remaining_ends(Runner *runner)
{
    int count = runner->thread->spec->end_count;
    for (int slot = 0; slot < count; slot++) {
        RealSocket *socket = socket_at(runner, slot);
        if (socket->end->side == SIDE_CLIENT && needs_opening(socket) &&
            begin_opening(runner, socket) != OPENING_DONE && !socket->connecting)
            return false;
    }
    for (int slot = 0; slot < count; slot++) {
        RealSocket *socket = socket_at(runner, slot);
        if (socket->connecting ? !await_handshake(runner, socket)
                               : needs_opening(socket) && !open_socket(runner, socket))
            return false;
    }
    return true;
}

bool blocking_steps_run(Runner *runner)
{
    if (!open_remaining_ends(runner))
        return false;
    for (const Step *step = runner_next(runner); step; step = runner_next(runner)) {
        if (!take_step(runner, step))
            return false;
    }
    return true;
}
