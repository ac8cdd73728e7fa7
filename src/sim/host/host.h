/* A host: CPUs that run tasks and softirq work, and the kernel's timers.
 *
 * Work is done in units, such as one buffer of a write or the input of one packet. A unit takes
 * effect as a whole when it starts, and adds its costs to its CPU's clock. Whatever it sends or
 * wakes is stamped with that clock, and the CPU starts its next unit when time has caught up. */
#pragma once

#include "base/arithmetic.h"
#include "sim/host/clock.h"
#include "sim/record/ledger.h"

typedef struct Host Host;
typedef struct Cpu Cpu;
typedef struct Task Task;

/* A unit of softirq work. Embed one in its owner; `run` raises it again if more is left. */
typedef struct Work {
    struct Work *next;
    void (*run)(struct Work *work, Cpu *cpu);
    bool raised;
} Work;

/* Embed one in its owner. Moving it later or stopping it is a single store: its place among the
 * host's timers is put right only when its earlier deadline comes. */
typedef struct KernelTimer {
    HeapNode node;
    Ticks expires; /* TICKS_NEVER while stopped */
    void (*fire)(struct KernelTimer *timer, Cpu *cpu);
} KernelTimer;

/* What the schedulers keep for a task. Each uses the members that it needs. */
typedef struct SchedulerState {
    int nice;
    int priority;
    int64_t order;  /* among equals */
    Ticks counter;  /* what is left of the timeslice */
    int64_t epoch;  /* the last refill, or second of decay, that has been applied */
    int64_t credit; /* sleep average, CPU estimate, lag or time on the CPU */
    int64_t weight; /* under o1, the percentage of a wait that counts as sleep */
    int64_t virtual_time;
    int64_t deadline;
} SchedulerState;

struct Task {
    HeapNode node;
    ProcessState state;
    Reason waiting; /* what a blocked task waits for */
    bool in_call;   /* kernel code is not preempted */
    int16_t group;  /* among its host's, or NO_GROUP */
    Host *host;
    Cpu *cpu; /* where it runs or last ran */
    /* Does one unit of the task's work. */
    void (*step)(Task *task, Cpu *cpu);
    SimTime compute_left; /* user-mode work, which interrupts and preemption can cut into */
    SimTime since;        /* when it entered its state */
    SchedulerState sched;
    Event alarm;
    Place place;
};

typedef enum {
    PAUSE_NONE,
    PAUSE_IDLE,
    PAUSE_COMPUTING,
    PAUSE_SPINNING
} Pause;

struct Cpu {
    Event event;
    Host *host;
    SimTime clock;
    Ticks tick; /* the latest that it has seen */
    SimTime tick_began;
    SimTime next_tick;
    Task *current; /* stays so after it blocks, until the scheduler has run */
    Work *first_work;
    Work *last_work;
    Pause pause;
    bool interrupted;  /* softirq work may run even inside a call */
    bool need_resched; /* takes effect on return to user mode */
    bool yielding;     /* there is no current task, or it has called the scheduler */
    bool in_softirq;
    int index;
    unsigned record_kinds;
    SimTime charged_until; /* the current task's run time is accounted up to here */
    SimTime busy_since;
    SimTime busy;
    CpuActivity recorded_activity;
    const Task *recorded_task;
};

typedef struct RunQueue {
    const struct SchedulerRules *rules;
    Heap tasks; /* those that are runnable and not running */
    int64_t arrivals;
    int64_t epoch;
    Ticks slice;
    SimTime expired_since; /* under o1: when the expired set got its first task, or 0 */
    /* Under eevdf: the weighted average of the runnable tasks' virtual times, as a base and
     * what the tasks add to it. Under cfs the base is their least. */
    int64_t base_time;
    int64_t weighted_lead;
    int64_t total_weight;
    int64_t runnable; /* this and the next two: under cfs */
    Task *next_buddy;
    Task *last_buddy;
} RunQueue;

struct Host {
    EventQueue *queue;
    Ledger *ledger;
    const KernelModel *kernel;
    MachineModel machine;
    Cpu *cpus;
    int cpu_count;
    int index;
    bool inside_calls;
    bool one_kernel_lock;
    Cpu *lock_holder;
    SimTime lock_free_at;
    TickClock clock;
    RunQueue run_queue;
    Heap timers;
    int64_t timers_armed;
    Event timer_event;
    Work timer_work;
    struct Group *groups;
    int group_count;
    struct RunQueueWatch *watch; /* belongs to src/sim/stall */
};

/* host.c */
/* `kernel` is the spec's, or one that is equal to it. */
void host_init(Host *host, const HostSpec *spec, const KernelModel *kernel, int index,
               EventQueue *queue, Ledger *ledger);
void host_clear(Host *host);
/* From 0 to 1, over the stretch that the ledger covers. */
double host_busy_share(const Host *host);
bool host_has_softirq_work(const Host *host);

/* cpu.c */
void cpu_init(Cpu *cpu, Host *host, int index);
/* Makes a paused CPU look at its work again, no sooner than `time`. */
void cpu_kick(Cpu *cpu, SimTime time);
/* Raises work from an event, as a device does. An idle CPU starts at once, so call this last. */
void cpu_interrupt(Cpu *cpu, Work *work);
void cpu_raise_first(Cpu *cpu, Work *work);
void cpu_record_activity(Cpu *cpu, CpuActivity activity);

static inline bool cpu_records(const Cpu *cpu, RecordKind kind)
{
    return kinds_include(cpu->record_kinds, kind);
}

static inline void cpu_show(Cpu *cpu, CpuActivity activity)
{
    if (cpu_records(cpu, RECORD_CPU))
        cpu_record_activity(cpu, activity);
}

static inline void cpu_spend(Cpu *cpu, SimTime cost)
{
    cpu->clock += cost;
}

/* It seldom has to wait, and a branch then costs less than a conditional move. */
static inline void cpu_wait_until(Cpu *cpu, SimTime time)
{
    if (G_UNLIKELY(time > cpu->clock))
        cpu->clock = time;
}

static inline void cpu_spend_on_bytes(Cpu *cpu, PicosPerByte cost, int64_t bytes)
{
    cpu->clock += (SimTime)((uint64_t)(cost * bytes) / 1000);
}

/* Raises work from a unit that runs on this CPU. */
static inline void cpu_raise(Cpu *cpu, Work *work)
{
    if (work->raised)
        return;
    work->raised = true;
    work->next = NULL;
    if (cpu->first_work)
        cpu->last_work->next = work;
    else
        cpu->first_work = work;
    cpu->last_work = work;
}

static inline Ticks cpu_ticks(const Cpu *cpu)
{
    return cpu->clock < cpu->next_tick ? cpu->tick : clock_ticks_at(&cpu->host->clock, cpu->clock);
}

/* task.c */
/* The task starts blocked on `waiting`; the caller has set its step and place. */
void task_init(Task *task, Host *host, const ProcessSpec *spec, Reason waiting);
/* `waker` is the CPU that does it, or NULL for a timer at the queue's time. */
void task_wake(Task *task, Cpu *waker);
/* These three are for the running task. */
void task_block(Task *task, Reason waiting);
void task_block_until(Task *task, Reason waiting, SimTime time);
void task_end(Task *task);
/* These two only change the task's state and CPU; group.c moves it out of the queue and back. */
void task_throttle(Task *task, SimTime now);
void task_unthrottle(Task *task);
/* When a sleep of `length` that begins at `now` ends on this host. */
SimTime host_sleep_end(Host *host, SimTime now, SimTime length);
/* Runs the scheduler. Leaves `current` NULL if nothing is runnable. */
void cpu_schedule(Cpu *cpu);
/* Takes the current task, which has blocked or ended, off the CPU. */
void cpu_dismiss_current(Cpu *cpu);
void cpu_tick_current(Cpu *cpu, SimTime tick);

/* timer.c */
void host_init_timers(Host *host);
/* The tick on which a timer fires that is armed during tick `now` for `length` ticks. */
Ticks timer_expiry(TimerRounding rounding, Ticks now, Ticks length);
void timer_set(Host *host, KernelTimer *timer, Ticks expires);

static inline void timer_stop(KernelTimer *timer)
{
    timer->expires = TICKS_NEVER;
}

static inline bool timer_running(const KernelTimer *timer)
{
    return timer->expires != TICKS_NEVER;
}
