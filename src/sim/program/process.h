/* Processes: each is a task that follows a program, with its table of descriptors. */
#pragma once

#include "sim/program/stopwatch.h"
#include "sim/program/walker.h"
#include "sim/socket/descriptor.h"

typedef enum {
    STAGE_STARTING, /* until its connections are up */
    STAGE_BETWEEN_STEPS,
    STAGE_BEFORE_CALL, /* user-mode work comes first */
    STAGE_ENTERING,
    STAGE_IN_CALL,
    STAGE_EXITING,
    STAGE_IN_LOOP, /* it chooses the next of its event loop's tasks */
} Stage;

/* Where a program has got to. Each task of an event loop has its own. */
typedef struct Context {
    Stage stage;
    CallKind call;
    bool call_has_begun;
    bool nonblocking;
    Descriptor *descriptor; /* the one that the call is on */
    Transfer transfer;
    const Step *step;
    int64_t left_to_move; /* of the step's bytes */
    struct Relay *relay;  /* made by its first relay step */
    Stopwatch *stopwatch;
    Walker walker;
} Context;

/* One copy of a scenario's process. */
typedef struct Process {
    Task task;
    Context at;             /* its own, or that of the loop's task that is running */
    struct EventLoop *loop; /* NULL outside serve and spawn steps */
    SimTime moved_at;       /* when it last began a call, or moved bytes in one */
    int64_t tasks_made;
    struct ProcessTable *table;
    const ProcessSpec *spec;
    Descriptor *descriptors; /* by the index into the spec's `ends` */
    int descriptors_up;
    /* These two belong to src/sim/stall. */
    int group;
    SimTime others_ran_before;
} Process;

/* All the processes of a run, and what they share. */
typedef struct ProcessTable {
    const Scenario *scenario;
    Ledger *ledger;
    Event *end_of_run;
    Process *all;
    int count;
    int *first_copy; /* by ProcessSpec: an index into `all` */
    Sequence *sequences;
    Histogram *intervals; /* by mark */
    Histogram *latencies;
    int foreground_left;
    /* What a load that is never served piles up. */
    int64_t spawned_tasks;
    int64_t spare_connections; /* made beside the first of each flow */
    int64_t open_starts;       /* beside the oldest of each name, in each process or task */
    char *overload;            /* says why the run was ended, or NULL */
} ProcessTable;

static inline Process *process_of(const Task *task)
{
    return OWNER_OF(task, Process, task);
}

/* process_table.c. The caller has set everything above `all`, and then fills in the descriptors. */
void process_table_init(ProcessTable *table, Host *hosts);
/* Wakes those that wait for no connection. */
void process_table_start(ProcessTable *table);
void process_table_note_exit(ProcessTable *table, const Process *process, SimTime now);
/* Ends the run if `count` of `what` are more than it keeps. Returns whether it goes on. */
bool process_table_bears(const Process *process, int64_t count, const char *what);
/* Adds the processes and the marks to the summary. */
void process_table_tally(const ProcessTable *table);
void process_table_clear(ProcessTable *table);

/* process.c */
void process_step(Task *task, Cpu *cpu);
/* `descriptor` is an index, or NOWHERE. */
void process_plan_call(Process *process, CallKind call, int descriptor, int64_t amount);
void process_plan_read(Process *process, int descriptor);
/* For a sleep that begins now. Returns when it ends. */
SimTime process_begin_sleep(Process *process, const Cpu *cpu);
void context_clear(Context *context);

/* Whether a timer of its own will wake it. */
bool process_has_alarm(const Process *process);
/* Whether it only waits for a client to come. */
bool process_is_idle_server(const Process *process);

/* marks.c */
void process_start_work(Process *process, const Step *step, const Cpu *cpu);
void process_count_mark(Process *process, const Step *step, const Cpu *cpu);

/* calls.c. Does one unit of the process's system call. */
Progress process_call(Process *process, Cpu *cpu);
