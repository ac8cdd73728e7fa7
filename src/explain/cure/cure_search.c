/* The smallest buffer that ends a stall; or without a stall, that gives nearly all that a buffer
 * can. Sizes double from the present one until a short run passes, and that step is then bisected.
 */
#include "base/text/human_text.h"
#include "explain/cure/cure_edit.h"
#include "explain/observe/explain_words.h"
#include "run/run.h"
#include "scenario/document/node.h"

enum {
    SHORT_RUN_EVENTS = 200000,
    LARGEST_SIZE = 16 << 20,
};

#define STALLED_SHARE 0.01 /* as for the summary's main cause */
#define NEARLY_ALL 0.95

/* A run that is cut short after a number of events, and is then judged by its second half. */
typedef struct ShortRun {
    Observer observer;
    const int *stopped;
    int connection;
    uint64_t events;
    SimTime from; /* TIME_NEVER in the first half */
    SimTime to;
    SimTime stalled;
    int64_t bytes;
} ShortRun;

typedef struct ShortRunResult {
    bool stalls;
    double bytes_per_s;
} ShortRunResult;

typedef struct Search {
    const Baseline *baseline;
    BufferSearch wanted;
    const int *stopped;
    double enough; /* the rate that passes; 0 if a short run passes by having no stall */
} Search;

static void observe(Observer *observer, const Record *record)
{
    ShortRun *short_run = (ShortRun *)observer;
    if (record->time < short_run->from || record->place.connection != short_run->connection)
        return;
    if (record->kind == RECORD_READ)
        short_run->bytes += record->call.bytes;
    else
        short_run->stalled += MAX(0, record->stall.end - MAX(record->stall.start, short_run->from));
}

static bool keep_going(void *context, SimTime now, uint64_t events)
{
    ShortRun *short_run = context;
    if (events >= short_run->events / 2)
        short_run->from = MIN(short_run->from, now);
    short_run->to = now;
    return (events < short_run->events || now == short_run->from) &&
           !g_atomic_int_get(short_run->stopped);
}

static EndRef end_with(const Search *search, OptionBit buffer)
{
    EndRef sender = search->wanted.sender;
    return buffer == OPTION_SNDBUF ? sender : (EndRef){sender.connection, side_other(sender.side)};
}

static const KernelModel *kernel_at(const Search *search, EndRef end)
{
    const Scenario *scenario = search->baseline->scenario;
    return &scenario->hosts[scenario_end_host(scenario, end.connection, end.side)].kernel;
}

/* What a program would pass to setsockopt to get the buffer that it has. */
static int64_t present_size(const Search *search, OptionBit buffer)
{
    EndRef end = end_with(search, buffer);
    const EndSummary *sizes =
        &search->baseline->diagnosis->summary->connections[end.connection].ends[end.side];
    int64_t size = buffer == OPTION_SNDBUF ? sizes->sndbuf : sizes->rcvbuf;
    return MAX(1, kernel_at(search, end)->buffers.doubled ? size / 2 : size);
}

static int64_t largest_size(const Search *search, OptionBit buffer)
{
    const KernelModel *kernel = kernel_at(search, end_with(search, buffer));
    return MIN(buffer == OPTION_SNDBUF ? kernel->buffers.send_max : kernel->buffers.receive_max,
               MAX(LARGEST_SIZE, 4 * present_size(search, buffer)));
}

/* Neither buffer is made smaller. */
static bool raises(const Search *search, OptionBit buffer, int64_t size)
{
    return (search->wanted.buffers & buffer) &&
           MIN(size, largest_size(search, buffer)) > present_size(search, buffer);
}

static cJSON *set_for(const Search *search, int64_t size)
{
    g_autoptr(Edit) edit = edit_new(search->baseline);
    for (OptionBit buffer = OPTION_SNDBUF; buffer <= OPTION_RCVBUF; buffer <<= 1) {
        const EditedEnd end = edit_end(edit, end_with(search, buffer));
        if (raises(search, buffer, size))
            edit_option_in_place(&end, buffer == OPTION_SNDBUF ? "sndbuf" : "rcvbuf",
                                 cJSON_CreateNumber((double)size));
    }
    return edit_difference(edit);
}

static void take_whole_run(ShortRun *short_run, const Summary *summary)
{
    short_run->from = summary->start;
    short_run->to = summary->end;
    short_run->stalled = 0;
    short_run->bytes = 0;
    for (int side = 0; side < 2; side++) {
        const DirectionSummary *from = &summary->connections[short_run->connection].from[side];
        short_run->bytes += from->bytes;
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            short_run->stalled += from->stalled[cause];
    }
}

static ShortRunResult try_size(const Search *search, int64_t size)
{
    const ShortRunResult failure = {.stalls = true};
    g_autoptr(cJSON) set = set_for(search, size);
    g_autoptr(Scenario) scenario = baseline_build(search->baseline, set, NULL);
    if (!scenario || g_atomic_int_get(search->stopped))
        return failure;
    int connection = search->wanted.sender.connection;
    int copies = scenario->processes[scenario->connections[connection].ends[0].process].copies;
    ShortRun short_run = {.observer = {RECORD_BIT(RECORD_STALL) | RECORD_BIT(RECORD_READ), observe},
                          .stopped = search->stopped,
                          .connection = connection,
                          .events = MAX(SHORT_RUN_EVENTS, 1000 * (uint64_t)copies),
                          .from = TIME_NEVER};
    Observer *observers[] = {&short_run.observer};
    g_autoptr(Summary) summary =
        scenario_run(scenario, &(RunOptions){observers, 1, keep_going, &short_run}, NULL);
    if (summary)
        take_whole_run(&short_run, summary);
    if (short_run.to <= short_run.from || (summary && summary->ended == ENDED_DEADLOCK))
        return failure;
    double length = time_to_s(short_run.to - short_run.from);
    return (ShortRunResult){time_to_s(short_run.stalled) / copies >= STALLED_SHARE * length,
                            (double)short_run.bytes / length};
}

static bool passes(const Search *search, int64_t size)
{
    ShortRunResult result = try_size(search, size);
    return search->enough > 0 ? result.bytes_per_s >= search->enough : !result.stalls;
}

/* 0 if no size above `fails` passes. */
static int64_t smallest_passing(const Search *search, int64_t fails, int64_t largest)
{
    int64_t size = MIN(2 * fails, largest);
    for (; !passes(search, size); size = MIN(2 * size, largest)) {
        if (size == largest)
            return 0;
        fails = size;
    }
    /* The rate changes little with the size, so a rough size will do. */
    while (size - fails > (search->enough > 0 ? MAX(1, size / 64) : 1)) {
        int64_t middle = fails + (size - fails) / 2;
        *(passes(search, middle) ? &size : &fails) = middle;
    }
    return size;
}

static char *describe(const Search *search)
{
    const Scenario *scenario = search->baseline->scenario;
    g_autofree char *sender = cured_socket_words(scenario, end_with(search, OPTION_SNDBUF));
    g_autofree char *receiver = cured_socket_words(scenario, end_with(search, OPTION_RCVBUF));
    if (search->wanted.buffers == OPTION_SNDBUF)
        return g_strconcat("Raise SO_SNDBUF on ", sender, NULL);
    if (search->wanted.buffers == OPTION_RCVBUF)
        return g_strconcat("Raise SO_RCVBUF on ", receiver, NULL);
    return g_strconcat("Raise both SO_SNDBUF on ", sender, " and SO_RCVBUF on ", receiver, NULL);
}

void cure_search(const Baseline *baseline, Cure *cure, const int *stopped)
{
    Search search = {baseline, cure->search, stopped, 0};
    g_autofree char *action = describe(&search);
    int64_t present = INT64_MAX;
    int64_t largest = 0;
    for (OptionBit buffer = OPTION_SNDBUF; buffer <= OPTION_RCVBUF; buffer <<= 1) {
        if (!(cure->search.buffers & buffer))
            continue;
        if (!raises(&search, buffer, INT64_MAX)) {
            cure->description = g_steal_pointer(&action);
            cure->obstacle = g_strdup("the kernel lets a program ask for no more than it has");
            return;
        }
        present = MIN(present, present_size(&search, buffer));
        largest = MAX(largest, largest_size(&search, buffer));
    }
    bool stalls = baseline->diagnosis->bottleneck == BOTTLENECK_STALLS;
    if (!stalls)
        search.enough = NEARLY_ALL * try_size(&search, largest).bytes_per_s;
    bool can_help = stalls || (search.enough > 0 && !passes(&search, present));
    int64_t found = can_help ? smallest_passing(&search, present, largest) : 0;
    bool doubled = true;
    for (OptionBit buffer = OPTION_SNDBUF; buffer <= OPTION_RCVBUF; buffer <<= 1)
        doubled &= !(cure->search.buffers & buffer) ||
                   kernel_at(&search, end_with(&search, buffer))->buffers.doubled;
    const char *const verdicts[2][2] = {
        {"the most tried", "the least that gives 95% of what any size does"},
        {"the most tried: no size ended the stall",
         "the least that ended the stall in short trials"}};
    g_autofree char *size = human_number((double)(found ? found : largest));
    cure->set = set_for(&search, found ? found : largest);
    if (found && cure->search.buffers == (OPTION_SNDBUF | OPTION_RCVBUF) &&
        !(raises(&search, OPTION_SNDBUF, found) && raises(&search, OPTION_RCVBUF, found)))
        cure->obstacle = g_strdup("raising one of the two buffers is enough");
    cure->description =
        g_strdup_printf("%s to %s%s (%s)", action, size,
                        doubled ? ", which the kernel doubles" : "", verdicts[stalls][found > 0]);
}
