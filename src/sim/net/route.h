/* What a socket needs to know of the device that its packets take. */
#pragma once

#include "sim/net/card.h"
#include "sim/net/loopback.h"

static inline int64_t route_mtu(const Endpoint *from)
{
    return from->card ? from->card->wire->spec->mtu : from->host->kernel->loopback.mtu;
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

/* Loopback hands the receiver the sender's own pages. A driver has a buffer for each frame. */
static inline bool route_shares_pages(const Endpoint *endpoint)
{
    return !endpoint->card;
}

/* Whether a received packet has its data in pages, apart from its headers. */
static inline bool route_delivers_pages(const Endpoint *endpoint)
{
    return !endpoint->card || endpoint->card->is_virtual;
}

/* The sender has freed its data before `seq`, so the receiver alone refers to those pages. */
static inline void route_release_pages(Endpoint *from, int64_t seq)
{
    if (route_shares_pages(from))
        from->peer->unshared_to = seq;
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
