/* A checked scenario: the simulation's whole input. Names are resolved to indices, and models
 * to plain structs with their patches and overrides applied. A run never changes it. */
#pragma once

#include "model/hardware.h"
#include "model/kernel.h"
#include "model/program.h"

typedef enum {
    SIDE_CLIENT,
    SIDE_SERVER
} Side;

static inline Side side_other(Side side)
{
    return side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
}

typedef struct HostSpec {
    char *name;
    char *kernel_name;
    char *machine_name;
    char *card_name;    /* NULL for the default card */
    char **patches;     /* ends with NULL */
    KernelModel kernel; /* includes the host's hz and loopback_mtu */
    MachineModel machine;
    CardModel card;
    int cpus;
    SimTime tick_offset; /* how long before time 0 the host's clock started */
} HostSpec;

typedef struct LinkSpec {
    char *name;
    int hosts[2];
    int64_t bits_per_s;
    SimTime delay;
    SimTime jitter; /* a uniform addition to the delay; frames stay in order */
    int64_t mtu;
    int64_t queue;
    double loss;
    int64_t switches; /* store-and-forward hops: each adds a frame's sending time to its delay */
    /* Frames to lose on purpose, by the sending host: positions from 1, ascending. */
    int64_t *drops[2];
    int drop_count[2];
} LinkSpec;

typedef enum {
    TRANSPORT_TCP,
    TRANSPORT_UNIX,
    TRANSPORT_UDP
} Transport;

typedef struct EndSpec {
    int process;
    int slot; /* this end's index in that process's `ends` */
    SocketOptions options;
    bool opened_by_program; /* its program has connect or accept steps for this end */
} EndSpec;

enum {
    NO_LINK = -1
};

/* It has as many copies as its two processes; copy i joins copy i of each. */
typedef struct ConnectionSpec {
    char *name;
    Transport transport;
    bool ipv6;
    int link;        /* NO_LINK within one host */
    EndSpec ends[2]; /* by Side */
    SocketOptions listener;
} ConnectionSpec;

typedef struct EndRef {
    int connection;
    Side side;
} EndRef;

enum {
    COUNTER_FULL = -1
};

typedef struct ProcessSpec {
    char *name;
    int host;
    int copies;
    bool background;
    int nice;
    int64_t counter;   /* ticks left of its first timeslice, or COUNTER_FULL */
    SimTime sleep_avg; /* the O(1) scheduler's credit at the start */
    Program program;
    EndRef *ends;
    int end_count;
} ProcessSpec;

/* Pauses between one process's marks, and the runs of marks that follow them. */
typedef struct BurstSpec {
    char *name;
    int mark;
    SimTime shortest; /* of a pause */
    SimTime longest;
    SimTime gap; /* an interval this long ends a burst; at most `shortest` */
} BurstSpec;

/* A number that is derived from the summary. */
typedef struct FigureSpec {
    char *name;
    char *expression;  /* over summary paths, with the parameters' values written in */
    char *unit;        /* may be NULL */
    char *description; /* may be NULL */
} FigureSpec;

typedef struct Scenario {
    char *title;       /* may be NULL */
    char *description; /* may be NULL */
    SimTime duration;
    SimTime warmup;
    uint64_t seed;
    HostSpec *hosts;
    int host_count;
    LinkSpec *links;
    int link_count;
    ConnectionSpec *connections;
    int connection_count;
    ProcessSpec *processes;
    int process_count;
    SequenceSpec *sequences;
    int sequence_count;
    char **marks;
    int mark_count;
    /* The simulation reads neither of these. */
    int burst_count;
    BurstSpec *bursts;
    FigureSpec *figures;
    int figure_count;
} Scenario;

/* It can wake nobody and does not keep the run going, so it has no part in a deadlock. */
static inline bool process_is_bystander(const ProcessSpec *process)
{
    return process->background && process->end_count == 0;
}

static inline int scenario_connection_copies(const Scenario *scenario, int connection)
{
    return scenario->processes[scenario->connections[connection].ends[SIDE_CLIENT].process].copies;
}

/* The host that one end of a connection runs on. */
static inline int scenario_end_host(const Scenario *scenario, int connection, Side side)
{
    return scenario->processes[scenario->connections[connection].ends[side].process].host;
}
