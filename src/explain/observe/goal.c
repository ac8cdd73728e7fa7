#include "explain/observe/goal.h"

#include <string.h>

#include "base/text/input_error.h"
#include "base/text/nearest.h"
#include "scenario/names.h"
#include "summary/summary_walk.h"

/* Two marks whose work takes times within this ratio stand for the same work. */
#define ALIKE 1.1

/* Processes that chains of connections join. */
typedef struct Parties {
    const Scenario *scenario;
    const Summary *summary;
    int *leader;      /* by process: one process that stands for its party */
    bool *foreground; /* by leader */
    int most_stalled; /* a leader, or NOWHERE if no party in the foreground stalls */
} Parties;

typedef struct Candidate {
    int mark;
    int process;
    int rank;
    double busy; /* the time that its work takes in all */
    bool has_start;
} Candidate;

SimTime connection_stalled(const ConnectionSummary *connection, StallCause cause)
{
    SimTime total = 0;
    for (StallCause each = 0; each < CAUSE_COUNT; each++) {
        if (cause == CAUSE_NONE || cause == each)
            total += connection->from[0].stalled[each] + connection->from[1].stalled[each];
    }
    return total;
}

static int leader_of(const Parties *parties, int process)
{
    int *leader = parties->leader;
    while (leader[process] != process)
        process = leader[process] = leader[leader[process]];
    return process;
}

static int party_of_connection(const Parties *parties, int connection)
{
    return leader_of(parties, parties->scenario->connections[connection].ends[0].process);
}

static void find_parties(Parties *parties)
{
    const Scenario *scenario = parties->scenario;
    for (int i = 0; i < scenario->process_count; i++)
        parties->leader[i] = i;
    for (int i = 0; i < scenario->connection_count; i++)
        parties->leader[party_of_connection(parties, i)] =
            leader_of(parties, scenario->connections[i].ends[1].process);
    for (int i = 0; i < scenario->process_count; i++)
        parties->foreground[leader_of(parties, i)] |= !scenario->processes[i].background;
    double most = (double)(parties->summary->end - parties->summary->start) / 100;
    for (int i = 0; i < scenario->connection_count; i++) {
        double stalled = (double)connection_stalled(&parties->summary->connections[i], CAUSE_NONE) /
                         scenario_connection_copies(scenario, i);
        if (stalled > most && parties->foreground[party_of_connection(parties, i)]) {
            most = stalled;
            parties->most_stalled = party_of_connection(parties, i);
        }
    }
}

static bool opens_block(StepKind kind)
{
    return kind == STEP_REPEAT || kind == STEP_FOREVER || kind == STEP_EACH || kind == STEP_SERVE ||
           kind == STEP_SPAWN;
}

/* A server's marks count its clients' pauses as work, so a client's are the better. */
static int rank_of(const Parties *parties, const Candidate *candidate)
{
    int party = leader_of(parties, candidate->process);
    return 4 * parties->foreground[party] + 2 * (party == parties->most_stalled) +
           (candidate->busy > 0 && is_client(&parties->scenario->processes[candidate->process]));
}

static bool is_better(const Summary *summary, const Candidate *one, const Candidate *best)
{
    if (best->mark == NOWHERE || one->rank != best->rank)
        return best->mark == NOWHERE || one->rank > best->rank;
    if (one->busy > best->busy * ALIKE || best->busy > one->busy * ALIKE)
        return one->busy > best->busy;
    if (one->has_start != best->has_start)
        return one->has_start;
    return summary->marks[one->mark].count > ALIKE * (double)summary->marks[best->mark].count;
}

/* A mark that was never timed stands for all of its program if no data moves after it. */
static double busy_time(const Parties *parties, int process, int mark, bool is_last)
{
    const Summary *summary = parties->summary;
    const LatencySummary *latency = &summary->marks[mark].latency;
    if (latency->count > 0)
        return (double)latency->count * (double)latency->p50;
    return is_last ? (double)MIN(summary->processes[process].finished, summary->end) : 0;
}

/* A mark stands for work only if data moves before it, or in its loop. */
static void consider_marks(const Parties *parties, int process, int wanted, Candidate *best)
{
    const Program *program = &parties->scenario->processes[process].program;
    /* Its marks count what it has put into a buffer, and a larger buffer would pass for a cure. */
    if (wanted == NOWHERE && only_writes(program))
        return;
    int first_move = program->step_count;
    int last_move = -1;
    for (int i = 0; i < program->step_count; i++) {
        if (moves_data(program->steps[i].kind)) {
            first_move = MIN(first_move, i);
            last_move = i;
        }
    }
    for (int i = 0, block_end = -1; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        block_end = MAX(block_end, opens_block(step->kind) ? step->partner : i);
        if (step->kind != STEP_MARK ||
            (wanted == NOWHERE ? first_move > block_end : step->mark != wanted))
            continue;
        Candidate candidate = {step->mark, process, 0,
                               busy_time(parties, process, step->mark, block_end >= last_move),
                               step->has_start};
        candidate.rank = rank_of(parties, &candidate);
        if (is_better(parties->summary, &candidate, best))
            *best = candidate;
    }
}

static Candidate best_mark(const Parties *parties, int wanted)
{
    Candidate best = {.mark = NOWHERE, .process = NOWHERE};
    for (int i = 0; i < parties->scenario->process_count; i++)
        consider_marks(parties, i, wanted, &best);
    return best;
}

/* Whether a connection without marks matters more. */
static bool is_beside_the_point(const Parties *parties, const Candidate *candidate)
{
    int party = leader_of(parties, candidate->process);
    if (parties->most_stalled != NOWHERE)
        return party != parties->most_stalled;
    for (int i = 0; i < parties->scenario->connection_count; i++) {
        if (!parties->foreground[party] && parties->foreground[party_of_connection(parties, i)])
            return true;
    }
    return false;
}

/* Without marks, a client that asks, reads and sleeps does its work between its sleeps. */
static int find_pacer(const Scenario *scenario, const bool *has_process)
{
    for (int i = 0; i < scenario->process_count; i++) {
        const Program *program = &scenario->processes[i].program;
        if (has_process[i] && is_asking_client(&scenario->processes[i]) &&
            !program->has_event_loop && program_has_step(program, STEP_SLEEP, NOWHERE))
            return i;
    }
    return NOWHERE;
}

/* Beside requests and their answers, a transfer to or from the same server is a competitor. */
static void leave_out_transfers(const Scenario *scenario, Goal *goal)
{
    if (goal->mark == NOWHERE || !is_asking_client(&scenario->processes[goal->pacer]))
        return;
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *process = &scenario->processes[i];
        if (is_side_transfer(scenario, process, goal->mark))
            goal->has_process[i] = goal->has_connection[process->ends[0].connection] = false;
    }
}

static bool paces_like(const Scenario *scenario, const Goal *goal, int process)
{
    if (goal->pacer == NOWHERE || !goal->has_process[process])
        return false;
    const ProcessSpec *first = &scenario->processes[goal->pacer];
    const ProcessSpec *other = &scenario->processes[process];
    bool shares_mark =
        goal->mark != NOWHERE && program_has_step(&other->program, STEP_MARK, goal->mark);
    return (shares_mark && is_client(first) == is_client(other)) || process == goal->pacer ||
           (is_asking_client(first) && is_asking_client(other) && writes_first(&other->program));
}

/* Without a mark: the parties in the foreground, unless the others' bytes would drown a stall. */
static void choose_parties_by_bytes(const Parties *parties, bool *chosen)
{
    const Scenario *scenario = parties->scenario;
    double stalled_bytes = 0;
    double bytes = 0;
    bool any = false;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = parties->summary->connections[i].from;
        int party = party_of_connection(parties, i);
        double moved = parties->foreground[party] ? (double)(from[0].bytes + from[1].bytes) : 0;
        any |= parties->foreground[party];
        bytes += moved;
        stalled_bytes +=
            connection_stalled(&parties->summary->connections[i], CAUSE_NONE) ? moved : 0;
    }
    bool is_drowned = parties->most_stalled != NOWHERE && stalled_bytes < bytes / 2;
    for (int i = 0; i < scenario->connection_count; i++) {
        int party = party_of_connection(parties, i);
        chosen[party] =
            is_drowned ? party == parties->most_stalled : parties->foreground[party] || !any;
    }
}

static const char *metric_path(const char *metric)
{
    bool is_directed = g_str_has_prefix(metric, "min:") || g_str_has_prefix(metric, "max:");
    return is_directed ? metric + strlen("min:") : metric;
}

/* Times and troubles. */
static bool is_better_low(const char *metric)
{
    if (metric_path(metric) != metric)
        return g_str_has_prefix(metric, "min:");
    return g_regex_match_simple("^stalls\\.|_ms(\\.|$)|(?<!per)_s$|(drops|losses|retransmits)$",
                                metric, 0, 0);
}

bool goal_check(const Scenario *scenario, const char *mark, const char *metric, GError **error)
{
    if (mark && metric)
        return input_fail(error, "give a mark or a metric to judge by, not both");
    if (mark)
        return scenario_find_mark(scenario, mark, error) != NOWHERE;
    g_autoptr(Summary) empty = summary_new(scenario);
    SummaryValue value;
    if (!metric ||
        (summary_find(scenario, empty, metric_path(metric), &value) && value.type != VALUE_TEXT))
        return true;
    g_auto(GStrv) paths = summary_paths(scenario);
    g_autofree char *hint = nearest_hint(metric_path(metric), (const char *const *)paths);
    g_autofree char *quoted = input_quote(metric_path(metric));
    return input_fail(error, "the summary has no number %s; %s", quoted, hint);
}

/* The mark that a path such as "marks.NAME.per_s" is about. */
static int mark_of_metric(const Scenario *scenario, const char *metric)
{
    g_auto(GStrv) parts = g_strsplit(metric ? metric_path(metric) : "", ".", 3);
    bool is_of_mark = parts[0] && parts[1] && g_str_equal(parts[0], "marks");
    return is_of_mark ? scenario_find_mark(scenario, parts[1], NULL) : NOWHERE;
}

Goal goal_choose(const Scenario *scenario, const Summary *summary, const char *mark,
                 const char *metric)
{
    g_autofree int *leader = g_new(int, scenario->process_count);
    g_autofree bool *foreground = g_new0(bool, scenario->process_count);
    Parties parties = {scenario, summary, leader, foreground, NOWHERE};
    find_parties(&parties);
    int wanted = mark ? scenario_find_mark(scenario, mark, NULL) : mark_of_metric(scenario, metric);
    if (wanted == NOWHERE && scenario->connection_count == 0 && scenario->mark_count > 0)
        wanted = 0;
    Candidate best = best_mark(&parties, wanted);
    if (best.mark != NOWHERE && wanted == NOWHERE && is_beside_the_point(&parties, &best))
        best.mark = NOWHERE;

    g_autofree bool *chosen = g_new0(bool, scenario->process_count);
    if (best.mark == NOWHERE)
        choose_parties_by_bytes(&parties, chosen);
    for (int i = 0; best.mark != NOWHERE && i < scenario->process_count; i++)
        chosen[leader_of(&parties, i)] |=
            program_has_step(&scenario->processes[i].program, STEP_MARK, best.mark);
    Goal goal = {.mark = best.mark,
                 .has_process = g_new(bool, scenario->process_count),
                 .has_connection = g_new(bool, scenario->connection_count),
                 .metric = metric ? g_strdup(metric_path(metric)) : NULL,
                 .lower_is_better = metric && is_better_low(metric)};
    for (int i = 0; i < scenario->process_count; i++)
        goal.has_process[i] = chosen[leader_of(&parties, i)];
    for (int i = 0; i < scenario->connection_count; i++)
        goal.has_connection[i] = chosen[party_of_connection(&parties, i)];
    goal.pacer = best.mark == NOWHERE ? find_pacer(scenario, goal.has_process) : best.process;
    leave_out_transfers(scenario, &goal);
    goal.paces = g_new(bool, scenario->process_count);
    for (int i = 0; i < scenario->process_count; i++)
        goal.paces[i] = paces_like(scenario, &goal, i);
    return goal;
}

void goal_clear(Goal *goal)
{
    g_clear_pointer(&goal->paces, g_free);
    g_clear_pointer(&goal->has_process, g_free);
    g_clear_pointer(&goal->has_connection, g_free);
    g_clear_pointer(&goal->metric, g_free);
}

int64_t goal_work(const Goal *goal, const Scenario *scenario, const Summary *summary)
{
    if (goal->mark != NOWHERE)
        return summary->marks[goal->mark].count;
    int64_t bytes = 0;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        bytes += goal->has_connection[i] ? from[0].bytes + from[1].bytes : 0;
    }
    return bytes;
}
