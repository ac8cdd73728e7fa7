#include "base/arithmetic.h"
#include "scenario/warnings/findings.h"
#include "sim/host/clock.h"

typedef enum {
    FLOOR_NONE,
    FLOOR_ONE_TICK,
    FLOOR_MIN_DELAY_TICKS,
    FLOOR_ACK_DELAY,
} Floor;

/* A time that the kernel keeps as a number of ticks. */
typedef struct TickTime {
    const char *path;
    Ticks (*to_ticks)(const TickClock *clock, SimTime length);
    Floor floor;
    const char *condition; /* empty for always */
} TickTime;

static const TickTime tick_times[] = {
    {"ack.delay", clock_whole_ticks, FLOOR_MIN_DELAY_TICKS, ""},
    {"ack.max_delay", clock_whole_ticks, FLOOR_ACK_DELAY, ""},
    {"ack.short_push_delay", clock_whole_ticks, FLOOR_ACK_DELAY, ""},
    {"retransmit.first", clock_whole_ticks, FLOOR_ONE_TICK, ""},
    {"retransmit.min", clock_whole_ticks, FLOOR_ONE_TICK, "retransmit.tail_loss_probe=false"},
    {"retransmit.max", clock_whole_ticks, FLOOR_ONE_TICK, ""},
    {"retransmit.variance_floor", clock_whole_ticks, FLOOR_NONE,
     "retransmit.microsecond_rtt=false"},
    {"retransmit.granularity", clock_whole_ticks, FLOOR_NONE, ""},
    {"retransmit.retry_when_locked", clock_ticks_covering, FLOOR_NONE, ""},
    {"persist.min", clock_whole_ticks, FLOOR_NONE, ""},
    {"persist.max", clock_whole_ticks, FLOOR_ONE_TICK, ""},
    {"scheduler.slice", clock_whole_ticks, FLOOR_ONE_TICK,
     "scheduler.rule=counter-lead|goodness|o1|decay-usage|round-robin"},
};

/* A constant that acts as another one when it lies beyond it. */
static const struct {
    const char *path;
    bool is_upper_limit;
    const char *limit;
    const char *condition;
} limits[] = {
    {"persist.min", true, "persist.max", ""},
    {"retransmit.min", true, "retransmit.max",
     "retransmit.tail_loss_probe=false input.prequeue=false"},
    {"retransmit.min", false, "retransmit.variance_floor",
     "retransmit.tail_loss_probe=false input.prequeue=false"},
    {"buffers.send_ceiling", false, "buffers.send_default",
     "loopback.route_buffer_mtus=0 buffers.whole_segments=false"},
};

/* A constant that loses to a larger one in one of its uses. */
static const struct {
    const char *path;
    const char *winner;
    const char *condition;
    const char *effect;
} partial_floors[] = {
    {"retransmit.min", "retransmit.variance_floor", "",
     "does not lower the retransmission timeout"},
    {"ack.delay", "ack.short_push_delay", "ack.delay_rule=gap-floored",
     "does not shorten the delay after a short segment with PSH"},
};

static int64_t constant(const char *path, const HostUse *host)
{
    return field_get(kernel_field(path), &host->spec->kernel);
}

static Ticks ack_delay_ticks(const KernelModel *kernel)
{
    return clock_whole_ticks(&(TickClock){.hz = kernel->clock.hz}, kernel->ack.delay);
}

static Finding clamp_to_ticks(const TickTime *row, SimTime given, const KernelModel *kernel)
{
    Ticks floor = row->floor == FLOOR_ONE_TICK;
    const char *winner = NULL;
    if (row->floor == FLOOR_ACK_DELAY && ack_delay_ticks(kernel) >= kernel->ack.min_delay_ticks) {
        floor = ack_delay_ticks(kernel);
        winner = "ack.delay clock.hz";
    } else if (row->floor == FLOOR_ACK_DELAY || row->floor == FLOOR_MIN_DELAY_TICKS) {
        floor = kernel->ack.min_delay_ticks;
        winner = "ack.min_delay_ticks clock.hz";
    }
    const TickClock clock = {.hz = kernel->clock.hz};
    Ticks asked = row->to_ticks(&clock, given);
    Ticks ticks = greatest(asked, floor);
    /* A tick need not be whole nanoseconds, so round to the time that gives these ticks back. */
    SimTime time = clock_time_of(&clock, ticks);
    time -= row->to_ticks(&clock, time) > ticks;
    const Quantity acts_as = {(double)time, UNIT_TIME};
    if (time == given)
        return (Finding){0};
    if (winner && asked < floor)
        return (Finding){.acts_as = acts_as, .terms = winner};
    return (Finding){NULL, acts_as, "it is counted in whole ticks", "clock.hz",
                     asked >= floor && asked > 0};
}

static Finding find_full_clamp(const char *path, const Field *field, const HostUse *host)
{
    const KernelModel *kernel = &host->spec->kernel;
    int64_t given = field_get(field, kernel);
    Unit unit = field->type == FIELD_TIME ? UNIT_TIME : UNIT_SIZE;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (!g_str_equal(limits[i].path, path) || !condition_holds(limits[i].condition, host))
            continue;
        int64_t limit = constant(limits[i].limit, host);
        if (limits[i].is_upper_limit ? given > limit : given < limit)
            return (Finding){.acts_as = {(double)limit, unit}, .terms = limits[i].limit};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tick_times); i++) {
        if (g_str_equal(tick_times[i].path, path) && condition_holds(tick_times[i].condition, host))
            return clamp_to_ticks(&tick_times[i], given, kernel);
    }
    Ticks delay = ack_delay_ticks(kernel);
    if (g_str_equal(path, "ack.min_delay_ticks") && delay > given)
        return (Finding){NULL, {(double)delay, UNIT_NONE}, NULL, "ack.delay clock.hz", true};
    return (Finding){0};
}

Finding clamp_find(const Field *field, const HostUse *host)
{
    g_autofree char *path = g_strconcat(field->group, ".", field->name, NULL);
    Finding full = find_full_clamp(path, field, host);
    if (is_found(full))
        return full;
    for (size_t i = 0; i < G_N_ELEMENTS(partial_floors); i++) {
        const char *winner = partial_floors[i].winner;
        if (g_str_equal(partial_floors[i].path, path) &&
            condition_holds(partial_floors[i].condition, host) &&
            constant(path, host) < constant(winner, host))
            return (Finding){partial_floors[i].effect, .terms = winner, .is_minor = true};
    }
    /* The estimate becomes half of itself plus half of the delay, each rounded down to ticks. */
    Ticks ticks = ack_delay_ticks(&host->spec->kernel);
    if (g_str_equal(path, "ack.delay") && ticks % 2 == 1 && ticks > 1 &&
        condition_holds("ack.delay_rule=pingpong", host))
        return (Finding){
            "is an odd number of ticks, and loses one when segments arrive close together",
            .terms = "ack.delay_rule clock.hz", .is_minor = true};
    return (Finding){0};
}
