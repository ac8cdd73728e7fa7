/* Follows who works on one end of a conversation: which copy of the process, and which task of its
 * event loop. A server's other clients would otherwise fill the ladder. */
#pragma once

#include "replay/conversation.h"

#define NO_TASK INT64_C(-1)

typedef struct Worker {
    Place end;       /* `process_copy` is the one that had it last */
    bool has_others; /* the process works on other conversations of this connection too */
    bool is_away;    /* and is doing so now, or waits for a new one */
    int64_t task;    /* the one that last used the end, until that ends; or NO_TASK */
    int64_t running; /* the loop's task that is running, or NO_TASK */
    const Scenario *scenario;
} Worker;

Worker worker_start(const Scenario *scenario, const Conversation *conversation, Side side);

/* Takes a record of a process, a call, a mark or a task. Returns whether it is of this worker. */
bool worker_take(Worker *worker, const Record *record);
