/* What part a process plays, as far as its program shows. */
#pragma once

#include "sim/record/record.h"

bool moves_data(StepKind kind);

/* With a `mark` other than NOWHERE, only a step of that mark counts. */
bool program_has_step(const Program *program, StepKind kind, int mark);

bool only_writes(const Program *program);

/* A client that reads first is a worker, which gets its jobs from its server. */
bool writes_first(const Program *program);

bool is_client(const ProcessSpec *process);
bool is_asking_client(const ProcessSpec *process);

/* A client in the background, without that mark, whose data goes one way and to no other process.
 */
bool is_side_transfer(const Scenario *scenario, const ProcessSpec *process, int mark);
