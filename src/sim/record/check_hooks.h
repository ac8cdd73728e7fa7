/* Where the simulation hands itself to the checker. A build with -Dchecked=true aborts at the first
 * broken invariant; in any other, CHECK(...) is nothing. */
#pragma once

#include <stdint.h>

struct Cpu;
struct Ledger;
struct Socket;
struct World;

#ifdef STALLSIM_CHECKED
#define CHECK(call) check_##call
#else
#define CHECK(call) ((void)0)
#endif

void check_start(struct World *world);
void check_free(struct World *world);
/* For a test that stands in for one end, so that the two ends need not agree. */
void check_skip_sockets(struct World *world);
void check_event(struct World *world);
/* Everything, however long it takes. */
void check_world(struct World *world);

void check_unit_start(struct Cpu *cpu);
void check_unit_end(struct Cpu *cpu);

/* The socket and its peer are checked when the unit ends. */
void check_touch(struct Socket *socket);
void check_delivery(struct Socket *socket, int64_t bytes);

void check_record_time(struct Ledger *ledger, int64_t time);
