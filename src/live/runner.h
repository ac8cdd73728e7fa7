/* What a thread and the tasks of its loop do alike: single calls, computing and marks. */
#pragma once

#include "live/real_run.h"
#include "sim/program/stopwatch.h"

/* No usual receive buffer holds more. */
#define OPEN_ENDED_READ (INT64_C(32) << 20)

/* Linux has no call that waits for an acknowledgement or for a free port. */
#define DRAIN_PAUSE (50 * TIME_US)
#define OPENING_PAUSE TIME_MS

/* A thread's or a task's place in its program. */
typedef struct Runner {
    ProcessThread *thread;
    Walker walker;
    Stopwatch *stopwatch;
} Runner;

/* What a transfer returns in place of a count. */
enum {
    TRANSFER_FAILED = -1, /* the thread has an error, unless the connection is merely gone */
    TRANSFER_WOULD_BLOCK = -2,
};

typedef enum {
    DRAIN_DONE,
    DRAIN_NOT_YET,
    DRAIN_FAILED,
} Drain;

/* The next step, or NULL at the end. */
const Step *runner_next(Runner *runner);
int64_t runner_draw(Runner *runner, const Step *step);
SimTime runner_now(const Runner *runner);

/* Sets the thread's error, which ends the run, from errno. Returns false. */
bool runner_fail(Runner *runner, const char *action);

/* Each is one call for up to `size` bytes, with what the step says besides `flags`. A receive
 * returns 0 at the end of the stream. */
int64_t runner_send(Runner *runner, RealSocket *socket, const Step *step, int64_t size, int flags);
int64_t runner_receive(Runner *runner, RealSocket *socket, const Step *step, int64_t size,
                       int flags);

/* As real_socket_open, but OPENING_NOT_YET also stands for a lack of ports. */
Opening runner_open(Runner *runner, RealSocket *socket);
Drain runner_look_for_acks(const RealSocket *socket);

/* Takes a compute, start or mark step. */
bool runner_take_local_step(Runner *runner, const Step *step);

/* For a sleep, or a loop's own step. When to go on, or -1 if there is no call to make. */
SimTime runner_begin_pause(Runner *runner, const Step *step);
void runner_end_pause(Runner *runner, const Step *step, SimTime began);

/* False, with an error for the thread, if `count` is more than may pile up. */
bool runner_bears(Runner *runner, int64_t count, const char *what);

/* For a task's. */
void runner_clear(Runner *runner);
