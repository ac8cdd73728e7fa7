/* Running `explain`, and holding `run` to what it promised. */
#pragma once

#include "support/program.h"

/* `text` is a scenario for standard input, and `words` follow the command's name. */
typedef struct Case {
    const char *text;
    const char *const *words;
} Case;

#define FED(text, ...) ((Case){text, STRINGS("-", __VA_ARGS__)})

/* With --json. */
Outcome *explain_case(Case given);
Outcome *explain_in_full(Case given);

/* NULL if the list at `path` has no object of that name. */
const cJSON *named_in(Outcome *explained, const char *path, const char *name);

/* Fails the test unless there is such a fix. */
const cJSON *fix_named(Outcome *explained, const char *name);
double gain_of(Outcome *explained, const char *name);

/* What `run` gives with the fix's `set`, over as many seeds as the fix was tried with. */
typedef struct Delivered {
    double gain;
    double latency_gain; /* NaN without a latency */
    double rate;
} Delivered;

Delivered delivered_by(Case given, Outcome *explained, const cJSON *fix);

/* That this is exactly the fix's rate and gain, as it is unless trials ended early. */
void assert_promise_kept(Case given, Outcome *explained, const cJSON *fix);

/* That the parts of the time add up to the whole. */
void assert_time_adds_up(Outcome *explained);

/* The chain's sentences, with spaces between. The caller frees it. */
char *chain_of(Outcome *explained);

/* A client "app" and a server "daemon" on the connection "rpc". JSON's quotes are written as '. */
char *pair_on_one_host(const char *kernel, const char *app, const char *daemon);
char *pair_on_a_link(const char *kernel, const char *link, const char *app, const char *daemon);

#define LOOP(steps) "{'repeat': 'forever', 'do': [" steps "]}"
