/* Everything that exists during one run. */
#pragma once

#include "base/histogram.h"
#include "sim/program/walker.h"
#include "sim/socket/channel.h"

typedef struct World World;

typedef struct ProcessEnd {
    Channel *channel;
    ChannelEnd *own; /* the channel's end at `side` */
    Side side;
    bool relayed_to_end;
} ProcessEnd;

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
    ProcessEnd *end; /* the one that the call is on */
    Transfer transfer;
    SimTime moved_at; /* when it last began a call, or moved bytes in one */
    const Step *step;
    int64_t left_to_read;
    int route; /* the relay's latest */
    int ends_up;
    Walker walker;
    World *world;
    const ProcessSpec *spec;
    ProcessEnd *ends;
    const int *mark_slots; /* by step; its copies share them */
    SimTime *last_marks;   /* by slot; -1 before the first */
} Process;

struct World {
    const Scenario *scenario;
    EventQueue queue;
    Ledger ledger;
    Network network;
    Host *hosts;
    Stack *stacks;
    Card *cards; /* two for each link */
    Channel *channels;
    int channel_count;
    Process *processes;
    int process_count;
    int **mark_slots; /* by ProcessSpec */
    Sequence *sequences;
    Histogram *intervals; /* by mark */
    int foreground_left;
    Event end_of_run;
    bool over;
    struct Checker *checker; /* NULL unless this is a checked build */
};

/* world.c. The world owns the ledger's summary until the caller takes it. */
World *world_new(const Scenario *scenario, Observer *const *observers, int observer_count);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)
void world_note_exit(World *world, const Process *process, SimTime now);

/* process.c */
void process_step(Task *task, Cpu *cpu);
void process_kept_waiting(Task *task, SimTime from, SimTime to, int rival);

/* calls.c. Does one unit of the process's system call. */
Progress process_call(Process *process, Cpu *cpu);

/* prefetch.c */
void world_plan_prefetching(World *world);

/* tally.c. Completes the summary once the run is over. */
void world_tally(World *world);

static inline Socket *end_socket(const ProcessEnd *end)
{
    return end->own->socket;
}
