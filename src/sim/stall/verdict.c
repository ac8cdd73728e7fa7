#include "sim/stall/verdict.h"

StallCause stall_main_cause(const Scenario *scenario, const Summary *summary)
{
    bool matters = false;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        int copies = scenario_connection_copies(scenario, i);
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
