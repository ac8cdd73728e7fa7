/* Where on its route a packet's record was made. */
#include "sim/record/record.h"

static Hop hop_of(const Scenario *scenario, const Record *record)
{
    const Place *place = &record->place;
    Side sender = record->kind == RECORD_DROPPED ? side_other(place->side) : place->side;
    return connection_hop(&scenario->connections[place->connection], sender, record->segment.hop);
}

int record_link(const Scenario *scenario, const Record *record)
{
    bool by_link = record->reason == REASON_DROP_LOSS || record->reason == REASON_DROP_QUEUE ||
                   record->reason == REASON_DROP_CODEL;
    bool has_link = record->kind == RECORD_FORWARDED || (record->kind == RECORD_DROPPED && by_link);
    return has_link && scenario->connections[record->place.connection].hop_count > 0
               ? hop_of(scenario, record).link
               : NO_LINK;
}

int record_router(const Scenario *scenario, const Record *record)
{
    Hop hop = hop_of(scenario, record);
    return scenario->links[hop.link].nodes[hop.from];
}
