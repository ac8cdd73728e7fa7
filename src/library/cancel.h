/* The tokens by which one thread cancels another's calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether stallsim_cancel_token has given out this number. */
bool token_was_issued(int64_t token);

bool token_is_cancelled(int64_t token);
