#include "live/process_thread.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "live/live.h"
#include "live/namespace.h"

enum {
    STACK_SIZE = 256 << 10,
    BUFFER_SIZE = 1 << 20,
    TURNS_BETWEEN_LOOKS = 1000, /* of a busy loop; a look at its clock is a system call */
    MAX_PIECES = 1024,          /* of one call; each is the same buffer */
    OPEN_ENDED_READ = 32 << 20, /* no usual receive buffer holds more */
};

/* Linux has no call that waits for an acknowledgement or for a free port. */
#define DRAIN_PAUSE (50 * TIME_US)
#define PORT_PAUSE TIME_MS

static const ProcessSpec *spec_of(const ProcessThread *thread)
{
    return &thread->run->scenario->processes[thread->process];
}

static RealSocket *socket_at(const ProcessThread *thread, int slot)
{
    EndRef end = spec_of(thread)->ends[slot];
    return real_run_socket(thread->run, end.connection, thread->copy, end.side);
}

static int64_t draw(ProcessThread *thread, const Step *step)
{
    return walker_amount(&thread->walker, &step->amount);
}

static bool is_counted(const ProcessThread *thread, SimTime now)
{
    return now >= thread->run->scenario->warmup && now <= thread->run->scenario->duration;
}

static void note_move(ProcessThread *thread)
{
    atomic_fetch_add_explicit(&thread->moves, 1, memory_order_relaxed);
}

static void note_departure(RealRun *run, bool *flag)
{
    g_mutex_lock(&run->lock);
    *flag = true;
    g_mutex_unlock(&run->lock);
}

static void pause_for(SimTime time)
{
    struct timespec left = {.tv_sec = time / TIME_S, .tv_nsec = time % TIME_S};
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

/* A closed connection only ends the process. Any other cause in errno ends the run. */
static void note_failure(ProcessThread *thread, const char *action)
{
    if (errno != EPIPE && errno != ECONNRESET && errno != ECONNREFUSED && errno != ENOTCONN &&
        errno != ETIMEDOUT && errno != EBADF)
        live_system_error(&thread->error, "processes.%s: cannot %s", spec_of(thread)->name, action);
}

/* One send or receive of up to `size` bytes, of which nobody reads the content. */
static int64_t transfer(ProcessThread *thread, int descriptor, int64_t size, int flags,
                        bool sending)
{
    struct iovec pieces[MAX_PIECES];
    struct msghdr message = {.msg_iov = pieces};
    for (; size > 0 && message.msg_iovlen < MAX_PIECES; size -= BUFFER_SIZE)
        pieces[message.msg_iovlen++] = (struct iovec){thread->buffer, MIN(size, BUFFER_SIZE)};
    int64_t done = TEMP_FAILURE_RETRY(sending ? sendmsg(descriptor, &message, flags)
                                              : recvmsg(descriptor, &message, flags));
    if (done < 0)
        note_failure(thread, sending ? "write" : "read");
    note_move(thread);
    return done;
}

static bool write_bytes(ProcessThread *thread, RealSocket *end, int64_t size, bool more)
{
    int flags = MSG_NOSIGNAL | (more ? MSG_MORE : 0);
    while (size > 0) {
        int64_t done = transfer(thread, end->descriptor, size, flags, true);
        if (done < 0)
            return false;
        size -= done;
    }
    if (end->spec->transport == TRANSPORT_UDP)
        end->datagrams_sent++;
    return true;
}

static bool await_input(ProcessThread *thread, struct pollfd *sources, int count)
{
    return TEMP_FAILURE_RETRY(poll(sources, count, -1)) >= 0 ||
           live_system_error(&thread->error, "processes.%s: cannot poll", spec_of(thread)->name);
}

/* Returns 0 at the end of the stream, and less after a failure. */
static int64_t read_once(ProcessThread *thread, RealSocket *end, const Step *step, int64_t size)
{
    if (end->descriptor == NO_SOCKET)
        return -1;
    if (step->poll && !await_input(thread, &(struct pollfd){end->descriptor, POLLIN, 0}, 1))
        return -1;
    if (step->chunk > 0)
        size = MIN(size, step->chunk);
    int64_t done = transfer(thread, end->descriptor, size, step->waitall ? MSG_WAITALL : 0, false);
    if (done > 0 && is_counted(thread, real_run_now(thread->run)))
        end->bytes_read += done;
    return done;
}

static bool read_exactly(ProcessThread *thread, RealSocket *end, const Step *step, int64_t size)
{
    while (size > 0) {
        int64_t done = read_once(thread, end, step, size);
        if (done <= 0)
            return false;
        size -= done;
    }
    return true;
}

static bool read_to_end(ProcessThread *thread, RealSocket *end, const Step *step)
{
    int64_t done = 1;
    while (done > 0)
        done = read_once(thread, end, step, OPEN_ENDED_READ);
    return done == 0;
}

static bool drain(const RealSocket *end)
{
    int unacknowledged = 0;
    while (ioctl(end->descriptor, SIOCOUTQ, &unacknowledged) == 0) {
        if (unacknowledged == 0)
            return true;
        struct pollfd state = {.fd = end->descriptor};
        if (poll(&state, 1, 0) > 0 && (state.revents & POLLERR))
            return false;
        pause_for(DRAIN_PAUSE);
    }
    return false;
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
static bool relay(ProcessThread *thread, const Step *step)
{
    g_autofree struct pollfd *sources = g_new0(struct pollfd, step->route_count);
    int open = 0;
    for (int i = 0; i < step->route_count; i++) {
        sources[i] =
            (struct pollfd){socket_at(thread, step->routes[i].from)->descriptor, POLLIN, 0};
        open += sources[i].fd != NO_SOCKET;
    }
    while (open > 0 && await_input(thread, sources, step->route_count)) {
        for (int i = 0; i < step->route_count; i++) {
            if (!sources[i].revents)
                continue;
            RealSocket *to = socket_at(thread, step->routes[i].to);
            int64_t done =
                read_once(thread, socket_at(thread, step->routes[i].from), step, OPEN_ENDED_READ);
            if (done < 0 || (done > 0 && !write_bytes(thread, to, done, false)))
                return false;
            if (done == 0) {
                sources[i].fd = NO_SOCKET;
                if (!has_source(step, sources, step->routes[i].to))
                    shutdown(to->descriptor, SHUT_WR);
                open--;
            }
        }
    }
    return open == 0;
}

static Opening begin_opening(ProcessThread *thread, RealSocket *end)
{
    Opening opening = real_socket_open(end, &thread->error);
    while (opening == OPENING_NO_PORT) {
        note_departure(thread->run, &thread->run->ports_ran_out);
        note_move(thread);
        pause_for(PORT_PAUSE);
        opening = real_socket_open(end, &thread->error);
    }
    return opening;
}

/* A handshake ends by itself, if only by timing out. */
static bool await_handshake(ProcessThread *thread, RealSocket *end)
{
    thread->on_timer = true;
    bool ended = await_input(thread, &(struct pollfd){end->descriptor, POLLOUT, 0}, 1);
    thread->on_timer = false;
    return ended && real_socket_finish_connecting(end, &thread->error) == OPENING_DONE;
}

static bool open_socket(ProcessThread *thread, RealSocket *end)
{
    Opening opening = begin_opening(thread, end);
    return opening == OPENING_PENDING ? await_handshake(thread, end) : opening == OPENING_DONE;
}

static bool take_socket_step(ProcessThread *thread, const Step *step)
{
    RealSocket *end = socket_at(thread, step->end);
    switch (step->kind) {
    case STEP_WRITE:
        return write_bytes(thread, end, draw(thread, step), step->more);
    case STEP_READ:
        return read_exactly(thread, end, step, draw(thread, step));
    case STEP_READ_ALL:
        return read_to_end(thread, end, step);
    case STEP_RECV:
        return read_once(thread, end, step, draw(thread, step)) > 0;
    case STEP_SET:
        return real_socket_set(end, &step->options, &thread->error);
    case STEP_DRAIN:
        return drain(end);
    case STEP_CONNECT:
    case STEP_ACCEPT:
        return open_socket(thread, end);
    case STEP_SHUTDOWN:
        shutdown(end->descriptor, SHUT_WR);
        return true;
    case STEP_CLOSE:
        real_socket_close(end);
        return true;
    default:
        g_assert_not_reached();
    }
}

static void compute(SimTime time)
{
    SimTime until = clock_time(CLOCK_THREAD_CPUTIME_ID) + time;
    while (clock_time(CLOCK_THREAD_CPUTIME_ID) < until)
        for (volatile int turn = 0; turn < TURNS_BETWEEN_LOOKS; turn++)
            continue;
}

static void spend(ProcessThread *thread, void (*spender)(SimTime time), SimTime time)
{
    atomic_store_explicit(&thread->on_timer, true, memory_order_relaxed);
    if (time > 0)
        spender(time);
    atomic_store_explicit(&thread->on_timer, false, memory_order_relaxed);
}

static void mark(ProcessThread *thread, int which)
{
    SimTime now = real_run_now(thread->run);
    SimTime last = thread->last_marks[which];
    thread->last_marks[which] = now;
    if (!is_counted(thread, now))
        return;
    MarkTally *tally = &thread->run->marks[which];
    g_mutex_lock(&tally->lock);
    tally->count++;
    if (last > 0)
        histogram_add(&tally->intervals, now - last);
    g_mutex_unlock(&tally->lock);
}

/* False if the process cannot go on. */
static bool take_step(ProcessThread *thread, const Step *step)
{
    note_move(thread);
    switch (step->kind) {
    case STEP_COMPUTE:
        spend(thread, compute, draw(thread, step));
        return true;
    case STEP_SLEEP:
        spend(thread, pause_for, draw(thread, step));
        return true;
    case STEP_MARK:
        mark(thread, step->mark);
        return true;
    case STEP_RELAY:
        return relay(thread, step);
    case STEP_REPEAT:
    case STEP_FOREVER:
    case STEP_EACH:
    case STEP_LOOP_END:
        return true;
    default:
        return take_socket_step(thread, step);
    }
}

static bool needs_opening(const RealSocket *end)
{
    return end->descriptor == NO_SOCKET && !end->spec->ends[end->side].opened_by_program;
}

/* Opens what was not open before time 0 and has no step for it. The handshakes run side by side. */
static bool open_remaining_ends(ProcessThread *thread)
{
    int count = spec_of(thread)->end_count;
    for (int slot = 0; slot < count; slot++) {
        RealSocket *end = socket_at(thread, slot);
        if (end->side == SIDE_CLIENT && needs_opening(end) &&
            begin_opening(thread, end) != OPENING_DONE && !end->connecting)
            return false;
    }
    for (int slot = 0; slot < count; slot++) {
        RealSocket *end = socket_at(thread, slot);
        if (end->connecting ? !await_handshake(thread, end)
                            : needs_opening(end) && !open_socket(thread, end))
            return false;
    }
    return true;
}

static bool run_program(ProcessThread *thread)
{
    if (thread->error || !open_remaining_ends(thread))
        return false;
    for (const Step *step = walker_next(&thread->walker); step;
         step = walker_next(&thread->walker)) {
        if (!take_step(thread, step))
            return false;
    }
    return true;
}

static void await_start(ProcessThread *thread)
{
    RealRun *run = thread->run;
    int nice = spec_of(thread)->nice;
    thread->id = gettid();
    pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
    int host = spec_of(thread)->host;
    sched_setaffinity(0, sizeof(cpu_set_t), &run->cpus[host]);
    if (namespace_enter(run->namespaces[host], &thread->error))
        control_groups_join(run->groups, spec_of(thread), &thread->error);
    if (nice != 0 && setpriority(PRIO_PROCESS, thread->id, nice) != 0)
        note_departure(run, &run->nice_refused);

    g_mutex_lock(&run->lock);
    if (--run->unready == 0)
        g_cond_signal(&run->news);
    while (!run->started)
        g_cond_wait(&run->gate, &run->lock);
    g_mutex_unlock(&run->lock);
}

static void finish(ProcessThread *thread, bool cut_short)
{
    RealRun *run = thread->run;
    for (int slot = 0; slot < spec_of(thread)->end_count; slot++) {
        real_socket_close(socket_at(thread, slot));
        real_socket_stop_listening(socket_at(thread, slot));
    }
    g_mutex_lock(&run->lock);
    thread->finished = real_run_now(run);
    thread->cpu_time = clock_time(thread->cpu_clock);
    thread->cut_short = cut_short;
    if (!run->error)
        run->error = thread->error;
    run->foreground -= !spec_of(thread)->background;
    if (run->error || run->foreground == 0)
        g_cond_signal(&run->news);
    g_mutex_unlock(&run->lock);
}

static void *thread_main(void *thread)
{
    await_start(thread);
    finish(thread, !run_program(thread));
    return NULL;
}

ProcessThread *process_thread_start(RealRun *run, int process, int copy, GError **error)
{
    ProcessThread *thread = g_new(ProcessThread, 1);
    *thread = (ProcessThread){.run = run,
                              .process = process,
                              .copy = copy,
                              .buffer = g_malloc0(BUFFER_SIZE),
                              .last_marks = g_new0(SimTime, run->scenario->mark_count),
                              .finished = TIME_NEVER};
    walker_init(&thread->walker, run->scenario, spec_of(thread), copy, run->sequences);
    /* GLib's threads cannot be given a small stack. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t handle;
    errno = pthread_create(&handle, &attributes, thread_main, thread);
    if (errno != 0) {
        live_system_error(error, "processes.%s: cannot start a thread", spec_of(thread)->name);
        thread = NULL;
    }
    pthread_attr_destroy(&attributes);
    return thread;
}
