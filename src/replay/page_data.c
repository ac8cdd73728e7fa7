#include "replay/page_data.h"

#include <math.h>

#include "base/text/human_text.h"
#include "base/text/json_text.h"
#include "replay/wording.h"
#include "run/figures.h"
#include "scenario/document/node.h"

/* A list in which equal values are stored once. */
typedef struct Pool {
    cJSON *list;
    GHashTable *positions; /* by a value's JSON text */
} Pool;

struct PageData {
    cJSON *root;
    cJSON *runs;
    Pool words;
    Pool statuses;
    Pool buffers;
};

static Pool pool_new(cJSON *root, const char *key)
{
    return (Pool){cJSON_AddArrayToObject(root, key),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

/* Takes `value`, and returns its position. */
static int pool_add(Pool *pool, cJSON *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, value, JSON_ONE_LINE);
    cJSON_Delete(value);
    void *position = NULL;
    if (!g_hash_table_lookup_extended(pool->positions, text->str, NULL, &position)) {
        position = GUINT_TO_POINTER(g_hash_table_size(pool->positions));
        g_hash_table_insert(pool->positions, g_strdup(text->str), position);
        cJSON_AddItemToArray(pool->list, cJSON_CreateRaw(text->str));
    }
    return GPOINTER_TO_INT(position);
}

PageData *page_data_new(const char *title)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "title", title);
    PageData *data = g_new(PageData, 1);
    data->root = root;
    data->runs = cJSON_AddArrayToObject(root, "runs");
    data->words = pool_new(root, "words");
    data->statuses = pool_new(root, "statuses");
    data->buffers = pool_new(root, "buffers");
    return data;
}

void page_data_free(PageData *data)
{
    g_hash_table_unref(data->words.positions);
    g_hash_table_unref(data->statuses.positions);
    g_hash_table_unref(data->buffers.positions);
    cJSON_Delete(data->root);
    g_free(data);
}

cJSON *page_data_root(const PageData *data)
{
    return data->root;
}

static void add_integer(cJSON *object, const char *key, int64_t value)
{
    cJSON_AddNumberToObject(object, key, (double)value);
}

static void append_number(cJSON *list, double value)
{
    cJSON_AddItemToArray(list, cJSON_CreateNumber(value));
}

/* Frees `text`. */
static void add_text(cJSON *object, const char *key, char *text)
{
    cJSON_AddStringToObject(object, key, text);
    g_free(text);
}

static cJSON *append_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static cJSON *status_json(const Narrator *narrator, const EndState *end, Side side)
{
    EndWording words = word_end(narrator, end, side);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "state", process_state_name(end->process));
    cJSON_AddStringToObject(json, "process", words.process);
    cJSON_AddStringToObject(json, "hold", words.hold);
    cJSON_AddStringToObject(json, "ack", words.ack);
    cJSON_AddStringToObject(json, "cpu", words.cpu);
    json_add_optional_string(
        json, "timer",
        end->send_timer.kind == TIMER_NONE ? NULL : timer_kind_name(end->send_timer.kind));
    return json;
}

static cJSON *buffers_json(const BuffersRecord *buffers)
{
    const double values[] = {buffers->sndbuf,         buffers->send_charge, buffers->unsent,
                             buffers->unacknowledged, buffers->rcvbuf,      buffers->receive_charge,
                             buffers->unread};
    return cJSON_CreateDoubleArray(values, G_N_ELEMENTS(values));
}

static double deadline_after(const TimerRecord *timer, SimTime origin)
{
    return timer->kind == TIMER_NONE ? -1 : (double)MAX(0, timer->deadline - origin);
}

static cJSON *words_json(const Narrator *narrator, const Moment *moment)
{
    Wording words = word_moment(narrator, moment);
    cJSON *json = cJSON_CreateObject();
    add_integer(json, "side", moment->side);
    cJSON_AddStringToObject(json, "shape", moment_shape_name(words.shape));
    cJSON_AddStringToObject(json, "label", words.label);
    cJSON_AddStringToObject(json, "sentence", words.sentence);
    if (words.shape == SHAPE_STALL)
        cJSON_AddStringToObject(json, "cause", cause_description(moment->record.stall.cause));
    return json;
}

/* Times count from the clip's start, so that they stay exact as JavaScript's numbers. */
static void add_moment(PageData *data, cJSON *list, const Narrator *narrator, const Moment *moment,
                       SimTime origin)
{
    const Record *record = &moment->record;
    cJSON *json = append_object(list);
    add_integer(json, "at", record->time - origin);
    add_integer(json, "words", pool_add(&data->words, words_json(narrator, moment)));
    if (record->kind <= RECORD_DROPPED)
        add_integer(json, "packet", (int64_t)(record->segment.id & G_MAXUINT32));
    if (record->kind == RECORD_SENT && record->segment.arrival != TIME_NEVER)
        add_integer(json, "until", record->segment.arrival - origin);
    if (record->kind == RECORD_STALL) {
        add_integer(json, "from", record->stall.start - origin);
        add_integer(json, "until", record->stall.end - origin);
    }
    cJSON *ends = cJSON_AddArrayToObject(json, "ends");
    for (int side = 0; side < 2; side++) {
        const EndState *end = &moment->ends[side];
        const double values[] = {pool_add(&data->statuses, status_json(narrator, end, side)),
                                 pool_add(&data->buffers, buffers_json(&end->buffers)),
                                 deadline_after(&end->ack_timer, origin),
                                 deadline_after(&end->send_timer, origin)};
        cJSON_AddItemToArray(ends, cJSON_CreateDoubleArray(values, G_N_ELEMENTS(values)));
    }
}

static char *clip_name(const Reel *reel, const Clip *clip, SimTime origin)
{
    static const char *const names[] = {[CLIP_LONGEST_STALL] = "Longest stall",
                                        [CLIP_FIRST_STALL] = "First long stall",
                                        [CLIP_END] = "The end",
                                        [CLIP_SAMPLE] = "A stretch"};
    if (clip->purpose == CLIP_START)
        return g_strdup(reel->clips->len == 1 ? "The whole run" : "The start");
    g_autofree char *time = human_time(origin);
    return g_strdup_printf("%s, from %s", names[clip->purpose], time);
}

/* Whether the page may open here: on the featured stall, or else where the measuring begins. */
static bool is_opening(const Reel *reel, const Record *record, SimTime warmup)
{
    if (reel->featured.cause == CAUSE_NONE)
        return record->time >= warmup && record->kind == RECORD_CALL &&
               record->place.process == reel->track.processes[SIDE_CLIENT];
    return record->kind == RECORD_STALL && record->stall.start == reel->featured.start;
}

/* Returns how many moments it added. */
static int64_t add_clips(PageData *data, cJSON *json, const Narrator *narrator, const Reel *reel)
{
    cJSON *clips = cJSON_AddArrayToObject(json, "clips");
    int opening[2] = {0, 0};
    bool found = false;
    int64_t count = 0;
    for (guint i = 0; i < reel->clips->len; i++) {
        const Clip *clip = reel->clips->pdata[i];
        const Moment *moments = (const Moment *)clip->moments->data;
        SimTime origin = clip->first == 0 ? 0 : moments[0].record.time;
        cJSON *clip_json = append_object(clips);
        add_text(clip_json, "name", clip_name(reel, clip, origin));
        add_integer(clip_json, "start", origin);
        cJSON *list = cJSON_AddArrayToObject(clip_json, "moments");
        for (guint j = 0; j < clip->moments->len; j++, count++) {
            add_moment(data, list, narrator, &moments[j], origin);
            if (!found && is_opening(reel, &moments[j].record, narrator->scenario->warmup)) {
                found = true;
                opening[0] = (int)i;
                opening[1] = (int)j;
            }
        }
    }
    cJSON_AddItemToObject(json, "opening", cJSON_CreateIntArray(opening, 2));
    return count;
}

static void add_ends(cJSON *json, const Scenario *scenario, const Track *track)
{
    cJSON *ends = cJSON_AddArrayToObject(json, "ends");
    for (int side = 0; side < 2 && track->processes[side] != NOWHERE; side++) {
        const ProcessSpec *process = &scenario->processes[track->processes[side]];
        const HostSpec *host = &scenario->hosts[process->host];
        cJSON *end = append_object(ends);
        cJSON_AddStringToObject(end, "process", process->name);
        cJSON_AddStringToObject(end, "host", host->name);
        add_text(end, "kernel", g_path_get_basename(host->kernel_name));
    }
}

static void add_trace(cJSON *json, const Reel *reel, SimTime end)
{
    add_integer(json, "binWidth", reel->bin_width);
    cJSON *bins = cJSON_AddArrayToObject(json, "bins");
    for (int i = 0; i < REEL_BINS && i * reel->bin_width < end; i++)
        append_number(bins, (double)(reel->bins[SIDE_CLIENT][i] + reel->bins[SIDE_SERVER][i]));
}

static void add_track(PageData *data, cJSON *json, const Scenario *scenario, const Reel *reel,
                      const Summary *summary)
{
    Narrator narrator = {scenario, &reel->track, g_string_chunk_new(4096)};
    add_text(json, "name", track_name(scenario, &reel->track));
    add_ends(json, scenario, &reel->track);
    add_trace(json, reel, summary->end);
    add_integer(json, "stall", reel->featured.end - reel->featured.start);
    add_integer(json, "kept", add_clips(data, json, &narrator, reel));
    add_integer(json, "total", reel->moment_count);
    g_string_chunk_free(narrator.texts);
}

static void add_headline(cJSON *list, const Scenario *scenario, const Summary *summary,
                         Headline headline)
{
    double value = figures_metric(scenario, summary, headline.metric);
    cJSON *json = append_object(list);
    cJSON_AddStringToObject(json, "metric", headline.metric);
    add_text(json, "value", isfinite(value) ? human_number(value) : g_strdup("no"));
    cJSON_AddStringToObject(json, "label", headline.label);
}

static void add_usual_headlines(cJSON *list, const Scenario *scenario, const Summary *summary)
{
    if (scenario->mark_count > 0) {
        g_autofree char *metric = g_strdup_printf("marks.%s.per_s", scenario->marks[0]);
        g_autofree char *label = g_strdup_printf("%s/s", scenario->marks[0]);
        add_headline(list, scenario, summary, (Headline){metric, label});
    }
    if (scenario->connection_count == 0)
        return;
    int best = 0; /* twice the connection, plus the side */
    for (int i = 1; i < 2 * scenario->connection_count; i++) {
        if (summary->connections[i / 2].from[i % 2].bytes >
            summary->connections[best / 2].from[best % 2].bytes)
            best = i;
    }
    const ConnectionSpec *connection = &scenario->connections[best / 2];
    g_autofree char *metric =
        g_strdup_printf("connections.%s.%s.mbit_per_s", connection->name, direction_name(best % 2));
    g_autofree char *label = g_strdup_printf(
        "Mbit/s from %s", scenario->processes[connection->ends[best % 2].process].name);
    add_headline(list, scenario, summary, (Headline){metric, label});
}

static char *verdict(const StallSummary *stalls)
{
    if (stalls->count == 0)
        return g_strdup("No stalls");
    if (stalls->main_cause == CAUSE_DEADLOCK)
        return g_strdup("Deadlock");
    g_autofree char *count = human_count(stalls->count, "stall");
    g_autofree char *longest = human_time(stalls->longest);
    return g_strdup_printf("%s%s %s", count, stalls->count == 1 ? " of" : ", up to", longest);
}

void page_data_add_run(PageData *data, const Recording *recording, const Summary *summary,
                       const GArray *headlines)
{
    const Scenario *scenario = recording->scenario;
    cJSON *json = append_object(data->runs);
    add_integer(json, "end", summary->end);
    add_text(json, "verdict", verdict(&summary->stalls));
    cJSON_AddBoolToObject(json, "stalled", summary->stalls.main_cause != CAUSE_NONE);
    cJSON *list = cJSON_AddArrayToObject(json, "headlines");
    for (guint i = 0; headlines && i < headlines->len; i++)
        add_headline(list, scenario, summary, g_array_index(headlines, Headline, i));
    if (!list->child)
        add_usual_headlines(list, scenario, summary);
    add_integer(json, "trackCount", tracks_count(scenario));
    cJSON *tracks = cJSON_AddArrayToObject(json, "tracks");
    for (guint i = 0; i < recording->reels->len; i++)
        add_track(data, append_object(tracks), scenario, recording->reels->pdata[i], summary);
}
