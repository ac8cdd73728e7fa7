/* The journeys that cannot be worked out when a frame is sent: through routers, through fq_codel's
 * queues and over links that reorder. Each step is an event. */
#pragma once

#include "sim/net/wire.h"

/* Makes a wire that is not `direct` take this way. */
void transit_init(Wire *wire);
void transit_clear(Wire *wire);

/* Takes the packet over at `ready`, for a wire that has a fair queue. */
void transit_join_fair_queue(Wire *wire, Packet *packet, SimTime ready);
