/* What a socket needs to know of the device that its packets take. */
#pragma once

#include "sim/net/card.h"
#include "sim/net/loopback.h"

static inline int64_t route_mtu(const Endpoint *from)
{
    return from->card ? from->card->wire.spec->mtu : from->host->kernel->loopback.mtu;
}

static inline bool route_gathers(const Endpoint *from)
{
    return from->card ? from->card->model->offload.scatter_gather
                      : from->host->kernel->loopback.scatter_gather;
}

static inline bool route_needs_checksum(const Endpoint *from)
{
    return from->card ? !from->card->model->offload.checksum
                      : from->host->kernel->loopback.checksum;
}

static inline bool route_segments(const Endpoint *from)
{
    return from->card && from->card->model->offload.segmentation;
}

/* Takes the packet over. Loopback frees it at once, and so ignores its `held_charge`. */
static inline void route_send(Endpoint *from, Packet *packet, Reason reason, Cpu *cpu)
{
    packet->to = from->peer;
    packet->generation = from->generation;
    if (from->card)
        card_send(from, packet, reason, cpu);
    else
        loopback_send(from, packet, reason, cpu);
}
