/* The steps of a task. None of their calls blocks. */
#include <poll.h>

#include "live/real_loop.h"

enum {
    NOT_PAUSED = -1
};

void real_task_queue(RealTask *task)
{
    g_queue_push_tail_link(&task->loop->to_run, &task->link);
}

static void ring_alarm(Event *alarm)
{
    real_task_queue(OWNER_OF(alarm, RealTask, alarm));
}

RealTask *real_task_new(RealLoop *loop, const Step *head)
{
    ProcessThread *thread = loop->thread;
    RealTask *task = g_malloc0(sizeof(RealTask) + thread->spec->end_count * sizeof(LoopSocket *));
    task->runner = (Runner){thread, .stopwatch = stopwatch_new(&thread->spec->program)};
    walker_init_task(&task->runner.walker, &thread->runner.walker, head, thread->tasks_made++);
    task->loop = loop;
    task->head = head;
    task->paused_at = NOT_PAUSED;
    task->link.data = task;
    task->alarm.fire = ring_alarm;
    loop->task_count++;
    return task;
}

/* A failure is how the work for a client usually ends. */
static void end_task(RealTask *task, bool has_failed)
{
    ProcessThread *thread = task->loop->thread;
    if (task->head->kind == STEP_SPAWN) {
        thread->run->spawned_tasks--;
        if (has_failed)
            thread->cut_short = true;
    }
    real_task_give_up_turn(task);
    real_task_release_sockets(task, has_failed);
    task->loop->task_count--;
    runner_clear(&task->runner);
    g_free(task);
}

static TaskProgress wait_until(RealTask *task, SimTime time)
{
    event_schedule(&task->loop->alarms, &task->alarm, time);
    return TASK_WAITS;
}

static TaskProgress pause_if_due(RealTask *task)
{
    if (task->paused_at != NOT_PAUSED) {
        runner_end_pause(&task->runner, task->step, task->paused_at);
        task->paused_at = NOT_PAUSED;
        task->loop->sure_to_wake--;
        return TASK_GOES_ON;
    }
    SimTime until = runner_begin_pause(&task->runner, task->step);
    if (until < 0)
        return TASK_GOES_ON;
    real_task_give_up_turn(task);
    task->paused_at = runner_now(&task->runner);
    task->loop->sure_to_wake++;
    return wait_until(task, until);
}

static TaskProgress write_rest(RealTask *task, LoopSocket *socket)
{
    if (!real_task_take_turn(task, socket, WAY_OUT))
        return TASK_WAITS;
    int64_t done = runner_send(&task->runner, socket->real, task->step, task->left, MSG_DONTWAIT);
    if (done == TRANSFER_FAILED)
        return TASK_FAILS;
    task->left -= MAX(done, 0);
    return task->left == 0 || task->step->nonblocking ? TASK_GOES_ON
                                                      : real_task_await(task, socket, WAY_OUT);
}

/* It reads only what had come when epoll reported it, so a quick client cannot keep the loop. */
static int64_t read_what_came(RealTask *task, LoopSocket *socket, int64_t size)
{
    bool is_first = socket->was_reported || task->step->nonblocking;
    if (!is_first && socket->arrived <= 0)
        return TRANSFER_WOULD_BLOCK;
    if (is_first && task->step->kind != STEP_RELAY)
        socket->arrived = count_unread(real_socket_descriptor(socket->real));
    socket->was_reported = false;
    int64_t done = runner_receive(&task->runner, socket->real, task->step, size, MSG_DONTWAIT);
    socket->arrived = done > 0 ? socket->arrived - done : 0;
    return done;
}

static TaskProgress read_rest(RealTask *task, LoopSocket *socket)
{
    const Step *step = task->step;
    if (!real_task_take_turn(task, socket, WAY_IN))
        return TASK_WAITS;
    while (task->left > 0) {
        int64_t done = read_what_came(task, socket, task->left);
        if (done == TRANSFER_WOULD_BLOCK)
            return step->nonblocking ? TASK_GOES_ON : real_task_await(task, socket, WAY_IN);
        if (done <= 0)
            return done == 0 && step->kind == STEP_READ_ALL ? TASK_GOES_ON : TASK_FAILS;
        if (step->kind == STEP_RECV)
            break;
        if (step->kind == STEP_READ)
            task->left -= done;
    }
    return TASK_GOES_ON;
}

static LoopSocket *source_of(RealTask *task, int route)
{
    return real_task_socket(task, task->step->routes[route].from);
}

static bool has_source(RealTask *task, int to)
{
    for (int i = 0; i < task->step->route_count; i++) {
        if (task->step->routes[i].to == to && !source_of(task, i)->has_ended)
            return true;
    }
    return false;
}

/* Reads from the source that epoll reported, if there is one. */
static TaskProgress take_from_source(RealTask *task)
{
    for (int route = 0; route < task->step->route_count; route++) {
        LoopSocket *source = source_of(task, route);
        if (!source->was_reported)
            continue;
        int64_t done = read_what_came(task, source, OPEN_ENDED_READ);
        if (done == TRANSFER_FAILED)
            return TASK_FAILS;
        int to = task->step->routes[route].to;
        source->has_ended = done == 0;
        if (source->has_ended && !has_source(task, to))
            real_socket_shut(real_task_socket(task, to)->real);
        task->route = route;
        task->left = MAX(done, 0);
        break;
    }
    return TASK_GOES_ON;
}

/* The source that was served last is watched last, so that it starves no other. */
static TaskProgress await_sources(RealTask *task)
{
    int count = task->step->route_count;
    TaskProgress progress = TASK_GOES_ON;
    real_task_give_up_turn(task);
    for (int i = 1; i <= count && progress != TASK_FAILS; i++) {
        LoopSocket *source = source_of(task, (task->route + i) % count);
        if (!source->has_ended)
            progress = real_task_await(task, source, WAY_IN);
    }
    return progress;
}

static TaskProgress relay(RealTask *task)
{
    TaskProgress progress = task->left > 0 ? TASK_GOES_ON : take_from_source(task);
    if (task->left > 0)
        progress = write_rest(task, real_task_socket(task, task->step->routes[task->route].to));
    return progress == TASK_GOES_ON ? await_sources(task) : progress;
}

static TaskProgress drain(RealTask *task, LoopSocket *socket)
{
    if (!real_task_take_turn(task, socket, WAY_OUT))
        return TASK_WAITS;
    Drain state = runner_look_for_acks(socket->real);
    if (state == DRAIN_NOT_YET)
        return wait_until(task, runner_now(&task->runner) + DRAIN_PAUSE);
    return state == DRAIN_DONE ? TASK_GOES_ON : TASK_FAILS;
}

static bool is_fit_for_reuse(const RealSocket *socket)
{
    struct pollfd closing = {real_socket_descriptor(socket), POLLRDHUP, 0};
    return real_socket_is_open(socket) && !socket->is_shut && poll(&closing, 1, 0) == 0;
}

static TaskProgress connect_socket(RealTask *task, int slot)
{
    real_task_give_up_turn(task);
    if (!real_task_borrow(task, slot))
        return TASK_WAITS;
    LoopSocket *socket = task->sockets[slot];
    if (socket->real->connecting) {
        task->loop->sure_to_wake--;
        Opening opening = real_socket_finish_connecting(socket->real, &task->loop->thread->error);
        return opening == OPENING_DONE ? TASK_GOES_ON : TASK_FAILS;
    }
    if (socket->pool && is_fit_for_reuse(socket->real))
        return TASK_GOES_ON;
    loop_socket_close(socket);
    switch (runner_open(&task->runner, socket->real)) {
    case OPENING_DONE:
        return TASK_GOES_ON;
    case OPENING_PENDING:
        task->loop->sure_to_wake++;
        return real_task_await(task, socket, WAY_OUT);
    case OPENING_NOT_YET:
        return wait_until(task, runner_now(&task->runner) + OPENING_PAUSE);
    default:
        return TASK_FAILS;
    }
}

static TaskProgress go_on_with_socket(RealTask *task, int slot)
{
    LoopSocket *socket = real_task_socket(task, slot);
    switch (task->step->kind) {
    case STEP_WRITE:
        return write_rest(task, socket);
    case STEP_READ:
    case STEP_READ_ALL:
    case STEP_RECV:
        return read_rest(task, socket);
    case STEP_SET:
        return real_socket_set(socket->real, &task->step->options, &task->loop->thread->error)
                   ? TASK_GOES_ON
                   : TASK_FAILS;
    case STEP_DRAIN:
        return drain(task, socket);
    case STEP_CONNECT:
        return connect_socket(task, slot);
    case STEP_SHUTDOWN:
        if (!real_task_take_turn(task, socket, WAY_OUT))
            return TASK_WAITS;
        real_socket_shut(socket->real);
        return TASK_GOES_ON;
    case STEP_CLOSE:
        real_task_give_up_turn(task);
        real_task_close(task, slot);
        return TASK_GOES_ON;
    default:
        g_assert_not_reached();
    }
}

static TaskProgress go_on(RealTask *task)
{
    const Step *step = task->step;
    if (step->kind == STEP_SLEEP || step_is_loop(step))
        return pause_if_due(task);
    if (step->kind == STEP_MARK)
        real_task_give_up_turn(task);
    if (step->kind == STEP_COMPUTE || step->kind == STEP_START || step->kind == STEP_MARK)
        return runner_take_local_step(&task->runner, step) ? TASK_GOES_ON : TASK_FAILS;
    return step->kind == STEP_RELAY ? relay(task) : go_on_with_socket(task, step->end);
}

static void begin_next_step(RealTask *task)
{
    const Step *step = task->step = runner_next(&task->runner);
    if (step->kind == STEP_WRITE || step->kind == STEP_READ || step->kind == STEP_RECV)
        task->left = runner_draw(&task->runner, step);
    else
        task->left = step->kind == STEP_READ_ALL ? OPEN_ENDED_READ : 0;
    task->route = step->route_count - 1;
    for (int route = 0; route < step->route_count; route++)
        source_of(task, route)->has_ended = false;
}

void real_task_run(RealTask *task)
{
    TaskProgress progress = task->step ? go_on(task) : TASK_GOES_ON;
    while (progress == TASK_GOES_ON) {
        begin_next_step(task);
        if (task->step->kind == STEP_TASK_END)
            break;
        progress = go_on(task);
    }
    if (progress != TASK_WAITS)
        end_task(task, progress == TASK_FAILS);
}
