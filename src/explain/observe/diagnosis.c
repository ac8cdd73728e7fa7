#include "explain/observe/diagnosis.h"

/* A link or a process that is busy for this share of the time is the bottleneck. */
#define SATURATED 0.85
/* Stalls that take less are not what sets the rate. */
#define MINOR 0.1

Diagnosis *diagnosis_new(const Scenario *scenario)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){.scenario = scenario,
                             .time_use = time_use_new(scenario),
                             .examples = stall_examples_new(scenario),
                             .connection = NOWHERE};
    first_marks_init(&diagnosis->first_marks, scenario);
    diagnosis->observers[0] = time_use_observer(diagnosis->time_use);
    diagnosis->observers[1] = stall_examples_observer(diagnosis->examples);
    diagnosis->observers[2] = &diagnosis->first_marks.observer;
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    time_use_free(diagnosis->time_use);
    stall_examples_free(diagnosis->examples);
    first_marks_clear(&diagnosis->first_marks);
    summary_free(diagnosis->summary);
    g_free(diagnosis);
}

static void choose_busiest_end(Diagnosis *diagnosis)
{
    int64_t most = -1;
    for (int i = 0; i < diagnosis->scenario->connection_count; i++) {
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            int64_t bytes = diagnosis->summary->connections[i].from[side].bytes;
            if (bytes > most) {
                most = bytes;
                diagnosis->connection = i;
                diagnosis->sender = side;
            }
        }
    }
}

static int largest(const double *values, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++) {
        if (values[i] > values[best])
            best = i;
    }
    return best;
}

static Bottleneck find_bottleneck(Diagnosis *diagnosis, double whole)
{
    const EndTime *ends = diagnosis->time.ends;
    const EndTime *sender = &ends[diagnosis->sender];
    Use most = largest(diagnosis->time.used, USE_COUNT);
    if (MAX(ends[0].link_busy, ends[1].link_busy) >= SATURATED * whole)
        return BOTTLENECK_LINK;
    diagnosis->slow_end = ends[SIDE_SERVER].in_application > ends[SIDE_CLIENT].in_application;
    if (most == USE_APPLICATION || ends[diagnosis->slow_end].in_application >= SATURATED * whole)
        return BOTTLENECK_APPLICATION;
    diagnosis->slow_end = ends[SIDE_SERVER].on_cpu > ends[SIDE_CLIENT].on_cpu;
    int host = scenario_end_host(diagnosis->scenario, diagnosis->connection, diagnosis->slow_end);
    if (most == USE_CPU ||
        (diagnosis->summary->hosts[host].cpu_busy >= SATURATED &&
         ends[diagnosis->slow_end].on_cpu >= whole / 2) ||
        ends[diagnosis->slow_end].on_cpu >= SATURATED * whole)
        return BOTTLENECK_CPU;
    SendLimit send_limit = 1 + largest(sender->limited + 1, SEND_LIMIT_COUNT - 1);
    bool has_link = diagnosis->scenario->connections[diagnosis->connection].link != NO_LINK;
    if (!has_link || (most == USE_OTHER && sender->limited[send_limit] < whole / 2))
        return BOTTLENECK_OTHER;
    diagnosis->send_limit = sender->limited[send_limit] >= whole / 4 ? send_limit : SEND_LIMIT_NONE;
    return BOTTLENECK_ROUND_TRIPS;
}

void diagnosis_finish(Diagnosis *diagnosis, Summary *summary)
{
    double whole = time_to_s(summary->end - summary->start);
    diagnosis->summary = summary;
    diagnosis->typical = stall_examples_typical(diagnosis->examples, summary->stalls.main_cause);
    if (diagnosis->typical) {
        diagnosis->connection = diagnosis->typical->place.connection;
        diagnosis->sender = diagnosis->typical->place.side;
    } else {
        choose_busiest_end(diagnosis);
    }
    if (diagnosis->connection == NOWHERE) {
        diagnosis->time.used[USE_APPLICATION] = whole;
        diagnosis->bottleneck = BOTTLENECK_APPLICATION;
        return;
    }
    diagnosis->time = time_use_of(diagnosis->time_use, diagnosis->connection, summary->end);
    double stalled = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        stalled += diagnosis->time.stalled[cause];
    diagnosis->bottleneck = diagnosis->typical && stalled >= MINOR * whole
                                ? BOTTLENECK_STALLS
                                : find_bottleneck(diagnosis, whole - stalled);
}

const char *bottleneck_name(Bottleneck bottleneck)
{
    static const char *const names[] = {"stalls",      "link",        "cpu",
                                        "application", "round-trips", "other"};
    return names[bottleneck];
}

const char *send_limit_name(SendLimit send_limit)
{
    static const char *const names[] = {"none", "sndbuf", "peer-window", "cwnd", "nagle", "drain"};
    return names[send_limit];
}
