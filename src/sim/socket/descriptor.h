/* An entry of a process's descriptor table, with the calls that open and close its socket. A
 * process has one for each connection of the scenario that it takes part in. */
#pragma once

#include "sim/socket/connection.h"

/* The caller sets everything above `socket`, and the rest to zero. */
typedef struct Descriptor {
    const ConnectionSpec *spec;
    int connection;
    Side side;
    Flow *flow;           /* where a client connects */
    Listener *listener;   /* where a server accepts */
    Socket *socket;       /* the one that is open, or NULL */
    SocketOptions *early; /* set while none was open, and kept for the next; may be NULL */
    union {
        Work opener;    /* a client's */
        GList acceptor; /* a server's place among those that wait at its listener */
    };
} Descriptor;

static inline bool descriptor_is_opened_by_program(const Descriptor *descriptor)
{
    return descriptor->spec->ends[descriptor->side].opened_by_program;
}

/* Connects from the client's first CPU at time 0, with no call by its program. */
void descriptor_connect_at_start(Descriptor *descriptor);

/* Both of these first close the socket that is open. */
void descriptor_connect(Descriptor *descriptor, Cpu *cpu);
/* For the CPU's task. False if no connection is queued. */
bool descriptor_accept(Descriptor *descriptor, Cpu *cpu);

/* Keeps options for the next socket that is opened. */
void descriptor_set_early(Descriptor *descriptor, const SocketOptions *options);

void descriptor_close(Descriptor *descriptor, Cpu *cpu);
/* For a process that exits: the last to go closes its listener too, and whatever is queued there.
 */
void descriptor_release(Descriptor *descriptor, Cpu *cpu);

/* Frees what it holds, and leaves its socket alone. */
void descriptor_clear(Descriptor *descriptor);
