/* An event loop on epoll, with the rounds that docs/servers.md describes. A task is a place in the
 * program and the state of its present step, and takes that step up again when it is woken. */
#pragma once

#include "base/event_queue.h"
#include "live/process_thread.h"

typedef struct RealLoop RealLoop;
typedef struct RealTask RealTask;

/* What epoll hands back for a descriptor. */
typedef struct Watched {
    void (*notify)(struct Watched *watched, uint32_t events);
} Watched;

typedef enum {
    WAY_IN,
    WAY_OUT, /* also for connecting, draining and shutting down */
} Way;

/* Tasks that share a socket use each way of it one at a time, in the order in which they asked. */
typedef struct RealTurn {
    RealTask *holder;
    GQueue waiting;
} RealTurn;

typedef struct RealPool {
    GQueue idle; /* of LoopSocket; the last is taken first */
    int unmade;  /* places that have not been needed yet */
    GQueue waiting;
} RealPool;

/* A socket as the loop sees it. */
typedef struct LoopSocket {
    Watched watched;
    RealLoop *loop;
    RealSocket *real; /* the thread's if tasks share it, and otherwise `own` */
    RealSocket own;
    RealPool *pool;       /* may be NULL */
    RealTask *waiting[2]; /* by Way */
    RealTurn turns[2];    /* likewise */
    bool is_in_epoll;
    bool was_reported; /* as readable, and has not been read since */
    int64_t arrived;   /* what is left of the bytes that had come by then */
    bool has_ended;    /* as the source of a relay */
} LoopSocket;

struct RealTask {
    Runner runner;
    RealLoop *loop;
    const Step *head; /* the serve or spawn step that made it */
    const Step *step; /* under way, or NULL */
    int64_t left;     /* for that step to move */
    int route;        /* that its relay served last */
    SimTime paused_at;
    RealTurn *turn; /* that it holds or waits for, or NULL */
    GList link;     /* in the queue that it waits in */
    Event alarm;
    LoopSocket *sockets[]; /* by slot; NULL until it is used */
};

/* For each of the thread's sockets. */
typedef struct RealSlot {
    LoopSocket shared;
    RealPool pool;
} RealSlot;

struct RealLoop {
    ProcessThread *thread;
    int epoll;
    Watched timer_watched;
    int timer;
    SimTime timer_set_for;
    EventQueue alarms;
    int64_t sure_to_wake; /* sleeps, spawns and handshakes, which end by themselves */
    int64_t task_count;
    GQueue to_run;
    RealSlot *slots;
};

typedef enum {
    TASK_GOES_ON,
    TASK_WAITS,
    TASK_FAILS,
} TaskProgress;

/* real_loop.c */
/* Runs `first` and the steps like it that directly follow. False if the thread has an error. */
bool real_loop_run(ProcessThread *thread, const Step *first);
bool real_loop_watch(RealLoop *loop, int operation, int descriptor, uint32_t events,
                     Watched *watched);

/* real_task.c */
RealTask *real_task_new(RealLoop *loop, const Step *head);
/* It will run after those that are queued already. */
void real_task_queue(RealTask *task);
/* Until it has to wait, or ends and is freed. */
void real_task_run(RealTask *task);

/* real_loop_socket.c */
void real_slot_init(RealLoop *loop, int slot);
void real_slot_clear(RealLoop *loop, int slot);
/* What the task uses for one of the thread's sockets. */
LoopSocket *real_task_socket(RealTask *task, int slot);
/* Has epoll wake the task. A relay may wait for several sockets. */
TaskProgress real_task_await(RealTask *task, LoopSocket *socket, Way way);
/* If false, the task is woken when the turn is its own. */
bool real_task_take_turn(RealTask *task, LoopSocket *socket, Way way);
void real_task_give_up_turn(RealTask *task);
/* Likewise for a socket from the slot's pool. True at once if there is no pool. */
bool real_task_borrow(RealTask *task, int slot);
/* Closes the socket, or gives it back to its pool. */
void real_task_close(RealTask *task, int slot);
void real_task_release_sockets(RealTask *task, bool has_failed);
/* NULL if no client is queued. */
LoopSocket *loop_socket_accept(RealLoop *loop, int slot);
/* Wakes those that wait for it, who then find it gone. */
void loop_socket_close(LoopSocket *socket);
