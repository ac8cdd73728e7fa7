/* Runs of the built-in scenarios, and what their summaries must hold. */
#pragma once

#include "support/program.h"

/* `words` has a scenario, perhaps a variant, and then settings, with spaces between:
 * "paysan patched parent=4". */
Outcome *case_run(const char *words);

/* `expected` has PATH=LOW..HIGH, PATH=NUMBER or PATH=TEXT, with spaces between. */
void assert_summary(Outcome *run, const char *expected);

void assert_case(const char *words, const char *expected);
double case_number(const char *words, const char *path);

#define KERNEL "hosts.box.overrides.kernel."
#define MBIT "connections.stream.client_to_server.mbit_per_s"
#define NO_STALL " stalls.count=0"
