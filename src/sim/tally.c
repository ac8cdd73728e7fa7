/* The parts of the summary that can be known only at the end of a run. */
#include "sim/stall/stall.h"
#include "sim/world.h"

static bool waits_for_another(const Task *task)
{
    return task->state == PROCESS_BLOCKED && !event_pending(&task->alarm);
}

static bool is_deadlocked(const World *world)
{
    const Scenario *scenario = world->scenario;
    for (int i = 0; i < world->process_count; i++) {
        const Process *process = &world->processes[i];
        if (process->task.state != PROCESS_ENDED && !waits_for_another(&process->task) &&
            !process_is_bystander(process->spec))
            return false;
    }
    for (int i = 0; i < scenario->host_count; i++) {
        if (host_has_softirq_work(&world->hosts[i]))
            return false;
    }
    for (int i = 0; i < 2 * scenario->link_count; i++) {
        if (!card_is_quiet(&world->cards[i]))
            return false;
    }
    for (int i = 0; i < world->channel_count; i++) {
        if (channel_can_progress(&world->channels[i]))
            return false;
    }
    return world->foreground_left > 0;
}

/* Some kernels wake a sleeper for nothing, so the time at which it last blocked will not do. */
static SimTime stuck_since(const Process *process)
{
    return process->task.state == PROCESS_ENDED ? process->task.since : process->moved_at;
}

/* It begins when the last process gets stuck or ends, or the last other stall is over. */
static void count_deadlock(World *world)
{
    StallRecord stall = {.cause = CAUSE_DEADLOCK,
                         .end = world->ledger.end,
                         .released_by = TIMER_NONE,
                         .unfinished = true,
                         .rival = NOWHERE};
    const Process *last = NULL;
    for (int i = 0; i < world->process_count; i++) {
        const Process *process = &world->processes[i];
        if (process_is_bystander(process->spec))
            continue;
        stall.start = greatest(stall.start, stuck_since(process));
        if (process->task.state == PROCESS_BLOCKED && (!last || process->moved_at > last->moved_at))
            last = process;
    }
    for (int i = 0; i < world->channel_count; i++)
        stall.start = greatest(stall.start, world->channels[i].stalled_until);
    g_assert(last);
    const ProcessEnd *end = last->end ? last->end : &last->ends[0];
    Place place = last->task.place;
    place.connection = end->channel->index;
    place.side = end->side;
    stall.writer = last->task.waiting;
    world->ledger.summary->ended = ENDED_DEADLOCK;
    ledger_add_stall(&world->ledger, &stall, &place, world->ledger.end);
}

static void tally_processes(World *world)
{
    for (int i = 0; i < world->process_count; i++) {
        const Task *task = &world->processes[i].task;
        ProcessSummary *summary = &world->ledger.summary->processes[task->place.process];
        bool ended = task->state == PROCESS_ENDED && task->since <= world->ledger.end;
        if (!ended && summary->finished != TIME_NEVER && task->state == PROCESS_BLOCKED)
            summary->waiting = task->waiting;
        summary->finished = greatest(summary->finished, ended ? task->since : TIME_NEVER);
    }
}

static void tally_marks(World *world)
{
    for (int i = 0; i < world->scenario->mark_count; i++) {
        const Histogram *intervals = &world->intervals[i];
        MarkSummary *mark = &world->ledger.summary->marks[i];
        mark->intervals = intervals->count;
        mark->p50 = histogram_percentile(intervals, 50);
        mark->p99 = histogram_percentile(intervals, 99);
        mark->max = intervals->max;
    }
}

/* Stalls matter if they take 1% of the time of some connection, on average over its copies. */
static StallCause main_cause(const World *world)
{
    const Scenario *scenario = world->scenario;
    const Summary *summary = world->ledger.summary;
    bool matters = false;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        int copies = scenario->processes[scenario->connections[i].ends[0].process].copies;
        double stalled = 0;
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            stalled += time_to_s(from[0].stalled[cause]) + time_to_s(from[1].stalled[cause]);
        matters |=
            stalled > 0 && stalled / copies >= time_to_s(summary->end - summary->start) / 100;
    }
    const SimTime *by_cause = summary->stalls.by_cause;
    matters |= by_cause[CAUSE_DEADLOCK] >= greatest((summary->end - summary->start) / 100, 1);
    StallCause largest = 0;
    for (int cause = 1; cause < CAUSE_COUNT; cause++) {
        if (by_cause[cause] > by_cause[largest])
            largest = cause;
    }
    return matters ? largest : CAUSE_NONE;
}

void world_tally(World *world)
{
    Summary *summary = world->ledger.summary;
    summary->start = world->ledger.start;
    summary->end = world->ledger.end;
    summary->events = world->queue.fired;
    if (summary->ended != ENDED_FINISHED && is_deadlocked(world))
        count_deadlock(world);
    for (int i = 0; summary->ended == ENDED_DURATION && i < world->process_count; i++)
        task_report_unfinished_wait(&world->processes[i].task, summary->end);
    for (int i = 0; i < world->channel_count; i++) {
        Channel *channel = &world->channels[i];
        if (summary->ended == ENDED_DURATION)
            stall_close_channel(channel, summary->end);
        for (Side side = SIDE_CLIENT; channel->copy == 0 && side <= SIDE_SERVER; side++)
            channel_describe_end(channel, side, &summary->connections[channel->index].ends[side]);
    }
    for (int i = 0; i < world->scenario->host_count; i++)
        summary->hosts[i].cpu_busy = host_busy_share(&world->hosts[i]);
    tally_processes(world);
    tally_marks(world);
    summary->stalls.main_cause = main_cause(world);
}
