/* A writer of the Trace Event format, which knows nothing of the simulation. It leaves out or cuts
 * what lies outside its span. Names and words must need no escapes in JSON. */
#pragma once

#include "base/text/output_file.h"
#include "base/text/time_span.h"

typedef struct TraceEvents {
    OutputFile *file;
    TimeSpan span;
    GString *line;
    bool has_events;
    bool has_arguments; /* the event in `line` does */
    int last_id;
} TraceEvents;

/* In the format's words, a group is a process and a track is a thread. */
typedef struct TrackId {
    int group;
    int track;
} TrackId;

void trace_events_init(TraceEvents *events, OutputFile *file, TimeSpan span);
void trace_events_finish(TraceEvents *events);
void trace_events_clear(TraceEvents *events);

/* Both are shown in the order in which they are added. `suffix` is a second word, or NULL. */
int trace_events_add_group(TraceEvents *events, const char *name, const char *suffix);
TrackId trace_events_add_track(TraceEvents *events, int group, const char *name,
                               const char *suffix);

/* "name", or "name[copy]" where there are several. The caller frees it. */
char *trace_events_copy_name(const char *name, int copy, int copies);

/* An event is a slice or an instant, then any arguments, then trace_events_end. Both return false,
 * and begin nothing, if the span has none of the event. */
bool trace_events_slice(TraceEvents *events, TrackId id, const char *category, const char *name,
                        SimTime start, SimTime end);
bool trace_events_instant(TraceEvents *events, TrackId id, const char *category, const char *name,
                          SimTime time);
void trace_events_word(TraceEvents *events, const char *key, const char *word);
void trace_events_integer(TraceEvents *events, const char *key, int64_t value);
void trace_events_end(TraceEvents *events);

/* A whole event, at a time within the span. */
void trace_events_counter(TraceEvents *events, int group, const char *name, SimTime time,
                          int64_t bytes);
