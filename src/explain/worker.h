/* Whose work it is, where the programs' own work is the limit. */
#pragma once

#include "explain/cure/baseline.h"
#include "explain/limit.h"

/* A process as it is written, and what came of halving its work alone. */
typedef struct Worker {
    int process; /* the first of those that a host's copies make; NOWHERE stands for all */
    Effect effect;
} Worker;

/* The Workers to try, which the array frees. It is empty if there are too many. */
GPtrArray *workers_list(const Baseline *baseline);

/* The share of the time, or of the latency, that the work which was halved accounts for. */
double work_share(const Diagnosis *diagnosis, bool by_latency, const Effect *effect);

/* A ParallelJob: the item is a Worker, and the context its Baseline. */
void worker_try(void *item, void *context, const int *stopped);

/* `of_all` is the effect of halving everyone's work, and has no need of a trial for one worker. */
Worker workers_choose(const GPtrArray *workers, const Diagnosis *diagnosis, bool by_latency,
                      const Effect *of_all);
