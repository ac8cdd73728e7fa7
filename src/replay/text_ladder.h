/* Some events of a conversation as a ladder for a terminal. */
#pragma once

#include "base/text/output_file.h"
#include "replay/conversation.h"

typedef struct LadderLayout {
    SimTime from;
    guint rows;
    int width;
} LadderLayout;

/* `scenario` must outlive the result. */
Observer *text_ladder_new(const Scenario *scenario, const Conversation *conversation,
                          LadderLayout layout, OutputFile *file);
void text_ladder_free(Observer *observer);

/* Writes the ladder, after the run. */
void text_ladder_finish(Observer *observer);
