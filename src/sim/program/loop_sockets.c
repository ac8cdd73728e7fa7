/* How an event loop's tasks wait for sockets, share them, and take them from pools. */
#include "sim/program/loop.h"
#include "sim/program/relay.h"

enum {
    AWAIT_READABLE = AWAIT_DATA | AWAIT_POLL
};

static const EndSpec *spec_of(const Descriptor *descriptor)
{
    return &descriptor->spec->ends[descriptor->side];
}

static void stop_waiting(LoopEnd *end, Use use)
{
    end->waiting[use] = NULL;
    end->waiter.wanted &= use == USE_READ ? ~(unsigned)AWAIT_READABLE : AWAIT_READABLE;
}

static void report(LoopEnd *end, Use use, Cpu *cpu)
{
    LoopTask *task = end->waiting[use];
    const Step *step = task->saved.step;
    stop_waiting(end, use);
    for (int i = 0; use == USE_READ && i < step->route_count; i++)
        stop_waiting(task->ends[step->routes[i].from], USE_READ);
    if (end->descriptor->socket)
        task->place = end->descriptor->socket->endpoint.place;
    task->was_reported = use == USE_READ;
    loop_wake_task(task, cpu);
}

/* Readiness is level-triggered. Only the wait for ACKs, which epoll lacks, goes by the event. */
static void look_at_socket(Waiter *waiter, unsigned what, Cpu *cpu)
{
    LoopEnd *end = OWNER_OF(waiter, LoopEnd, waiter);
    Socket *socket = end->descriptor->socket;
    what &= waiter->wanted;
    if ((what & AWAIT_READABLE) && socket_is_readable(socket))
        report(end, USE_READ, cpu);
    if (((what & AWAIT_ROOM) && socket_poll_for_room(socket)) || (what & AWAIT_ACKS) ||
        ((what & AWAIT_CONNECTION) && (socket->connected || socket->broken)))
        report(end, USE_WRITE, cpu);
}

void loop_watch_socket(LoopEnd *end)
{
    Socket *socket = end->descriptor->socket;
    if (!socket || socket->waiter)
        return;
    socket->waiter = &end->waiter;
    end->reported_to = 0;
}

static void init_own_end(OwnEnd *own, const Descriptor *model)
{
    own->descriptor = (Descriptor){.spec = model->spec,
                                   .connection = model->connection,
                                   .side = model->side,
                                   .flow = model->flow,
                                   .listener = model->listener};
    own->end = (LoopEnd){.waiter.wake = look_at_socket, .descriptor = &own->descriptor};
}

static int pool_size(const Descriptor *descriptor)
{
    return descriptor->side == SIDE_CLIENT ? descriptor->spec->pool : 0;
}

void loop_init_slot(EventLoop *loop, int index)
{
    LoopSlot *slot = &loop->slots[index];
    Descriptor *descriptor = &loop->process->descriptors[index];
    slot->shared =
        (LoopEnd){.waiter.wake = look_at_socket, .descriptor = descriptor, .turns = slot->turns};
    loop_watch_socket(&slot->shared);
    if (pool_size(descriptor) == 0)
        return;
    slot->pool.all = g_new(OwnEnd, pool_size(descriptor));
    slot->pool.idle = g_ptr_array_new();
    for (int i = pool_size(descriptor) - 1; i >= 0; i--) {
        OwnEnd *own = &slot->pool.all[i];
        init_own_end(own, descriptor);
        own->descriptor.flow += i;
        own->end.pool = &slot->pool;
        g_ptr_array_add(slot->pool.idle, &own->end);
    }
}

void loop_close_pool(EventLoop *loop, int index, Cpu *cpu)
{
    for (int i = 0; i < pool_size(&loop->process->descriptors[index]); i++)
        descriptor_close(&loop->slots[index].pool.all[i].descriptor, cpu);
}

void loop_clear_slot(EventLoop *loop, int index)
{
    LoopSlot *slot = &loop->slots[index];
    if (slot->shared.descriptor->socket)
        slot->shared.descriptor->socket->waiter = NULL;
    for (int i = 0; i < pool_size(slot->shared.descriptor); i++)
        descriptor_clear(&slot->pool.all[i].descriptor);
    g_free(slot->pool.all);
    g_clear_pointer(&slot->pool.idle, g_ptr_array_unref);
}

LoopEnd *loop_end_for(LoopTask *task, int index)
{
    if (task->ends[index])
        return task->ends[index];
    LoopEnd *shared = &task->loop->slots[index].shared;
    if (!spec_of(shared->descriptor)->opened_by_tasks)
        return task->ends[index] = shared;
    OwnEnd *own = g_new(OwnEnd, 1);
    init_own_end(own, shared->descriptor);
    return task->ends[index] = &own->end;
}

static void free_end(LoopTask *task, int index)
{
    LoopEnd *end = g_steal_pointer(&task->ends[index]);
    if (!end || end->turns || end->pool)
        return;
    descriptor_clear(end->descriptor);
    g_free(OWNER_OF(end, OwnEnd, end));
}

void loop_free_ends(LoopTask *task)
{
    for (int i = 0; i < task->loop->process->spec->end_count; i++)
        free_end(task, i);
}

/* Options that the task has set with no socket are for the next that is opened. */
static void lend(LoopEnd *pooled, LoopTask *task, int index)
{
    const SocketOptions *early = task->ends[index]->descriptor->early;
    if (early)
        descriptor_set_early(pooled->descriptor, early);
    free_end(task, index);
    task->ends[index] = pooled;
}

static void give_back(LoopTask *task, int index, const Cpu *cpu)
{
    LoopEnd *end = g_steal_pointer(&task->ends[index]);
    GList *next = g_queue_pop_head_link(&end->pool->waiting);
    if (!next) {
        g_ptr_array_add(end->pool->idle, end);
        return;
    }
    lend(end, next->data, index);
    loop_queue_task(next->data, cpu);
}

void loop_release_ends(EventLoop *loop, Cpu *cpu)
{
    LoopTask *task = loop->running;
    for (int i = 0; i < loop->process->spec->end_count; i++) {
        LoopEnd *end = task->ends[i];
        if (!end || end->turns)
            continue;
        /* What a failed task leaves in a pool's connection would confuse the next. */
        if (end->descriptor->socket && (!end->pool || task->has_failed)) {
            cpu_spend(cpu, cpu->host->machine.costs.system_call);
            descriptor_close(end->descriptor, cpu);
        }
        if (end->pool)
            give_back(task, i, cpu);
    }
}

void loop_give_up_turn(EventLoop *loop, const Cpu *cpu)
{
    Turn *turn = g_steal_pointer(&loop->running->turn);
    if (!turn)
        return;
    GList *next = g_queue_pop_head_link(&turn->waiting);
    turn->holder = next ? next->data : NULL;
    if (next)
        loop_queue_task(next->data, cpu);
}

/* A task keeps its turn over a run of reads or of writes, so that its message stays whole. */
static bool take_turn(EventLoop *loop, const LoopEnd *end, Use use, const Cpu *cpu)
{
    LoopTask *task = loop->running;
    Turn *turn = end->turns ? &end->turns[use] : NULL;
    if (task->turn == turn)
        return true;
    loop_give_up_turn(loop, cpu);
    task->turn = turn;
    if (turn && !turn->holder)
        turn->holder = task;
    if (!turn || turn->holder == task)
        return true;
    g_queue_push_tail_link(&turn->waiting, &task->link);
    loop_suspend_task(loop, REASON_WAIT_TURN, end->descriptor->socket, cpu);
    return false;
}

static void enlist(LoopTask *task, LoopEnd *end, unsigned what)
{
    loop_watch_socket(end);
    end->waiting[what == AWAIT_READABLE ? USE_READ : USE_WRITE] = task;
    end->waiter.wanted |= what;
}

static void wait_for(EventLoop *loop, LoopEnd *end, unsigned what, Reason reason, Cpu *cpu)
{
    enlist(loop->running, end, what);
    loop_suspend_task(loop, reason, end->descriptor->socket, cpu);
    look_at_socket(&end->waiter, what & ~(unsigned)AWAIT_ACKS, cpu);
}

/* A real loop reads all that has come into a buffer of its own, and then polls again. So a task
 * gets only what was there when poll reported it, and a quick client cannot keep the loop. */
static bool admit_read(EventLoop *loop, LoopEnd *end, Cpu *cpu)
{
    const Socket *socket = end->descriptor->socket;
    if (!socket)
        return true;
    loop_watch_socket(end);
    if (loop->running->was_reported || loop->process->at.step->nonblocking)
        end->reported_to = socket->received;
    else if (socket->read_to >= end->reported_to) {
        wait_for(loop, end, AWAIT_READABLE, REASON_WAIT_DATA, cpu);
        return false;
    }
    loop->running->was_reported = false;
    return true;
}

/* The loop's poll stands in for the relay's own. */
static void poll_for_relay(EventLoop *loop, Cpu *cpu)
{
    Process *process = loop->process;
    LoopTask *task = loop->running;
    const Step *step = process->at.step;
    loop_give_up_turn(loop, cpu);
    if (process->at.relay->lacks_a_socket) {
        task->has_failed = true;
        process->at.stage = STAGE_EXITING;
        return;
    }
    if (task->was_reported && relay_choose_route(process)) {
        relay_continue(process);
        return;
    }
    const Socket *first = NULL;
    for (int i = step->route_count - 1; i >= 0; i--) {
        LoopEnd *end = task->ends[step->routes[i].from];
        if (!end->descriptor->socket->poll_set)
            continue;
        enlist(task, end, AWAIT_READABLE);
        first = end->descriptor->socket;
    }
    loop_suspend_task(loop, REASON_WAIT_DATA, first, cpu);
    for (int i = 0; i < step->route_count; i++)
        look_at_socket(&task->ends[step->routes[i].from]->waiter, AWAIT_READABLE, cpu);
}

/* With a pool, connecting takes a connection, and needs a call only if that is not open. */
static bool admit_connect(EventLoop *loop, int index, const Cpu *cpu)
{
    Context *at = &loop->process->at;
    LoopTask *task = loop->running;
    Pool *pool = &loop->slots[index].pool;
    if (!pool->all || at->call_has_begun)
        return true;
    if (!task->ends[index]->pool && pool->idle->len == 0) {
        at->descriptor = NULL;
        g_queue_push_tail_link(&pool->waiting, &task->link);
        loop_suspend_task(loop, REASON_WAIT_POOL, NULL, cpu);
        return false;
    }
    if (!task->ends[index]->pool)
        lend(g_ptr_array_steal_index(pool->idle, pool->idle->len - 1), task, index);
    at->descriptor = task->ends[index]->descriptor;
    if (!at->descriptor->socket || at->descriptor->socket->at_end ||
        at->descriptor->socket->write_shut)
        return true;
    at->stage = STAGE_BETWEEN_STEPS;
    return false;
}

static bool admit_close(EventLoop *loop, int index, Cpu *cpu)
{
    LoopEnd *end = loop->running->ends[index];
    if (!end->pool)
        return true;
    give_back(loop->running, index, cpu);
    loop->process->at.descriptor = NULL;
    loop->process->at.stage = STAGE_BETWEEN_STEPS;
    return false;
}

/* Those that wait on a shared socket run again, and find it gone. */
void loop_note_close(EventLoop *loop, Cpu *cpu)
{
    LoopEnd *end = loop->running->ends[loop->process->at.step->end];
    for (Use use = USE_READ; use <= USE_WRITE; use++) {
        if (end->waiting[use])
            report(end, use, cpu);
    }
}

static LoopEnd *end_of_call(const EventLoop *loop)
{
    const Context *at = &loop->process->at;
    return loop->running->ends[spec_of(at->descriptor)->slot];
}

bool loop_admit_call(EventLoop *loop, Cpu *cpu)
{
    Context *at = &loop->process->at;
    if (!loop->running || at->call == CALL_SETSOCKOPT)
        return true;
    at->nonblocking = true;
    at->transfer.waitall = false;
    if (at->call == CALL_READ)
        return take_turn(loop, end_of_call(loop), USE_READ, cpu) &&
               admit_read(loop, end_of_call(loop), cpu);
    if (at->call == CALL_WRITE || at->call == CALL_DRAIN || at->call == CALL_SHUTDOWN)
        return take_turn(loop, end_of_call(loop), USE_WRITE, cpu);
    loop_give_up_turn(loop, cpu);
    if (at->call == CALL_CONNECT)
        return admit_connect(loop, at->step->end, cpu);
    if (at->call == CALL_CLOSE)
        return admit_close(loop, at->step->end, cpu);
    if (at->call == CALL_POLL)
        poll_for_relay(loop, cpu);
    else
        loop_sleep(loop, cpu);
    return false;
}

void loop_retry_when_ready(EventLoop *loop, Cpu *cpu)
{
    Context *at = &loop->process->at;
    LoopEnd *end = end_of_call(loop);
    at->stage = STAGE_BEFORE_CALL;
    at->transfer =
        (Transfer){.wanted = at->transfer.wanted - at->transfer.done, .more = at->transfer.more};
    if (at->call == CALL_WRITE)
        wait_for(loop, end, AWAIT_ROOM, REASON_WAIT_SNDBUF, cpu);
    else if (at->call == CALL_DRAIN)
        wait_for(loop, end, AWAIT_ACKS, REASON_WAIT_ACKS, cpu);
    else if (at->call == CALL_CONNECT)
        wait_for(loop, end, AWAIT_CONNECTION, REASON_WAIT_CONNECTION, cpu);
    else
        wait_for(loop, end, AWAIT_READABLE, REASON_WAIT_DATA, cpu);
}
