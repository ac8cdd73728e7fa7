#include "sim/host/group.h"
#include "sim/host/scheduler.h"

static const SchedulerRules *const schedulers[] = {
    [SCHEDULER_COUNTER_LEAD] = &counter_lead_scheduler,
    [SCHEDULER_GOODNESS] = &goodness_scheduler,
    [SCHEDULER_O1] = &o1_scheduler,
    [SCHEDULER_DECAY_USAGE] = &decay_usage_scheduler,
    [SCHEDULER_EEVDF] = &eevdf_scheduler,
    [SCHEDULER_ROUND_ROBIN] = &round_robin_scheduler,
    [SCHEDULER_CFS] = &cfs_scheduler,
};

void host_init(Host *host, const HostSpec *spec, const KernelModel *kernel, int index,
               EventQueue *queue, Ledger *ledger)
{
    *host = (Host){
        .queue = queue,
        .ledger = ledger,
        .kernel = kernel,
        .machine = spec->machine,
        .cpus = g_new0(Cpu, spec->cpus),
        .cpu_count = spec->cpus,
        .index = index,
        .inside_calls = kernel->input.inside_calls,
        .one_kernel_lock = kernel->input.kernel_lock && spec->cpus > 1,
        .clock = {.hz = kernel->clock.hz, .offset = spec->tick_offset},
        .run_queue.rules = schedulers[kernel->scheduler.rule],
    };
    host->run_queue.slice = greatest(1, clock_whole_ticks(&host->clock, kernel->scheduler.slice));
    for (int i = 0; i < host->cpu_count; i++)
        cpu_init(&host->cpus[i], host, i);
    host_init_timers(host);
    host_init_groups(host, spec);
}

void host_clear(Host *host)
{
    host_clear_groups(host);
    heap_clear(&host->timers);
    heap_clear(&host->run_queue.tasks);
    g_free(host->cpus);
}

double host_busy_share(const Host *host)
{
    const Ledger *ledger = host->ledger;
    double busy = 0;
    for (int i = 0; i < host->cpu_count; i++) {
        const Cpu *cpu = &host->cpus[i];
        SimTime until = cpu->pause == PAUSE_IDLE ? cpu->clock : ledger->end;
        busy += (double)(cpu->busy + ledger_overlap(ledger, cpu->busy_since, until));
    }
    SimTime covered = ledger->end - ledger->start;
    return covered > 0 ? busy / (double)covered / host->cpu_count : 0;
}

bool host_has_softirq_work(const Host *host)
{
    for (int i = 0; i < host->cpu_count; i++) {
        if (host->cpus[i].first_work)
            return true;
    }
    return false;
}
