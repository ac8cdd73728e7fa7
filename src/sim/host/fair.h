/* What CFS and EEVDF share: weights, and the virtual time that they scale. */
#pragma once

#include "sim/host/scheduler.h"

enum {
    NICE_0_WEIGHT = 1024,
    MAX_SCALED_CPUS = 8,
};

/* Each step of nice changes the share by a quarter. */
static inline void fair_start(Task *task, const ProcessSpec *spec)
{
    int64_t scaled = (int64_t)NICE_0_WEIGHT << 20;
    for (int nice = spec->nice; nice > 0; nice--)
        scaled = scaled * 4 / 5;
    for (int nice = spec->nice; nice < 0; nice++)
        scaled = scaled * 5 / 4;
    task->sched.weight = scaled >> 20;
}

static inline int64_t to_virtual(const Task *task, SimTime length)
{
    int64_t weight = task->sched.weight;
    return weight == NICE_0_WEIGHT ? length : length * NICE_0_WEIGHT / weight;
}

/* get_update_sysctl_factor: the scheduler's times grow with the logarithm of the number of CPUs. */
static inline SimTime scaled_by_cpus(const Host *host, SimTime length)
{
    return length * g_bit_storage(MIN(host->cpu_count, MAX_SCALED_CPUS));
}
