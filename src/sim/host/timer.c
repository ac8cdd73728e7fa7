/* Kernel timers, which fire on ticks as softirq work on the first CPU. */
#include "sim/host/host.h"

enum {
    WHEEL_SLOTS = 63,
    WHEEL_LEVEL_BITS = 3
};

/* Linux 4.8 and later (calc_index): a longer timer goes in a coarser level of the wheel, and is
 * rounded up there so as never to be early. So even a short one gains a tick. */
static Ticks wheel_expiry(Ticks now, Ticks length)
{
    int shift = 0;
    while (length >= (Ticks)WHEEL_SLOTS << shift)
        shift += WHEEL_LEVEL_BITS;
    return (((now + length) >> shift) + 1) << shift;
}

Ticks timer_expiry(TimerRounding rounding, Ticks now, Ticks length)
{
    return rounding == ROUNDING_WHEEL ? wheel_expiry(now, length) : now + greatest(length, 1);
}

static void watch_first_timer(Host *host)
{
    if (host->timers.count == 0 || host->timer_work.raised)
        return;
    SimTime time = clock_time_of(&host->clock, heap_first(&host->timers)->key);
    event_schedule_by(host->queue, &host->timer_event, greatest(time, host->queue->now));
}

void timer_set(Host *host, KernelTimer *timer, Ticks expires)
{
    timer->expires = expires;
    if (heap_holds(&timer->node) && heap_key(&host->timers, &timer->node) <= expires)
        return;
    heap_set(&host->timers, &timer->node, expires, host->timers_armed++);
    if (heap_first(&host->timers)->node == &timer->node)
        watch_first_timer(host);
}

/* On the way, it puts right the timers that were stopped or moved later. */
static KernelTimer *first_due(Host *host)
{
    Ticks now = clock_ticks_at(&host->clock, host->queue->now);
    while (host->timers.count > 0 && heap_first(&host->timers)->key <= now) {
        KernelTimer *timer = OWNER_OF(heap_first(&host->timers)->node, KernelTimer, node);
        if (timer->expires <= now)
            return timer;
        if (timer_running(timer))
            heap_set(&host->timers, &timer->node, timer->expires, host->timers_armed++);
        else
            heap_remove(&host->timers, &timer->node);
    }
    return NULL;
}

static void run_one_timer(Work *work, Cpu *cpu)
{
    Host *host = OWNER_OF(work, Host, timer_work);
    KernelTimer *timer = first_due(host);
    if (timer) {
        heap_remove(&host->timers, &timer->node);
        timer_stop(timer);
        timer->fire(timer, cpu);
    }
    if (first_due(host))
        cpu_raise_first(cpu, work);
    else
        watch_first_timer(host);
}

static void look_at_timers(Event *event)
{
    Host *host = OWNER_OF(event, Host, timer_event);
    if (!first_due(host)) {
        watch_first_timer(host);
        return;
    }
    /* Timers run ahead of packet input. */
    cpu_raise_first(&host->cpus[0], &host->timer_work);
    cpu_interrupt(&host->cpus[0], &host->timer_work);
}

void host_init_timers(Host *host)
{
    host->timer_event.fire = look_at_timers;
    host->timer_work.run = run_one_timer;
}
