/* Writes a guess down as a scenario. It holds no address, port or payload. */
#pragma once

#include <cJSON.h>

#include "diagnose/rebuild/guess.h"

/* The client's host and process come first. Free with cJSON_Delete. */
cJSON *draft_scenario(const Evidence *evidence, const Guess *guess);

/* The same with a title and the guess's assumptions, for a person. */
cJSON *draft_annotated(const Evidence *evidence, const Guess *guess, bool fits);

/* An annotated draft whose programs are one loop each has this parameter for their count. */
#define DRAFT_ROUNDS "rounds"

/* Its value, or 0. */
int64_t draft_rounds(const cJSON *draft);

/* How long the dialogue took, or would have at the captured rate. */
SimTime expected_duration(const Evidence *evidence);
