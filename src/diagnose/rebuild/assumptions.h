#pragma once

#include <cJSON.h>

#include "diagnose/rebuild/guess.h"

/* A list with a sentence for each thing that was guessed. Free with cJSON_Delete. */
cJSON *assumptions_of(const Evidence *evidence, const Guess *guess);
