/* What the rebuild is given, and what it has to guess. */
#pragma once

#include "diagnose/analysis/connection.h"
#include "diagnose/rebuild/dialogue.h"

typedef struct Evidence {
    const Dialogue *dialogue;
    /* The path, and in its excerpt the times to match. Figures that need packets are compared only
     * if it has some. */
    const CapturedConnection *captured;
    int clients;            /* that hold such a dialogue at once; at least 1 */
    bool shared_server;     /* one thread serves them all */
    const char *kernels[2]; /* the user's choice for each Side, or NULL */
} Evidence;

/* The lists of models/candidates.json. */
typedef enum {
    PREVALENCE_USUAL,
    PREVALENCE_IN_USE,
    PREVALENCE_RARE,
} Prevalence;

typedef struct KernelChoice {
    char *name;
    Basis basis;
    KernelModel model;
    bool has_sysctls;
    Prevalence prevalence;
    /* By the Side that it plays: in how many points its SYN differs from the captured one. */
    int unlikeness[2];
} KernelChoice;

typedef struct EndGuess {
    const KernelChoice *kernel;
    SocketOptions options;
    SimTime ack_delay;  /* in place of the kernel's, or 0 */
    double read_pace;   /* a factor on the pauses of a slow reader */
    double work_pace;   /* one on its other pauses */
    bool waitall;       /* it reads with MSG_WAITALL */
    bool polls;         /* its writes do not block */
    bool late_rcvbuf;   /* SO_RCVBUF is set after the handshake */
    bool keeps_cwnd;    /* after a pause */
    bool joins_writes;  /* each write that may continue the last one does */
    bool pauses_sooner; /* each pause has its `may_add` */
} EndGuess;

typedef struct Guess {
    EndGuess ends[2];
    SimTime overhead;  /* the part of each captured pause that the kernel took */
    SimTime hidden;    /* the part of each wait for an unseen peer that TCP took */
    SimTime cork_time; /* the part of each pause that a cork took, if the end has one */
    SimTime delay;     /* of the link, one way */
    int64_t bits_per_s;
    int64_t queue; /* 0 for the default */
    double loss;
    double reorder;
    SimTime reorder_delay;
    int seed;
} Guess;

/* What the packets' spacing gives, or else an ample rate. */
int64_t guess_link_rate(const Evidence *evidence);

/* Straight from the packets. */
Guess guess_first(const Evidence *evidence, const KernelChoice *const kernels[2]);

/* The dialogue with what the evidence leaves open settled as in the guess. */
Dialogue *guess_dialogue(const Evidence *evidence, const Guess *guess);

/* Whether it is a pause that a guess's `hidden` shortens. */
bool may_hide_a_stall(const Action *action);

/* The time for which that end's receive window, or its send buffer, held data back. */
SimTime time_held_by_window(const Tally *tally, Side receiver);
SimTime time_held_by_sndbuf(const Tally *tally, Side sender);
