/* The observer that gathers one run for a page. */
#pragma once

#include "replay/excerpts.h"
#include "sim/record/summary.h"

typedef struct Recording {
    Observer observer;
    const Scenario *scenario;
    GPtrArray *sets;
} Recording;

/* `scenario` must outlive the result. `conversations` is a list of Conversation. */
Recording recording_start(const Scenario *scenario, const GArray *conversations,
                          ExcerptLimits limits);
void recording_clear(Recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

void recording_finish(Recording *recording, const Summary *summary);
