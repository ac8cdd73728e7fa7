/* The observer that gathers one run for a page. */
#pragma once

#include "replay/reel.h"
#include "sim/record/summary.h"

typedef struct Recording {
    Observer observer;
    const Scenario *scenario;
    GPtrArray *reels;
} Recording;

/* `scenario` must outlive the result. `tracks` is a list of Track. */
Recording *recording_new(const Scenario *scenario, const GArray *tracks, ReelLimits limits);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

void recording_finish(Recording *recording, const Summary *summary);
