/* The FQ-CoDel queue (RFC 8290), with Linux's constants. Flows take turns, those that were idle
 * first, and CoDel (RFC 8289) drops from a flow whose packets have waited long for a while. */
#pragma once

#include "sim/net/packet.h"

typedef struct FqCodel FqCodel;

/* Takes over a packet that the queue has dropped. */
typedef void (*DropPacket)(void *owner, Packet *packet, Reason reason, SimTime now);

/* `salt` decides which flows share a bucket. The packets belong to the network. */
FqCodel *fq_codel_new(const LinkSpec *spec, uint64_t salt, DropPacket drop, void *owner);
void fq_codel_free(FqCodel *queue);

/* Until the packet is taken, its `departs` is `now`. Any packet may be dropped to make room. */
void fq_codel_add(FqCodel *queue, Packet *packet, SimTime now);

/* NULL if none is left. */
Packet *fq_codel_take(FqCodel *queue, SimTime now);

int64_t fq_codel_length(const FqCodel *queue);

/* Every packet that waits, in no order. Free the array, but not the packets. */
GPtrArray *fq_codel_packets(const FqCodel *queue);
