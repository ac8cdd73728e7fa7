#include "export/task_tracks.h"

/* A copy of a process, with one of its tasks or with a group of tracks. */
typedef struct Key {
    int process;
    int copy;
    int64_t number;
} Key;

typedef struct TaskTrack {
    Key task;
    TrackId id;
    Record latest;
} TaskTrack;

struct TaskTracks {
    const Scenario *scenario;
    TraceEvents *events;
    GPtrArray *all;
    GHashTable *in_use; /* TaskTrack by task */
    GHashTable *spare;  /* a GPtrArray of TaskTrack by group */
};

static guint hash_key(const void *data)
{
    const Key *key = data;
    return (((guint)key->process * 31 + (guint)key->copy) * 1000003) + (guint)key->number;
}

static gboolean keys_equal(const void *left, const void *right)
{
    const Key *a = left;
    const Key *b = right;
    return a->process == b->process && a->copy == b->copy && a->number == b->number;
}

TaskTracks *task_tracks_new(const Scenario *scenario, TraceEvents *events)
{
    TaskTracks *tracks = g_new(TaskTracks, 1);
    *tracks = (TaskTracks){
        scenario, events, g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new(hash_key, keys_equal),
        g_hash_table_new_full(hash_key, keys_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return tracks;
}

void task_tracks_free(TaskTracks *tracks)
{
    g_hash_table_unref(tracks->in_use);
    g_hash_table_unref(tracks->spare);
    g_ptr_array_unref(tracks->all);
    g_free(tracks);
}

static GPtrArray *spare_in(TaskTracks *tracks, const Key *task, int group)
{
    const Key key = {task->process, task->copy, group};
    GPtrArray *spare = g_hash_table_lookup(tracks->spare, &key);
    if (!spare) {
        spare = g_ptr_array_new();
        g_hash_table_insert(tracks->spare, g_memdup2(&key, sizeof(key)), spare);
    }
    return spare;
}

static TaskTrack *take_track(TaskTracks *tracks, const Key *task, int group)
{
    GPtrArray *spare = spare_in(tracks, task, group);
    TaskTrack *track = spare->len > 0 ? g_ptr_array_steal_index(spare, spare->len - 1) : NULL;
    if (!track) {
        const ProcessSpec *process = &tracks->scenario->processes[task->process];
        g_autofree char *name = trace_events_copy_name(process->name, task->copy, process->copies);
        track = g_new(TaskTrack, 1);
        track->id = trace_events_add_track(tracks->events, group, name, "task");
        g_ptr_array_add(tracks->all, track);
    }
    track->task = *task;
    g_hash_table_insert(tracks->in_use, &track->task, track);
    return track;
}

static void end_slice(const TaskTracks *tracks, const TaskTrack *track, SimTime now)
{
    const Record *latest = &track->latest;
    g_autofree char *name =
        g_strconcat(process_state_name(latest->task.state),
                    latest->reason == REASON_NONE ? NULL : ": ", reason_name(latest->reason), NULL);
    if (latest->task.state == PROCESS_ENDED ||
        !trace_events_slice(tracks->events, track->id, "task", name, latest->time, now))
        return;
    trace_events_integer(tracks->events, "task", latest->task.id);
    if (latest->place.connection != NOWHERE)
        trace_events_word(tracks->events, "connection",
                          tracks->scenario->connections[latest->place.connection].name);
    trace_events_end(tracks->events);
}

void task_tracks_add(TaskTracks *tracks, const Record *record, int group)
{
    const Key task = {record->place.process, record->place.process_copy, record->task.id};
    TaskTrack *track = g_hash_table_lookup(tracks->in_use, &task);
    if (track)
        end_slice(tracks, track, record->time);
    else
        track = take_track(tracks, &task, group);
    track->latest = *record;
    if (record->task.state != PROCESS_ENDED)
        return;
    g_hash_table_remove(tracks->in_use, &task);
    g_ptr_array_add(spare_in(tracks, &task, track->id.group), track);
}

void task_tracks_finish(TaskTracks *tracks, SimTime end)
{
    for (guint i = 0; i < tracks->all->len; i++)
        end_slice(tracks, tracks->all->pdata[i], end);
}
