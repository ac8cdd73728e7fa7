/* Processes: each is a task that follows a program, with its table of descriptors. */
#pragma once

#include "base/histogram.h"
#include "sim/program/walker.h"
#include "sim/socket/descriptor.h"

typedef enum {
    STAGE_STARTING, /* until its connections are up */
    STAGE_BETWEEN_STEPS,
    STAGE_BEFORE_CALL, /* user-mode work comes first */
    STAGE_ENTERING,
    STAGE_IN_CALL,
    STAGE_EXITING,
} Stage;

/* One copy of a scenario's process. */
typedef struct Process {
    Task task;
    Stage stage;
    CallKind call;
    bool call_has_begun;
    Descriptor *descriptor; /* the one that the call is on */
    Transfer transfer;
    SimTime moved_at; /* when it last began a call, or moved bytes in one */
    const Step *step;
    int64_t left_to_read;
    struct Relay *relay; /* made by its first relay step */
    Walker walker;
    struct ProcessTable *table;
    const ProcessSpec *spec;
    Descriptor *descriptors; /* by the index into the spec's `ends` */
    const int *mark_slots;   /* by step; its copies share them */
    SimTime *last_marks;     /* by slot; -1 before the first */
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
    int *first_copy;  /* by ProcessSpec: an index into `all` */
    int **mark_slots; /* by ProcessSpec */
    Sequence *sequences;
    Histogram *intervals; /* by mark */
    int foreground_left;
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
/* Adds the processes and the marks to the summary. */
void process_table_tally(const ProcessTable *table);
void process_table_clear(ProcessTable *table);

/* process.c */
void process_step(Task *task, Cpu *cpu);
/* `descriptor` is an index, or NOWHERE. */
void process_plan_call(Process *process, CallKind call, int descriptor, int64_t amount);
void process_plan_read(Process *process, int descriptor);

/* calls.c. Does one unit of the process's system call. */
Progress process_call(Process *process, Cpu *cpu);
