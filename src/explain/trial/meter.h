/* Measures the goal during a run, and says when the figures of the whole run can be foreseen. */
#pragma once

#include "explain/observe/goal.h"

/* What one run gave, or would have given had it gone on to its end. */
typedef struct Figures {
    double rate;    /* units of work a second */
    double work;    /* in all */
    double packets; /* for each unit of work; NaN if there was none */
    double metric;  /* NaN without one, or where it is undefined */
    int64_t timed;  /* how many latencies the next three rest on; they are 0 without any */
    double mean;    /* in nanoseconds */
    double p50;
    double p99;
    double stalled;        /* the share of the time, for the goal's most stalled connection */
    double stalled_work;   /* the share of the work's own time, which leaves out its pauses */
    StallCause main_cause; /* on the goal's connections */
    bool has_drops;        /* this and the next are known only of a whole run */
    bool lost_clients;     /* some ended early, so the latencies are of the rest */
    bool ran_out;          /* it lasted for the whole duration */
    SimTime until;         /* how far it was simulated */
    uint64_t events;
} Figures;

typedef struct Meter Meter;

/* A meter that `foresees` costs more. The arguments must outlive the result. */
Meter *meter_new(const Scenario *scenario, const Goal *goal, bool foresees);
void meter_free(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_free)
Observer *meter_observer(Meter *meter);

/* To be called at each of the run's reports. True if the figures have settled to within 1%. */
bool meter_foresee(Meter *meter, SimTime now, uint64_t events, Figures *figures);

Figures meter_finish(const Meter *meter, const Summary *summary);

/* Whether every program goes on alike for ever, so that a part of a run can stand for the rest. */
bool scenario_is_steady(const Scenario *scenario);
