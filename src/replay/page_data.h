/* Runs as the JSON that a page draws. src/replay/page/data.js describes its shape. There a
 * conversation is a "track", an excerpt a "clip", and an event a "moment". */
#pragma once

#include <cJSON.h>

#include "replay/event_text.h"
#include "replay/recording.h"

typedef struct PageData PageData;

/* A number of the summary to show in large type. */
typedef struct Headline {
    const char *metric; /* its path */
    const char *label;  /* what follows the number */
} Headline;

PageData *page_data_new(const char *title);
void page_data_free(PageData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageData, page_data_free)

/* The top object, which `data` owns. */
cJSON *page_data_root(const PageData *data);

/* Takes a finished recording. `headlines` is a list of Headline; if it is NULL or empty, the page
 * shows the first mark's rate and the busiest direction's. */
void page_data_add_run(PageData *data, const Recording *recording, const Summary *summary,
                       const GArray *headlines);

/* A packet or a stall of a real connection, whose ends' states nobody knows. */
typedef struct SeenEvent {
    SimTime time;
    SimTime from;  /* when a stall began */
    SimTime until; /* when it ended, or when a packet arrives */
    Side side;
    EventText text;
    const char *cause; /* of a stall */
} SeenEvent;

typedef struct SeenRun {
    const GArray *events; /* of SeenEvent, in order; at least one */
    int64_t stall_count;
    SimTime longest_stall;
    bool stalled;
    Side sender; /* of the busier direction, whose rate this is: */
    double mbit_per_s;
} SeenRun;

void page_data_add_seen_run(PageData *data, const SeenRun *run);

/* A page whose runs have headings shows them all, side by side. */
void page_data_head_last_run(PageData *data, const char *heading);
