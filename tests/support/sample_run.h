/* A scenario and a summary written out in full, for testing outputs apart from the simulation.
 * On the host "box", "app" is the client of "rpc" and "daemon" its server; the mark is "exchange".
 */
#pragma once

#include "sim/record/summary.h"

typedef struct SampleRun {
    Scenario scenario;
    HostSpec host;
    ProcessSpec processes[2];
    ConnectionSpec connection;
    char *mark;
    Summary *summary; /* 10 s with 250 exchanges, each of which stalled */
} SampleRun;

SampleRun *sample_run_new(void);
void sample_run_free(SampleRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleRun, sample_run_free)
