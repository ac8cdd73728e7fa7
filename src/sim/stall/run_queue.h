/* How long a runnable process waits for processes that it has nothing to do with. Processes that
 * connections join, however indirectly, are one group; so are a process's copies. */
#pragma once

#include "sim/program/process.h"

/* Watches each host that several groups share. */
void run_queues_watch(const Scenario *scenario, Host *hosts, ProcessTable *table);
void run_queue_free_watch(Host *host);

/* For the end of the run, if its quota or other groups then keep the task from every CPU. */
void run_queue_count_unfinished_wait(Task *task, SimTime end);
