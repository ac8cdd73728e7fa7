/* A host's network card on one link: it cuts large packets into frames, and decides when the
 * host hears of frames that have arrived or left. Its interrupts go to the first CPU. */
#pragma once

#include "sim/net/wire.h"

typedef struct SentFrame {
    SimTime left;
    Endpoint *from;
    uint32_t generation;
    int32_t charge;
} SentFrame;

typedef struct Card {
    Host *host;
    Network *network;
    const CardModel *model;
    Wire *wire; /* outgoing */
    bool interrupts_at_once;
    /* A veth pair: it takes a frame once at most one is ahead of it, and the receiver gets the
     * sender's pages in place of a driver's buffer. */
    bool is_virtual;
    bool interrupt_unpaid;
    PacketList arrived; /* the host has not been told yet */
    PacketList taken;   /* by the interrupt handler, for input */
    Work input;
    Event handler;
    SimTime last_interrupt;
    Ring sent;           /* frames whose completion the host will hear of */
    uint32_t completed;  /* how many of those have left */
    uint32_t reported;   /* and how many of them the handler has seen */
    int64_t since_batch; /* frames sent since one last asked for an interrupt */
    Event completion;
    Event completion_delay;
    RandomStream jitter;
} Card;

/* Makes the card of the host that sends on `hop`, and joins it to both wires of that link. */
void card_init(Card *card, Host *host, Network *network, Hop hop);
void card_clear(Card *card);

void card_send(Endpoint *from, Packet *packet, Reason reason, Cpu *cpu);

/* For a fair queue, which has dropped the frame or begun to send it. It is gone at `time`. */
void card_note_departure(Card *card, const Packet *frame, SimTime time);

/* For the wire, as the last thing that its event does. */
void card_receive(Card *card, Packet *packet);

bool card_is_quiet(const Card *card);
