#include <math.h>

#include "base/text/json_text.h"
#include "diagnose/report/report.h"
#include "diagnose/report/words.h"

static void add_count(cJSON *object, const char *key, int64_t count)
{
    cJSON_AddNumberToObject(object, key, (double)count);
}

static void add_cause(cJSON *object, const char *key, StallCause cause)
{
    json_add_optional_string(object, key, cause == CAUSE_NONE ? NULL : cause_name(cause));
}

/* Takes `text`. */
static void add_text(cJSON *object, const char *key, char *text)
{
    cJSON_AddStringToObject(object, key, text);
    g_free(text);
}

/* Thousands of entries take far less memory as text than as trees. Takes `entry`. */
static void add_line(cJSON *list, cJSON *entry)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_append(line, entry, JSON_ONE_LINE);
    cJSON_AddItemToArray(list, cJSON_CreateRaw(line->str));
    cJSON_Delete(entry);
}

static void describe_stall(cJSON *json, const CapturedStall *stall)
{
    add_cause(json, "cause", stall->cause);
    cJSON_AddStringToObject(json, "side", side_name(stall->side));
    cJSON_AddNumberToObject(json, "start_s", time_to_s(stall->start));
    cJSON_AddNumberToObject(json, "length_ms", time_to_ms(stall->length));
    add_count(json, "held_bytes", stall->bytes);
    cJSON *frames = cJSON_AddArrayToObject(json, "frames");
    const int64_t numbers[] = {stall->first_frame, stall->ack_frame, stall->last_frame};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i] > 0)
            cJSON_AddItemToArray(frames, cJSON_CreateNumber((double)numbers[i]));
    }
}

/* An strace shows no stalls, so they are known only for the connection that was rebuilt. */
static void add_stalls(cJSON *json, const Findings *findings, const CapturedConnection *connection)
{
    bool is_rebuilt = findings->explanation && connection == leading_group(findings)->typical;
    if (connection->is_traced && !is_rebuilt) {
        cJSON_AddNullToObject(json, "stalls");
        return;
    }
    const Tally *tally =
        connection->is_traced ? &findings->rebuild->replica.first_tally : &connection->tally;
    cJSON *stalls = cJSON_AddObjectToObject(json, "stalls");
    add_count(stalls, "count", tally_stall_count(tally));
    cJSON_AddNumberToObject(stalls, "longest_ms",
                            connection->is_traced ? NAN : time_to_ms(connection->longest_stall));
    add_cause(stalls, "main_cause", captured_verdict(connection, tally).main_cause);
    cJSON *by_cause = cJSON_AddObjectToObject(stalls, "by_cause");
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        cJSON_AddNumberToObject(by_cause, cause_name(cause),
                                time_to_s(tally_stalled_by(tally, cause)));
    cJSON *examples = cJSON_AddArrayToObject(stalls, "examples");
    for (guint i = 0; i < connection->stalls->len; i++)
        describe_stall(json_add_list_object(examples),
                       &g_array_index(connection->stalls, CapturedStall, i));
}

static void add_filter(cJSON *json, const CapturedConnection *connection)
{
    g_autofree char *filter = connection->is_traced ? NULL : captured_filter(connection);
    json_add_optional_string(json, "filter", filter);
}

static cJSON *connection_json(const Findings *findings, const CapturedConnection *connection)
{
    cJSON *json = cJSON_CreateObject();
    add_count(json, "id", connection->id);
    cJSON_AddStringToObject(json, "file", findings->file_names->pdata[connection->file]);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        add_text(json, side_name(side), socket_address_text(&connection->ends[side]));
    add_filter(json, connection);
    add_count(json, "first_frame", connection->first_frame);
    json_add_optional_string(json, "taken_at", vantage_name(connection));
    cJSON_AddNumberToObject(json, "start_s", time_to_s(connection->first_data));
    cJSON_AddNumberToObject(json, "whole_s", time_to_s(connection->tally.duration));
    cJSON_AddNumberToObject(json, "round_trip_ms",
                            vantage_name(connection) ? time_to_ms(captured_round_trip(connection))
                                                     : NAN);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        cJSON *direction = cJSON_AddObjectToObject(json, direction_name(side));
        add_count(direction, "bytes", connection->tally.bytes[side]);
        add_count(direction, "segments", connection->habits[side].packets);
        add_count(direction, "retransmits", connection->habits[side].retransmits);
        add_count(direction, "reordered", connection->habits[side].reordered);
    }
    add_count(json, "missed_bytes", connection->missed_bytes);
    add_stalls(json, findings, connection);
    return json;
}

static void add_verdict(cJSON *json, const ConnectionGroup *group)
{
    g_autoptr(Phrases) phrases = phrases_new();
    const Verdict *verdict = &group->verdict;
    add_cause(json, "main_cause", verdict->main_cause);
    cJSON_AddStringToObject(json, "side", side_name(verdict->side));
    cJSON *limit = cJSON_AddObjectToObject(json, "limit");
    cJSON_AddStringToObject(limit, "kind", bottleneck_name(verdict->limit));
    json_add_optional_string(
        limit, "held_by",
        verdict->held_by == SEND_LIMIT_NONE ? NULL : send_limit_name(verdict->held_by));
    json_add_optional_string(limit, "text", limit_words(phrases, group));
    cJSON_AddNullToObject(limit, "suspect");
    cJSON_AddStringToObject(limit, "of", "rate");
    add_count(json, "connection", group->typical->id);
    cJSON_AddNumberToObject(json, "whole_s", time_to_s(group->tally.duration));
    cJSON_AddNumberToObject(json, "stalled_s", time_to_s(tally_stalled(&group->tally)));
}

static cJSON *group_json(const ConnectionGroup *group)
{
    cJSON *json = cJSON_CreateObject();
    add_text(json, "server", socket_address_text(&group->typical->ends[SIDE_SERVER]));
    add_verdict(json, group);
    cJSON *members = cJSON_AddArrayToObject(json, "connections");
    for (guint i = 0; i < group->members->len; i++) {
        const CapturedConnection *member = group->members->pdata[i];
        cJSON_AddItemToArray(members, cJSON_CreateNumber(member->id));
    }
    return json;
}

static void add_typical_stall(cJSON *json, const ConnectionGroup *group)
{
    const CapturedStall *stall = typical_stall(group);
    if (!stall) {
        cJSON_AddNullToObject(json, "stall");
        return;
    }
    g_autoptr(Phrases) phrases = phrases_new();
    cJSON *entry = cJSON_AddObjectToObject(json, "stall");
    describe_stall(entry, stall);
    cJSON_AddStringToObject(entry, "text", stall_words(phrases, stall));
}

static void add_texts(cJSON *json, const char *key, const GPtrArray *texts)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    for (guint i = 0; i < texts->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(texts->pdata[i]));
}

static void add_figures(cJSON *fit, const char *key, const Tally *tally, SimTime round_trip,
                        bool on_loopback)
{
    cJSON *figures = cJSON_AddObjectToObject(fit, key);
    cJSON_AddNumberToObject(figures, "bytes_per_s", tally_bytes_per_s(tally));
    cJSON_AddNumberToObject(figures, "stalled_share",
                            tally->packets ? tally_stalled_share(tally) : NAN);
    add_cause(figures, "main_cause", tally_verdict(tally, on_loopback).main_cause);
    cJSON_AddNumberToObject(figures, "round_trip_ms", time_to_ms(round_trip));
}

static void describe_rebuild(cJSON *fit, const Rebuild *rebuild, const CapturedConnection *captured)
{
    add_figures(fit, "captured", &captured->excerpt.tally, captured_round_trip(captured),
                captured->on_loopback);
    add_figures(fit, "simulated", &rebuild->replica.tally, rebuild->replica.round_trip,
                captured->on_loopback);
    cJSON *kernels = cJSON_AddObjectToObject(fit, "kernels");
    cJSON *bases = cJSON_AddObjectToObject(fit, "basis");
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        cJSON_AddStringToObject(kernels, side_name(side), rebuild->kernels[side]);
        json_add_optional_string(bases, side_name(side), basis_names[rebuild->bases[side]]);
    }
    cJSON_AddItemToObject(
        fit, "assumptions",
        cJSON_Duplicate(cJSON_GetObjectItem(rebuild->scenario, "assumptions"), true));
    add_count(fit, "scenarios_tried", rebuild->replica_count);
}

static void add_alternative(cJSON *list, StallCause cause, const char *text)
{
    cJSON *entry = json_add_list_object(list);
    add_cause(entry, "main_cause", cause);
    cJSON_AddStringToObject(entry, "text", text);
}

static void add_fit(cJSON *json, const Findings *findings)
{
    const Rebuild *rebuild = findings->rebuild;
    g_autoptr(Phrases) phrases = phrases_new();
    cJSON *fit = cJSON_AddObjectToObject(json, "fit");
    cJSON_AddBoolToObject(fit, "fits", findings->explanation != NULL);
    json_add_optional_string(fit, "obstacle", findings->obstacle);
    json_add_optional_string(fit, "tested_with", findings->trial_settings[0]);
    cJSON *alternatives = cJSON_AddArrayToObject(fit, "alternatives");
    for (guint i = 0; findings->explanation && i < rebuild->alternatives->len; i++) {
        Alternative alternative = g_array_index(rebuild->alternatives, Alternative, i);
        add_alternative(alternatives, alternative.cause,
                        alternative_words(phrases, findings, alternative));
    }
    if (cork_doubt_words(findings))
        add_alternative(alternatives, CAUSE_NONE, cork_doubt_words(findings));
    if (rebuild)
        describe_rebuild(fit, rebuild, leading_group(findings)->typical);
}

static cJSON *explained(const Findings *findings, const char *key)
{
    return cJSON_Duplicate(cJSON_GetObjectItem(findings->explained, key), true);
}

/* Experiments on a rebuild that fits say more than shares of the captured time. */
static void take_conclusion(cJSON *json, const Findings *findings)
{
    StallCause cause = findings->main_cause;
    cJSON_ReplaceItemInObject(json, "main_cause",
                              cause == CAUSE_NONE ? cJSON_CreateNull()
                                                  : cJSON_CreateString(cause_name(cause)));
    cJSON_ReplaceItemInObject(json, "side", cJSON_CreateString(side_name(findings->side)));
    cJSON_ReplaceItemInObject(json, "limit", explained(findings, "limit"));
}

cJSON *findings_json(const Findings *findings)
{
    cJSON *json = cJSON_CreateObject();
    add_verdict(json, leading_group(findings));
    if (findings->explanation)
        take_conclusion(json, findings);
    g_autoptr(Phrases) phrases = phrases_new();
    const char *limit = concluded_limit_words(phrases, findings);
    if (limit)
        cJSON_ReplaceItemInObject(cJSON_GetObjectItem(json, "limit"), "text",
                                  cJSON_CreateString(limit));
    add_filter(json, leading_group(findings)->typical);
    add_typical_stall(json, leading_group(findings));
    add_fit(json, findings);
    cJSON_AddItemToObject(
        json, "fixes", findings->explanation ? explained(findings, "fixes") : cJSON_CreateArray());
    add_count(json, "frames", findings->frames);
    add_count(json, "calls", findings->calls);
    add_texts(json, "warnings", findings->warnings);
    cJSON *groups = cJSON_AddArrayToObject(json, "groups");
    for (guint i = 0; i < findings->groups->len; i++)
        add_line(groups, group_json(findings->groups->pdata[i]));
    cJSON *connections = cJSON_AddArrayToObject(json, "connections");
    for (guint i = 0; i < findings->connections->len; i++)
        add_line(connections, connection_json(findings, findings->connections->pdata[i]));
    return json;
}
