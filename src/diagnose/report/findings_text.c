#include <inttypes.h>

#include "base/text/human_text.h"
#include "diagnose/report/report.h"
#include "diagnose/report/words.h"

enum {
    MOST_OTHER_GROUPS = 8,
    ROUGH_GAIN = 5,
};

typedef struct Report {
    const Findings *findings;
    const ConnectionGroup *group;
    Phrases *phrases;
    GString *text;
    int width;
    bool all_cures;
} Report;

G_GNUC_PRINTF(3, 4) static void say(const Report *report, int indent, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *words = g_strdup_vprintf(format, values);
    va_end(values);
    g_string_append_printf(report->text, "%*s", indent, "");
    human_wrap(report->text, words, indent, report->width);
}

static const char *counted(const Report *report, int64_t count, const char *noun)
{
    return phrase_keep(report->phrases, human_count(count, noun));
}

static const char *address(const Report *report, const CapturedConnection *connection, Side side)
{
    return phrase_keep(report->phrases, socket_address_text(&connection->ends[side]));
}

static const char *place_of_capture(Phrases *phrases, const CapturedConnection *connection)
{
    if (!vantage_name(connection))
        return "";
    SimTime round_trip = captured_round_trip(connection);
    return phrase(phrases, " It was captured %s, and a round trip takes %s.",
                  vantage_words(connection),
                  round_trip > 0 ? phrase_time(phrases, round_trip)
                                 : "less than a step of the capture's clock");
}

static void add_subject(const Report *report)
{
    const Findings *findings = report->findings;
    const CapturedConnection *typical = report->group->typical;
    Phrases *phrases = report->phrases;
    guint members = report->group->members->len;
    say(report, 0, "%s show %s.",
        typical->is_traced ? counted(report, findings->calls, "call")
                           : counted(report, findings->frames, "frame"),
        counted(report, every_connection(findings)->len, "TCP connection"));
    say(report, 0, "Connection %d%s%s goes from %s to %s and carries %s in %s.%s", typical->id,
        findings->file_names->len > 1
            ? phrase(phrases, " of %s", (char *)findings->file_names->pdata[typical->file])
            : "",
        members > 1 ? phrase(phrases, ", typical of %s like it,", phrase_number(phrases, members))
                    : "",
        address(report, typical, SIDE_CLIENT), address(report, typical, SIDE_SERVER),
        phrase_bytes(phrases, tally_bytes(&typical->tally)),
        phrase_time(phrases, typical->tally.duration), place_of_capture(phrases, typical));
    if (findings->rebuild && findings->calls > 0 && !findings->traced_ends[0] &&
        !findings->traced_ends[1])
        say(report, 0, "No socket in the strace is an end of it.");
    if (typical->missed_bytes > 0)
        say(report, 0, "The capture misses %s of it.",
            phrase_bytes(phrases, typical->missed_bytes));
}

static guint count_alternatives(const Findings *findings)
{
    return findings->explanation ? findings->rebuild->alternatives->len : 0;
}

static void add_verdict(const Report *report)
{
    const ConnectionGroup *group = report->group;
    const Findings *findings = report->findings;
    StallCause cause = findings->main_cause;
    const char *doubt = cork_doubt_words(findings);
    bool tested = findings->explanation != NULL;
    const char *limit = concluded_limit_words(report->phrases, findings);
    g_string_append_c(report->text, '\n');
    if (cause != CAUSE_NONE)
        say(report, 0, "%s cause: %s (%s), at the %s.",
            count_alternatives(findings) || doubt ? "Likeliest" : "Main", cause_name(cause),
            cause_description(cause), side_name(findings->side));
    const char *stalls = tested ? "" : "But stalls are not what sets the rate. ";
    if (cause == CAUSE_NONE && tally_stalled(&group->tally) > 0)
        stalls = tally_stalled_share(&group->tally) < 0.01
                     ? "Stalls take under 1% of the time. "
                     : "What looks like stalls below is not the cause. ";
    else if (cause == CAUSE_NONE)
        stalls = tested || group->verdict.limit != BOTTLENECK_OTHER ? "No stalls. " : "";
    if (!limit && cause == CAUSE_NONE)
        limit = "The packets do not show what limits the rate.";
    if (limit)
        say(report, 0, "%s%s", stalls, limit);
    if (doubt)
        say(report, 0, "%s", doubt);
    for (guint i = 0; i < count_alternatives(findings); i++)
        say(report, 0, "%s",
            alternative_words(report->phrases, findings,
                              g_array_index(findings->rebuild->alternatives, Alternative, i)));
}

static void add_time_row(const Report *report, TextTable *table, const char *name, SimTime time,
                         const char *meaning)
{
    if (time > 0)
        text_table_add(
            table, "%s\t%s\t%s\t%s", name, phrase_time(report->phrases, time),
            phrase_share(report->phrases, (double)time, (double)report->group->tally.duration),
            meaning);
}

static void add_time(const Report *report)
{
    const Tally *tally = &report->group->tally;
    if (tally->duration <= 0 || tally->packets == 0 || captured_one_way(report->group->typical))
        return;
    g_autoptr(TextTable) table = text_table_new("lrrl");
    SimTime rest = tally->duration - tally_stalled(tally);
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        int64_t count = tally->stall_count[0][cause] + tally->stall_count[1][cause];
        add_time_row(report, table, cause_name(cause), tally_stalled_by(tally, cause),
                     counted(report, count, "stall"));
    }
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        add_time_row(report, table, side_name(side), tally->writer_paused[side],
                     report->group->link.busy > 0
                         ? "data waited for that link, or its program had nothing to send yet"
                         : "its program had nothing to send yet");
        add_time_row(report, table, side_name(side), tally->reader_paused[side],
                     "its program had yet to read");
        rest -= tally->writer_paused[side] + tally->reader_paused[side];
    }
    add_time_row(report, table, "transit", rest, "data or an ACK was on its way");
    say(report, 0, "\nWhere the time went%s:",
        report->group->members->len > 1 ? ", added up over those connections" : "");
    text_table_append(report->text, table, 2, report->width);
}

static void add_evidence(const Report *report)
{
    const CapturedStall *stall = typical_stall(report->group);
    if (report->group->typical->is_traced)
        return;
    if (stall) {
        say(report, 0,
            "\nA stall, %s into the capture:", phrase_time(report->phrases, stall->start));
        say(report, 2, "%s", stall_words(report->phrases, stall));
    }
    g_autofree char *filter = captured_filter(report->group->typical);
    g_string_append_printf(report->text, "\nTo see it in Wireshark:\n  %s\n", filter);
    if (stall)
        g_string_append_printf(report->text, "  frame.number in {%" PRId64 "..%" PRId64 "}\n",
                               stall->first_frame, stall->last_frame);
}

static void add_figures(const Report *report, TextTable *table, const char *name,
                        const Tally *tally, SimTime round_trip)
{
    Phrases *phrases = report->phrases;
    text_table_add(
        table, "%s\t%s\t%s\t%s", name, phrase_keep(phrases, human_rate(tally_bytes_per_s(tally))),
        tally->packets ? phrase_keep(phrases, human_share(tally_stalled_share(tally))) : "?",
        tally->packets ? phrase_time(phrases, round_trip) : "?");
}

static void add_fit(const Report *report, const Rebuild *rebuild)
{
    const CapturedConnection *typical = report->group->typical;
    const char *kernels[2];
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        kernels[side] =
            phrase_keep(report->phrases, basis_label(rebuild->kernels[side], rebuild->bases[side]));
    say(report, 0, "\n%s, on %s:", rebuild->fits ? "Rebuilt as a scenario" : "The nearest scenario",
        phrase_keep(report->phrases, human_line(g_str_equal(kernels[0], kernels[1])
                                                    ? kernels[0]
                                                    : phrase(report->phrases, "%s and %s",
                                                             kernels[0], kernels[1]))));
    g_autoptr(TextTable) table = text_table_new("lrrr");
    text_table_add(table, "\trate\tstalled\tround trip");
    add_figures(report, table, typical->is_traced ? "traced" : "captured", &typical->excerpt.tally,
                captured_round_trip(typical));
    add_figures(report, table, "simulated", &rebuild->replica.tally, rebuild->replica.round_trip);
    text_table_append(report->text, table, 2, report->width);
}

/* A large gain is a timer's time over the programs' own, which a capture shows only roughly. */
static void add_saving(const Report *report)
{
    const cJSON *first = cJSON_GetObjectItem(report->findings->explained, "fixes")->child;
    double saved_ms = cJSON_GetNumberValue(cJSON_GetObjectItem(first, "saves_ms"));
    if (cJSON_GetNumberValue(cJSON_GetObjectItem(first, "gain")) >= ROUGH_GAIN && saved_ms > 0 &&
        !cJSON_IsTrue(cJSON_GetObjectItem(first, "rests_on_cpu_costs")))
        say(report, 0,
            "\nThe first cure removes %s from each unit of work. Its ratio rests on the programs' "
            "own time here, which a cold start or tracing lengthens.",
            phrase_time(report->phrases, (SimTime)(saved_ms * TIME_MS)));
}

static void add_trial(const Report *report)
{
    const Findings *findings = report->findings;
    if (findings->rebuild)
        add_fit(report, findings->rebuild);
    if (!findings->rebuild || !findings->explanation) {
        say(report, 0, "\n%s So no cure was tested.",
            phrase_keep(report->phrases, human_line(findings->obstacle)));
        if (report->group->verdict.limit == BOTTLENECK_STALLS &&
            usual_cure_words(findings->main_cause))
            say(report, 0, "The usual cure is %s.", usual_cure_words(findings->main_cause));
        return;
    }
    say(report, 0, "--scenario FILE writes it, with its assumptions.%s",
        findings->trial_settings[0]
            ? phrase(report->phrases, " The cures were tested with --set %s.",
                     findings->trial_settings[0])
            : "");
    const TextStyle style = {.width = report->width, .all = report->all_cures};
    g_string_append(report->text, phrase_keep(report->phrases, explanation_cures_text(
                                                                   findings->explanation, style)));
    add_saving(report);
    if (findings->rebuild->replica.cause == CAUSE_NONE && usual_cure_words(findings->main_cause))
        say(report, 0,
            "\nThe stalls take too little of the time to be in the rebuild, so no cure for them "
            "was "
            "tested. The usual one is %s.",
            usual_cure_words(findings->main_cause));
}

static void add_other_groups(const Report *report)
{
    const GPtrArray *groups = report->findings->groups;
    if (groups->len == 1)
        return;
    g_autoptr(TextTable) table = text_table_new("rlrl");
    text_table_add(table, "id\tserver\talike\tfinding");
    guint shown = MIN(groups->len, 1 + MOST_OTHER_GROUPS);
    for (guint i = 1; i < shown; i++) {
        const ConnectionGroup *group = groups->pdata[i];
        StallCause cause = group->verdict.main_cause;
        const char *finding = captured_one_way(group->typical) ? "one direction" : "no stalls";
        if (group->typical->is_traced)
            finding = "not rebuilt";
        if (cause != CAUSE_NONE)
            finding = phrase(report->phrases, "%s lost to %s",
                             phrase_time(report->phrases, tally_stalled(&group->tally)),
                             cause_name(cause));
        text_table_add(table, "%d\t%s\t%u\t%s", group->typical->id,
                       address(report, group->typical, SIDE_SERVER), group->members->len, finding);
    }
    say(report, 0, "\nThe other connections; --connection ID or --port picks one:");
    text_table_append(report->text, table, 2, report->width);
    if (shown < groups->len)
        say(report, 2, "--json also lists the remaining %s.",
            counted(report, groups->len - shown, "group"));
}

char *findings_text(const Findings *findings, int width, bool all_cures)
{
    g_autoptr(Phrases) phrases = phrases_new();
    const Report report = {findings, leading_group(findings), phrases, g_string_new(NULL), width,
                           all_cures};
    add_subject(&report);
    add_verdict(&report);
    add_time(&report);
    add_evidence(&report);
    add_trial(&report);
    add_other_groups(&report);
    return g_string_free(report.text, FALSE);
}
