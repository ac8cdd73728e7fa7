#include <inttypes.h>

#include "base/text/human_text.h"
#include "diagnose/report/report.h"
#include "diagnose/report/words.h"
#include "replay/page.h"
#include "run/run.h"

static const ExcerptLimits ladder_limits = {.length = 150, .samples = 2};

typedef struct Simulation {
    const ExplainOptions *runs;
    PageData *data;
} Simulation;

/* It left its sender half an echo before it passed the capture, and time counts from when the
 * client would have sent the capture's first frame. On loopback an echo is all the kernel's work.
 */
static SimTime sending_time(const CapturedConnection *connection, const GlimpsedPacket *packet)
{
    if (connection->on_loopback)
        return packet->time;
    const PathEnd *path = connection->path;
    return MAX(packet->time + (path[SIDE_CLIENT].echo - path[packet->side].echo) / 2, 0);
}

static SeenEvent packet_event(Phrases *phrases, const CapturedConnection *connection,
                              const GlimpsedPacket *packet)
{
    const char *label = packet->length > 0 ? phrase_bytes(phrases, packet->length)
                                           : packet_flag_name(packet->flags);
    const char *sentence =
        phrase(phrases, "Frame %" PRId64 ": the %s sends %s%s, with a window of %s.", packet->frame,
               side_name(packet->side), packet->length > 0 ? "" : "its ", label,
               phrase_bytes(phrases, packet->window));
    SimTime sent = sending_time(connection, packet);
    SimTime way = connection->on_loopback ? 0 : captured_round_trip(connection) / 2;
    return (SeenEvent){.time = sent,
                       .until = sent + way,
                       .side = packet->side,
                       .text = {packet->length > 0 ? SHAPE_DATA : SHAPE_CONTROL,
                                phrase(phrases, "#%" PRId64 " %s", packet->frame, label),
                                sentence}};
}

static int earliest_first(const void *first, const void *second)
{
    SimTime one = ((const SeenEvent *)first)->time;
    SimTime other = ((const SeenEvent *)second)->time;
    return (one > other) - (one < other);
}

/* It goes where the ladder is silent for longest within it. */
static void insert_stall(GArray *events, SeenEvent stall)
{
    guint place = 0;
    SimTime longest = 0;
    for (guint i = 1; i < events->len; i++) {
        const SeenEvent *after = &g_array_index(events, SeenEvent, i);
        SimTime silence = MIN(after->time, stall.until) - MAX(after[-1].time, stall.from);
        if (silence > longest) {
            longest = silence;
            place = i;
        }
    }
    if (place == 0)
        return;
    stall.time = MAX(g_array_index(events, SeenEvent, place - 1).time, stall.from);
    g_array_insert_val(events, place, stall);
}

static GArray *captured_events(Phrases *phrases, const CapturedConnection *connection)
{
    GArray *events = g_array_new(false, false, sizeof(SeenEvent));
    const GArray *packets = connection->glimpse;
    for (guint i = 0; i < packets->len; i++) {
        SeenEvent event =
            packet_event(phrases, connection, &g_array_index(packets, GlimpsedPacket, i));
        g_array_append_val(events, event);
    }
    g_array_sort(events, earliest_first);
    for (guint i = 0; i < packets->len; i++) {
        const GlimpsedPacket *packet = &g_array_index(packets, GlimpsedPacket, i);
        if (packet->stalled == 0)
            continue;
        SimTime end = sending_time(connection, packet);
        const char *label = phrase(phrases, "Stall: %s", phrase_time(phrases, packet->stalled));
        const char *cause = cause_description(packet->cause);
        insert_stall(events, (SeenEvent){.from = end - packet->stalled,
                                         .until = end,
                                         .side = packet->side,
                                         .text = {SHAPE_STALL, label,
                                                  phrase(phrases, "%s. %s.", label, cause)},
                                         .cause = cause});
    }
    return events;
}

static void add_captured(PageData *data, const Findings *findings)
{
    const CapturedConnection *connection = leading_group(findings)->typical;
    g_autoptr(Phrases) phrases = phrases_new();
    g_autoptr(GArray) events = captured_events(phrases, connection);
    const Tally *tally = &connection->tally;
    Side sender = busier_side(tally);
    const SeenRun run = {.events = events,
                         .sender = sender,
                         .stall_count = tally_stall_count(&connection->tally),
                         .longest_stall = connection->longest_stall,
                         .stalled = leading_group(findings)->verdict.main_cause != CAUSE_NONE,
                         .mbit_per_s = 8e-6 * (double)tally->bytes[sender] /
                                       time_to_s(MAX(tally->duration, 1))};
    page_data_add_seen_run(data, &run);
    page_data_head_last_run(data, "Captured");
}

static bool may_go_on(void *context, G_GNUC_UNUSED SimTime now, G_GNUC_UNUSED uint64_t events)
{
    return explain_goes_on(((Simulation *)context)->runs, "drawing", 1);
}

static bool add_simulated(Simulation *simulation, const Scenario *scenario, const char *heading,
                          GError **error)
{
    g_autoptr(GArray) conversations =
        scenario ? conversations_choose(scenario, NULL, 1, error) : NULL;
    if (!conversations)
        return false;
    g_auto(Recording) recording = recording_start(scenario, conversations, ladder_limits);
    const RunOptions options = {&(Observer *){&recording.observer}, 1, may_go_on, simulation};
    g_autoptr(Summary) summary =
        run_within_limit(scenario, &options, simulation->runs->max_events, error);
    if (!summary)
        return false;
    recording_finish(&recording, summary);
    page_data_add_run(simulation->data, &recording, summary, NULL);
    page_data_head_last_run(simulation->data, heading);
    return true;
}

static bool add_rebuilt(Simulation *simulation, const Findings *findings, GError **error)
{
    const ScenarioChanges changes = {.settings = (const char *const *)findings->trial_settings};
    g_autoptr(Scenario) rebuilt = scenario_build(findings->rebuilt, &changes, error);
    if (!add_simulated(simulation, rebuilt, "Simulated", error))
        return false;
    g_autoptr(Scenario) cured = explanation_cured_scenario(findings->explanation);
    if (!cured)
        return true;
    const cJSON *first = cJSON_GetObjectItem(findings->explained, "fixes")->child;
    g_autofree char *heading =
        g_strconcat("Cured: ", cJSON_GetObjectItem(first, "description")->valuestring, NULL);
    return add_simulated(simulation, cured, heading, error);
}

bool findings_have_page(const Findings *findings)
{
    return findings->explanation || leading_group(findings)->typical->glimpse->len > 0;
}

bool findings_page(const Findings *findings, const ExplainOptions *runs, OutputFile *file,
                   GError **error)
{
    const CapturedConnection *typical = leading_group(findings)->typical;
    g_autofree char *file_name = g_path_get_basename(findings->file_names->pdata[typical->file]);
    g_autofree char *title = g_strdup_printf("%s, connection %d", file_name, typical->id);
    g_autoptr(PageData) data = page_data_new(title);
    if (typical->glimpse->len > 0)
        add_captured(data, findings);
    if (findings->explanation && !add_rebuilt(&(Simulation){runs, data}, findings, error))
        return false;
    page_write(file, data);
    return true;
}
