/* The socket that a diagnosis centres on, as the sentences about it need it. */
#pragma once

#include "explain/limit.h"
#include "explain/observe/diagnosis.h"
#include "explain/observe/explain_words.h"

typedef struct Focus {
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    Phrases *phrases;
    EndRef end;
    const char *sender;
    const char *peer;
    const LinkSpec *link; /* NULL within one host */
    SimTime round_trip;
    double whole; /* seconds */
} Focus;

/* The diagnosis has a connection. */
static inline Focus focus_of(const Diagnosis *diagnosis, Phrases *phrases)
{
    const Scenario *scenario = diagnosis->scenario;
    const EndRef end = {diagnosis->connection, diagnosis->sender};
    int link = limiting_link(scenario, diagnosis->summary, diagnosis->connection);
    return (Focus){diagnosis,
                   scenario,
                   phrases,
                   end,
                   end_process_name(scenario, end),
                   end_process_name(scenario, end_peer(end)),
                   link == NO_LINK ? NULL : &scenario->links[link],
                   2 * scenario_route_delay(scenario, end.connection),
                   time_to_s(diagnosis->summary->end - diagnosis->summary->start)};
}
