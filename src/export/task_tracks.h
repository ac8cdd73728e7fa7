/* The timeline's tracks for the tasks of event loops. A task that ends leaves its track to a later
 * one, so there are only as many as ever run side by side. */
#pragma once

#include "export/trace_events.h"
#include "sim/record/record.h"

typedef struct TaskTracks TaskTracks;

TaskTracks *task_tracks_new(const Scenario *scenario, TraceEvents *events);
void task_tracks_free(TaskTracks *tracks);

/* Takes a RECORD_TASK. A new task's track is in `group`. */
void task_tracks_add(TaskTracks *tracks, const Record *record, int group);
void task_tracks_finish(TaskTracks *tracks, SimTime end);
