/* What the files that propose cures share. */
#pragma once

#include "explain/cure/cure_edit.h"
#include "explain/observe/explain_words.h"

typedef struct Proposals {
    const Baseline *baseline;
    const Scenario *scenario;
    GPtrArray *cures;
    GArray *chosen; /* the indices of the connections to try them on, the central one first */
    const int *stopped;
} Proposals;

/* Adds a cure of one part, with no `set` yet. Takes `description`. */
Cure *propose(const Proposals *proposals, const char *kind, const char *place, char *description,
              int64_t value);

/* Whether that end's program ever sends on it. */
bool end_has_data(const Scenario *scenario, EndRef sender);

/* The ends of the chosen connections, for `index` from 0 to twice their number. */
static inline EndRef chosen_end(const Proposals *proposals, guint index)
{
    return (EndRef){g_array_index(proposals->chosen, int, index / 2), index % 2};
}

void propose_socket_cures(const Proposals *proposals);
void propose_buffer_cures(const Proposals *proposals);
void propose_backlog_cures(const Proposals *proposals);
void propose_pool_cures(const Proposals *proposals);
void propose_host_cures(const Proposals *proposals);

/* A number to be raised from what the scenario has. */
typedef struct Dial {
    const Baseline *baseline;
    const Cure *cure;
    cJSON *(*set_for)(const struct Dial *dial, int64_t value);
    int64_t present;
    int64_t largest;
    bool starts_higher; /* `present` is what another cure has reached, and has to be beaten */
    bool wants_exact;   /* to the unit, where a stall ends at once */
} Dial;

typedef struct Found {
    int64_t value;
    bool helps;
    const char *how; /* what is known of it, such as "the least that ends the stall" */
} Found;

/* cure_search.c. The least value that does about as well as the largest. */
Found dial_search(const Dial *dial, const int *stopped);
