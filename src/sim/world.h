/* Everything that exists during one run. */
#pragma once

#include "sim/program/process.h"
#include "sim/run.h"

typedef struct World {
    const Scenario *scenario;
    EventQueue queue;
    Ledger ledger;
    Network network;
    Host *hosts;
    Stack *stacks;
    Card *cards; /* two for each link; all zeros at a router */
    Listener *listeners;
    Flow *flows;
    int flow_count;
    ProcessTable processes;
    Event end_of_run;
    bool over;
    struct Checker *checker; /* NULL unless this is a checked build */
} World;

/* The world owns the ledger's summary until the caller takes it. */
World *world_new(const Scenario *scenario, Observer *const *observers, int observer_count);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* run.c. As sim_run, for a world that is already built. */
Summary *world_run(World *world, const RunOptions *options, GError **error);

/* Completes the summary once the run is over. */
void world_tally(World *world);

/* prefetch.c */
void world_plan_prefetching(World *world);
