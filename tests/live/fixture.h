/* Scenarios for real runs. Their tests assert only what holds on any Linux, however busy. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "support/program.h"

/* Programs and options are JSON with ' for ". All may be NULL but the programs. */
typedef struct Pair {
    const char *top;        /* further top-level members, each followed by a comma */
    const char *connection; /* likewise, of the connection `c` */
    const char *client;     /* likewise, of its ends */
    const char *server;
    const char *process; /* likewise, of both processes */
    const char *a;       /* the client's steps */
    const char *b;
} Pair;

const char *or_nothing(const char *text);

/* The host `box` has this machine's loopback MTU, so that no namespace is needed. */
char *scenario_on_box(const char *members);
char *pair_scenario(const Pair *pair);

Outcome *run_pair(const Pair *pair);
#define LIVE_PAIR(...) run_pair(&(Pair){__VA_ARGS__})

/* The limit belongs to the test's own user namespace. */
#define WITHOUT_NAMESPACES(command) \
    "unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_net_namespaces && " command "'"

#define SENT "measured.connections.c.client_to_server."
#define ANSWERED "measured.connections.c.server_to_client."

#define assert_figure(outcome, path, value) \
    g_assert_cmpfloat(outcome_number(outcome, path), ==, value)
#define assert_ended(outcome, how) \
    g_assert_cmpstr(outcome_string(outcome, "measured.ended"), ==, how)
#define assert_null_at(outcome, path) \
    g_assert_true(cJSON_IsNull(json_at(outcome_json(outcome), path)))
