#include "export/trace_events.h"

#include "base/text/number_text.h"

void trace_events_init(TraceEvents *events, OutputFile *file, TimeSpan span)
{
    *events = (TraceEvents){.file = file, .span = span, .line = g_string_new(NULL)};
    output_print(file, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

void trace_events_finish(TraceEvents *events)
{
    output_print(events->file, "\n]}\n");
}

void trace_events_clear(TraceEvents *events)
{
    g_string_free(events->line, TRUE);
}

static void put_key(GString *line, const char *key)
{
    g_string_append_c(line, '"');
    g_string_append(line, key);
    g_string_append(line, "\":");
}

static void put_word(GString *line, const char *key, const char *word)
{
    put_key(line, key);
    g_string_append_c(line, '"');
    g_string_append(line, word);
    g_string_append(line, "\",");
}

static void put_fixed(GString *line, const char *key, int64_t value, int decimals)
{
    char text[NUMBER_TEXT_SIZE];
    put_key(line, key);
    g_string_append_len(line, text, number_put_fixed(text, value, decimals) - text);
    g_string_append_c(line, ',');
}

/* The format counts in microseconds. */
static void put_time(GString *line, const char *key, SimTime time)
{
    put_fixed(line, key, time, 3);
}

static void begin(TraceEvents *events, const char *phase, TrackId id, const char *name)
{
    GString *line = g_string_assign(events->line, events->has_events ? ",\n{" : "\n{");
    events->has_events = true;
    events->has_arguments = false;
    put_word(line, "ph", phase);
    put_fixed(line, "pid", id.group, 0);
    if (id.track > 0)
        put_fixed(line, "tid", id.track, 0);
    put_word(line, "name", name);
}

static GString *begin_argument(TraceEvents *events)
{
    if (!events->has_arguments)
        g_string_append(events->line, "\"args\":{");
    events->has_arguments = true;
    return events->line;
}

void trace_events_word(TraceEvents *events, const char *key, const char *word)
{
    put_word(begin_argument(events), key, word);
}

void trace_events_integer(TraceEvents *events, const char *key, int64_t value)
{
    put_fixed(begin_argument(events), key, value, 0);
}

void trace_events_end(TraceEvents *events)
{
    GString *line = g_string_truncate(events->line, events->line->len - 1);
    g_string_append(line, events->has_arguments ? "}}" : "}");
    output_write(events->file, line->str, line->len);
}

static void write_name(TraceEvents *events, TrackId id, const char *name, const char *suffix)
{
    g_autofree char *whole = g_strjoin(" ", name, suffix, NULL);
    begin(events, "M", id, id.track > 0 ? "thread_name" : "process_name");
    trace_events_word(events, "name", whole);
    trace_events_end(events);
    begin(events, "M", id, id.track > 0 ? "thread_sort_index" : "process_sort_index");
    trace_events_integer(events, "sort_index", events->last_id);
    trace_events_end(events);
}

int trace_events_add_group(TraceEvents *events, const char *name, const char *suffix)
{
    write_name(events, (TrackId){.group = ++events->last_id}, name, suffix);
    return events->last_id;
}

TrackId trace_events_add_track(TraceEvents *events, int group, const char *name, const char *suffix)
{
    TrackId id = {group, ++events->last_id};
    write_name(events, id, name, suffix);
    return id;
}

bool trace_events_slice(TraceEvents *events, TrackId id, const char *category, const char *name,
                        SimTime start, SimTime end)
{
    start = MAX(start, events->span.from);
    end = MIN(end, events->span.to);
    if (start >= end)
        return false;
    begin(events, "X", id, name);
    put_word(events->line, "cat", category);
    put_time(events->line, "ts", start);
    put_time(events->line, "dur", end - start);
    return true;
}

bool trace_events_instant(TraceEvents *events, TrackId id, const char *category, const char *name,
                          SimTime time)
{
    if (!time_span_holds(events->span, time))
        return false;
    begin(events, "i", id, name);
    put_word(events->line, "cat", category);
    put_word(events->line, "s", "t");
    put_time(events->line, "ts", time);
    return true;
}

void trace_events_counter(TraceEvents *events, int group, const char *name, SimTime time,
                          int64_t bytes)
{
    begin(events, "C", (TrackId){.group = group}, name);
    put_time(events->line, "ts", time);
    trace_events_integer(events, "bytes", bytes);
    trace_events_end(events);
}

char *trace_events_copy_name(const char *name, int copy, int copies)
{
    return copies > 1 ? g_strdup_printf("%s[%d]", name, copy) : g_strdup(name);
}
