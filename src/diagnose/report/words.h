/* Sentences that the text and the JSON share. */
#pragma once

#include "diagnose/diagnose.h"
#include "explain/observe/explain_words.h"

/* NULL under BOTTLENECK_STALLS. */
const char *limit_words(Phrases *phrases, const ConnectionGroup *group);

/* The same for the leading group, with what the experiments on its rebuild have shown. */
const char *concluded_limit_words(Phrases *phrases, const Findings *findings);

/* Completes "The usual cure is". NULL if there is none. */
const char *usual_cure_words(StallCause cause);

/* What else would fit, and how to tell. */
const char *alternative_words(Phrases *phrases, const Findings *findings, Alternative alternative);

/* What else a cork may be, or NULL. */
const char *cork_doubt_words(const Findings *findings);

/* What the frames of one stall show. */
const char *stall_words(Phrases *phrases, const CapturedStall *stall);

/* "at the client", and the like. */
const char *vantage_words(const CapturedConnection *connection);

/* "loopback", "client", "server" or "between"; NULL if the packets do not say. */
const char *vantage_name(const CapturedConnection *connection);

/* The typical connection's example of the main cause, or NULL. */
const CapturedStall *typical_stall(const ConnectionGroup *group);
