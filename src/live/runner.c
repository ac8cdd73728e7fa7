#include "live/runner.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "live/live.h"
#include "live/process_thread.h"
#include "sim/program/overload.h"
#include "sim/run.h"

enum {
    TURNS_BETWEEN_LOOKS = 1000, /* of a busy loop; a look at its clock is a system call */
    MAX_PIECES = 1024,          /* of one call; each is the same buffer */
};

static void note_move(const Runner *runner)
{
    atomic_fetch_add_explicit(&runner->thread->moves, 1, memory_order_relaxed);
}

const Step *runner_next(Runner *runner)
{
    note_move(runner);
    return walker_next(&runner->walker);
}

int64_t runner_draw(Runner *runner, const Step *step)
{
    return walker_amount(&runner->walker, &step->amount);
}

SimTime runner_now(const Runner *runner)
{
    return real_run_now(runner->thread->run);
}

static bool is_counted(const Runner *runner, SimTime now)
{
    const Scenario *scenario = runner->thread->run->scenario;
    return now >= scenario->warmup && now <= scenario->duration;
}

bool runner_fail(Runner *runner, const char *action)
{
    ProcessThread *thread = runner->thread;
    return !thread->error &&
           live_system_error(&thread->error, "processes.%s: cannot %s", thread->spec->name, action);
}

bool runner_bears(Runner *runner, int64_t count, const char *what)
{
    ProcessThread *thread = runner->thread;
    if (!is_overload(count, thread->run->threads->len))
        return true;
    g_autofree char *message = overload_message(thread->spec->name, runner_now(runner), what);
    if (!thread->error)
        thread->error = g_error_new_literal(RUN_ERROR, RUN_ERROR_OVERLOAD, message);
    return false;
}

static bool is_connection_gone(int cause)
{
    return cause == EPIPE || cause == ECONNRESET || cause == ECONNREFUSED || cause == ENOTCONN ||
           cause == ETIMEDOUT || cause == EBADF;
}

/* Nobody reads the content. */
static int64_t transfer(Runner *runner, const RealSocket *socket, int64_t size, int flags,
                        bool sending)
{
    struct iovec pieces[MAX_PIECES];
    struct msghdr message = {.msg_iov = pieces};
    for (; size > 0 && message.msg_iovlen < MAX_PIECES; size -= THREAD_BUFFER_SIZE)
        pieces[message.msg_iovlen++] =
            (struct iovec){runner->thread->buffer, MIN(size, THREAD_BUFFER_SIZE)};
    int descriptor = real_socket_descriptor(socket);
    int64_t done = TEMP_FAILURE_RETRY(sending ? sendmsg(descriptor, &message, flags)
                                              : recvmsg(descriptor, &message, flags));
    note_move(runner);
    if (done >= 0)
        return done;
    if (errno == EAGAIN)
        return TRANSFER_WOULD_BLOCK;
    if (!is_connection_gone(errno))
        runner_fail(runner, sending ? "write" : "read");
    return TRANSFER_FAILED;
}

int64_t runner_send(Runner *runner, RealSocket *socket, const Step *step, int64_t size, int flags)
{
    flags |= MSG_NOSIGNAL | (step->more ? MSG_MORE : 0);
    int64_t done = transfer(runner, socket, size, flags, true);
    if (done >= 0 && socket->end->spec->transport == TRANSPORT_UDP)
        socket->opened.datagrams_sent++;
    return done;
}

int64_t runner_receive(Runner *runner, RealSocket *socket, const Step *step, int64_t size,
                       int flags)
{
    int64_t done =
        transfer(runner, socket, step->chunk > 0 ? MIN(size, step->chunk) : size, flags, false);
    if (done > 0 && is_counted(runner, runner_now(runner)))
        socket->opened.bytes_read += done;
    return done;
}

/* Ports come free by themselves, so waiting for one is no deadlock. */
Opening runner_open(Runner *runner, RealSocket *socket)
{
    Opening opening = real_socket_open(socket, &runner->thread->error);
    if (opening != OPENING_NO_PORT)
        return opening;
    runner->thread->run->ports_ran_out = true;
    note_move(runner);
    return OPENING_NOT_YET;
}

Drain runner_look_for_acks(const RealSocket *socket)
{
    struct pollfd state = {.fd = real_socket_descriptor(socket)};
    if (!real_socket_is_open(socket))
        return DRAIN_FAILED;
    if (count_unacknowledged(state.fd) == 0)
        return DRAIN_DONE;
    return poll(&state, 1, 0) > 0 && (state.revents & POLLERR) ? DRAIN_FAILED : DRAIN_NOT_YET;
}

static void compute(ProcessThread *thread, SimTime time)
{
    if (time == 0)
        return;
    thread->on_timer = true;
    SimTime until = clock_time(CLOCK_THREAD_CPUTIME_ID) + time;
    while (clock_time(CLOCK_THREAD_CPUTIME_ID) < until)
        for (volatile int turn = 0; turn < TURNS_BETWEEN_LOOKS; turn++)
            continue;
    thread->on_timer = false;
}

static int64_t later_starts(const Runner *runner, int slot)
{
    const Ring *later = runner->stopwatch->clocks[slot].later;
    return later ? later->count : 0;
}

/* The marks of a thread's tasks count as its own. */
static void mark(Runner *runner, const Step *step)
{
    RealRun *run = runner->thread->run;
    SimTime now = runner_now(runner);
    if (later_starts(runner, step->slot) > 0)
        run->open_starts--;
    SimTime latency = stopwatch_mark(runner->stopwatch, step, now);
    MarkClock *clock = &runner->thread->runner.stopwatch->clocks[step->slot];
    SimTime last = clock->last;
    clock->last = now;
    if (!is_counted(runner, now))
        return;
    MarkTally *tally = &run->marks[step->mark];
    g_mutex_lock(&tally->lock);
    tally->count++;
    if (last >= 0)
        histogram_add(&tally->intervals, now - last);
    if (latency != NO_LATENCY)
        histogram_add(&tally->latencies, latency);
    g_mutex_unlock(&tally->lock);
}

bool runner_take_local_step(Runner *runner, const Step *step)
{
    if (step->kind == STEP_COMPUTE)
        compute(runner->thread, runner_draw(runner, step));
    else if (step->kind == STEP_MARK)
        mark(runner, step);
    else if (stopwatch_start(runner->stopwatch, step, runner_now(runner)) > 0)
        return runner_bears(runner, ++runner->thread->run->open_starts, "starts have had no mark");
    return true;
}

SimTime runner_begin_pause(Runner *runner, const Step *step)
{
    if (step->kind == STEP_SLEEP)
        return runner_now(runner) + runner_draw(runner, step);
    if (!step->paced)
        return -1;
    SimTime now = runner_now(runner);
    SimTime due = walker_round_due(&runner->walker, step, now);
    stopwatch_set_due(runner->stopwatch, due);
    return due > now ? due : -1;
}

/* A round is due when it is, however late the sleep for it ends. */
void runner_end_pause(Runner *runner, const Step *step, SimTime began)
{
    SimTime due = runner->stopwatch ? runner->stopwatch->due : -1;
    stopwatch_note_sleep(runner->stopwatch, runner_now(runner) - began);
    if (step->paced)
        stopwatch_set_due(runner->stopwatch, due);
}

void runner_clear(Runner *runner)
{
    const Program *program = runner->walker.program;
    for (int slot = 0; slot < program->mark_slots; slot++)
        runner->thread->run->open_starts -= later_starts(runner, slot);
    stopwatch_free(runner->stopwatch, program);
    walker_clear(&runner->walker);
}
