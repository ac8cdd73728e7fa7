/* What the checker remembers of a run, and the parts that it is made of. */
#pragma once

#include "sim/world.h"

/* Numbers that may only grow while one opening lasts. */
typedef struct SocketHistory {
    uint32_t opening;
    int64_t delivered; /* counted apart from the socket's own positions */
    int64_t una;
    int64_t nxt;
    int64_t written;
} SocketHistory;

typedef struct Checker {
    World *world;
    SimTime event_time;
    SimTime record_time;
    const Cpu *in_unit;
    const Task *unit_task;
    GHashTable *cpu_clocks; /* Cpu to the SimTime at which its last unit ended */
    GHashTable *histories;  /* Socket to SocketHistory */
    GPtrArray *touched;     /* of Socket */
    /* Walking a long list after every unit would take quadratic time. So each unit earns a few
     * steps, and a walk waits until it is paid for. A wrong sum stays wrong until then. */
    int64_t steps_earned;
    uint64_t next_full_check; /* in events */
    bool skips_sockets;
} Checker;

G_NORETURN void checker_fail(const Checker *checker, const Place *place, const char *rule);

/* `checker` and `place` have to be in scope. `place` may be NULL. */
#define REQUIRE(condition) ((condition) ? (void)0 : checker_fail(checker, place, #condition))

SocketHistory *checker_history(Checker *checker, const Socket *socket);

/* sockets.c. The first takes constant time; the second takes `socket_list_lengths` steps. */
void check_socket_positions(Checker *checker, const Socket *socket);
void check_socket_lists(const Checker *checker, const Socket *socket);
int64_t socket_list_lengths(const Socket *socket);

/* sleepers.c. Whatever waits has something left to wake it. */
void check_socket_timers(const Checker *checker, const Socket *socket);
void check_waiting_tasks(const Checker *checker, const Socket *socket);
void check_sleeper(const Checker *checker, const Task *task);
void check_run_queue(const Checker *checker, const Host *host);
