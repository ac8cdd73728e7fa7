/* How tasks wait for sockets, share them, and take them from pools. */
#include <sys/epoll.h>

#include "live/real_loop.h"

/* Each wait arms the socket for one report. So epoll lists the sockets in the order in which they
 * became ready, and says nothing of one whose task is busy with something else. */
static bool arm(LoopSocket *socket)
{
    uint32_t events = EPOLLONESHOT | (socket->waiting[WAY_IN] ? EPOLLIN : 0) |
                      (socket->waiting[WAY_OUT] ? EPOLLOUT : 0);
    int operation = socket->is_in_epoll ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    socket->is_in_epoll = true;
    return real_loop_watch(socket->loop, operation, real_socket_descriptor(socket->real), events,
                           &socket->watched);
}

static void wake(LoopSocket *socket, Way way)
{
    RealTask *task = g_steal_pointer(&socket->waiting[way]);
    if (!task)
        return;
    socket->was_reported |= way == WAY_IN;
    for (int i = 0; way == WAY_IN && i < task->step->route_count; i++)
        task->sockets[task->step->routes[i].from]->waiting[WAY_IN] = NULL;
    real_task_queue(task);
}

static void note_readiness(Watched *watched, uint32_t events)
{
    LoopSocket *socket = OWNER_OF(watched, LoopSocket, watched);
    if (events & (EPOLLIN | EPOLLERR | EPOLLHUP))
        wake(socket, WAY_IN);
    if (events & (EPOLLOUT | EPOLLERR | EPOLLHUP))
        wake(socket, WAY_OUT);
    if (socket->waiting[WAY_IN] || socket->waiting[WAY_OUT])
        arm(socket);
}

TaskProgress real_task_await(RealTask *task, LoopSocket *socket, Way way)
{
    if (!real_socket_is_open(socket->real))
        return TASK_FAILS;
    socket->waiting[way] = task;
    return arm(socket) ? TASK_WAITS : TASK_FAILS;
}

void loop_socket_close(LoopSocket *socket)
{
    real_socket_close(socket->real);
    wake(socket, WAY_IN);
    wake(socket, WAY_OUT);
    socket->is_in_epoll = socket->was_reported = false;
    socket->arrived = 0;
}

void real_slot_init(RealLoop *loop, int slot)
{
    RealSocket *real = &loop->thread->sockets[slot];
    loop->slots[slot] = (RealSlot){
        .shared = {.watched = {note_readiness}, .loop = loop, .real = real},
        .pool.unmade = real->end->side == SIDE_CLIENT ? real->end->spec->pool : 0,
    };
}

static bool is_shared(const LoopSocket *socket)
{
    return socket->real != &socket->own;
}

static LoopSocket *new_own_socket(RealLoop *loop, int slot)
{
    const RealSocket *model = &loop->thread->sockets[slot];
    LoopSocket *socket = g_new(LoopSocket, 1);
    *socket =
        (LoopSocket){{note_readiness},
                     loop,
                     &socket->own,
                     .own = real_socket_unopened(model->end, model->listener, loop->thread->copy)};
    return socket;
}

static void free_own_socket(void *socket)
{
    real_socket_close(&((LoopSocket *)socket)->own);
    g_free(socket);
}

void real_slot_clear(RealLoop *loop, int slot)
{
    g_queue_clear_full(&loop->slots[slot].pool.idle, free_own_socket);
}

LoopSocket *loop_socket_accept(RealLoop *loop, int slot)
{
    LoopSocket *socket = new_own_socket(loop, slot);
    if (runner_open(&loop->thread->runner, socket->real) == OPENING_DONE)
        return socket;
    free_own_socket(socket);
    return NULL;
}

LoopSocket *real_task_socket(RealTask *task, int slot)
{
    LoopSocket *shared = &task->loop->slots[slot].shared;
    const RealEnd *end = shared->real->end;
    if (!task->sockets[slot])
        task->sockets[slot] =
            end->spec->ends[end->side].opened_by_tasks ? new_own_socket(task->loop, slot) : shared;
    return task->sockets[slot];
}

void real_task_give_up_turn(RealTask *task)
{
    RealTurn *turn = g_steal_pointer(&task->turn);
    if (!turn)
        return;
    GList *next = g_queue_pop_head_link(&turn->waiting);
    turn->holder = next ? next->data : NULL;
    if (next)
        real_task_queue(next->data);
}

/* A task keeps its turn over a run of reads or of writes, so that its message stays whole. */
bool real_task_take_turn(RealTask *task, LoopSocket *socket, Way way)
{
    RealTurn *turn = is_shared(socket) ? &socket->turns[way] : NULL;
    if (task->turn == turn)
        return true;
    real_task_give_up_turn(task);
    task->turn = turn;
    if (turn && !turn->holder)
        turn->holder = task;
    if (!turn || turn->holder == task)
        return true;
    g_queue_push_tail_link(&turn->waiting, &task->link);
    return false;
}

/* Options that the task has set with no socket are for the next that is opened. */
static void lend(LoopSocket *pooled, RealTask *task, int slot)
{
    options_add(&pooled->own.early, &task->sockets[slot]->own.early);
    free_own_socket(task->sockets[slot]);
    task->sockets[slot] = pooled;
}

bool real_task_borrow(RealTask *task, int slot)
{
    RealPool *pool = &task->loop->slots[slot].pool;
    LoopSocket *socket = real_task_socket(task, slot);
    if (socket->pool || socket->real->end->spec->pool == 0)
        return true;
    if (pool->idle.head) {
        lend(g_queue_pop_tail(&pool->idle), task, slot);
    } else if (pool->unmade > 0) {
        pool->unmade--;
        socket->pool = pool;
    } else {
        g_queue_push_tail_link(&pool->waiting, &task->link);
        return false;
    }
    return true;
}

static void give_back(RealTask *task, int slot)
{
    LoopSocket *socket = g_steal_pointer(&task->sockets[slot]);
    GList *next = g_queue_pop_head_link(&socket->pool->waiting);
    if (!next) {
        g_queue_push_tail(&socket->pool->idle, socket);
        return;
    }
    lend(socket, next->data, slot);
    real_task_queue(next->data);
}

void real_task_close(RealTask *task, int slot)
{
    LoopSocket *socket = real_task_socket(task, slot);
    if (socket->pool)
        give_back(task, slot);
    else
        loop_socket_close(socket);
}

void real_task_release_sockets(RealTask *task, bool has_failed)
{
    for (int slot = 0; slot < task->loop->thread->spec->end_count; slot++) {
        LoopSocket *socket = task->sockets[slot];
        if (!socket || is_shared(socket))
            continue;
        socket->waiting[WAY_IN] = NULL; /* a relay may fail while it enlists */
        if (!socket->pool) {
            free_own_socket(socket);
            continue;
        }
        /* What a failed task leaves in a pool's connection would confuse the next. */
        if (has_failed)
            loop_socket_close(socket);
        give_back(task, slot);
    }
}
