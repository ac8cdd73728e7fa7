#include "scenario/warnings/clamps.h"

#include <glib.h>

#include "base/arithmetic.h"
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
    const char *condition; /* see conditions.h; empty for always */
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

static bool applies(const char *path, const char *condition, const char *to, const HostUse *host)
{
    g_autofree char *explanation =
        g_str_equal(path, to) ? condition_explain(condition, host) : NULL;
    return explanation != NULL;
}

/* Sets `*winner` to the constant that gives the floor, if one does. */
static Ticks floor_ticks(Floor floor, const KernelModel *kernel, const char **winner)
{
    Ticks delay = clock_whole_ticks(&(TickClock){.hz = kernel->clock.hz}, kernel->ack.delay);
    if (floor == FLOOR_NONE || floor == FLOOR_ONE_TICK)
        return floor == FLOOR_ONE_TICK;
    bool delay_wins = floor == FLOOR_ACK_DELAY && delay >= kernel->ack.min_delay_ticks;
    *winner = delay_wins ? "ack.delay" : "ack.min_delay_ticks";
    return delay_wins ? delay : kernel->ack.min_delay_ticks;
}

static char *explain_with_hz(const KernelModel *kernel, const char *winner)
{
    g_autofree char *hz = kernel_describe(kernel, "clock.hz");
    g_autofree char *other =
        winner ? kernel_describe(kernel, winner) : g_strdup("it is counted in whole ticks");
    return g_strconcat(other, " and ", hz, NULL);
}

static Clamp clamp_to_ticks(const TickTime *row, SimTime given, const KernelModel *kernel)
{
    const TickClock clock = {.hz = kernel->clock.hz};
    const char *winner = NULL;
    Ticks floor = floor_ticks(row->floor, kernel, &winner);
    Ticks asked = row->to_ticks(&clock, given);
    Ticks ticks = greatest(asked, floor);
    /* A tick need not be whole nanoseconds, so take the neighbour that gives these ticks. */
    SimTime acts_as = clock_time_of(&clock, ticks);
    acts_as -= row->to_ticks(&clock, acts_as) > ticks;
    if (acts_as == given)
        return (Clamp){0};
    return (Clamp){acts_as, explain_with_hz(kernel, asked < floor ? winner : NULL),
                   asked >= floor && asked > 0};
}

Clamp clamp_find(const Field *field, const HostUse *host)
{
    const KernelModel *kernel = &host->spec->kernel;
    g_autofree char *path = g_strconcat(field->group, ".", field->name, NULL);
    int64_t given = field_get(field, kernel);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (!applies(limits[i].path, limits[i].condition, path, host))
            continue;
        int64_t limit = field_get(kernel_field(limits[i].limit), kernel);
        if (limits[i].is_upper_limit ? given > limit : given < limit)
            return (Clamp){limit, kernel_describe(kernel, limits[i].limit), false};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tick_times); i++) {
        if (applies(tick_times[i].path, tick_times[i].condition, path, host))
            return clamp_to_ticks(&tick_times[i], given, kernel);
    }
    if (g_str_equal(path, "ack.min_delay_ticks")) {
        const char *winner = NULL;
        Ticks delay = floor_ticks(FLOOR_ACK_DELAY, kernel, &winner);
        if (delay > given)
            return (Clamp){delay, explain_with_hz(kernel, winner), true};
    }
    return (Clamp){0};
}

char *clamp_find_partial(const Field *field, const HostUse *host, const char **effect)
{
    const KernelModel *kernel = &host->spec->kernel;
    g_autofree char *path = g_strconcat(field->group, ".", field->name, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(partial_floors); i++) {
        *effect = partial_floors[i].effect;
        if (applies(partial_floors[i].path, partial_floors[i].condition, path, host) &&
            field_get(field, kernel) < field_get(kernel_field(partial_floors[i].winner), kernel))
            return kernel_describe(kernel, partial_floors[i].winner);
    }
    /* The estimate becomes half of itself plus half of the delay, each rounded down to ticks. */
    Ticks ticks = clock_whole_ticks(&(TickClock){.hz = kernel->clock.hz}, kernel->ack.delay);
    *effect = "is an odd number of ticks, and loses one when segments arrive close together";
    if (ticks % 2 == 1 && ticks > 1 && applies("ack.delay", "ack.delay_rule=pingpong", path, host))
        return explain_with_hz(kernel, "ack.delay_rule");
    return NULL;
}
