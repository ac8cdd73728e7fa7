/* The simulation's one entry point. It does no I/O, reads no clock and shares no state, so any
 * number of threads may run one scenario at once. */
#pragma once

#include "sim/record/summary.h"

#define RUN_ERROR (run_error_quark())
GQuark run_error_quark(void);

typedef enum {
    RUN_ERROR_WARMUP,   /* the run ended before its warm-up did: bad input */
    RUN_ERROR_STOPPED,  /* keep_going said no */
    RUN_ERROR_OVERLOAD, /* work piled up beyond what a run keeps: bad input */
} RunError;

typedef struct RunOptions {
    Observer *const *observers;
    int observer_count;
    /* Optional. Called every few milliseconds of work with the simulated time and the events so
     * far; false stops the run. */
    bool (*keep_going)(void *context, SimTime now, uint64_t events);
    void *context;
} RunOptions;

/* `options` may be NULL. Returns NULL with `error` set if there is no summary to give. */
Summary *sim_run(const Scenario *scenario, const RunOptions *options, GError **error);
