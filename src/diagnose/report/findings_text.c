#include "base/text/human_text.h"
#include "diagnose/report/report.h"
#include "diagnose/report/words.h"

enum {
    MOST_OTHER_GROUPS = 8
};

typedef struct Report {
    const Findings *findings;
    const ConnectionGroup *group;
    Phrases *phrases;
    GString *text;
    int width;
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

static void add_subject(const Report *report)
{
    const Findings *findings = report->findings;
    const CapturedConnection *typical = report->group->typical;
    Phrases *phrases = report->phrases;
    guint members = report->group->members->len;
    say(report, 0, "%s hold %s.", counted(report, findings->frames, "frame"),
        counted(report, survey_connections(findings->survey)->len, "TCP connection"));
    say(report, 0, "Connection %d%s%s goes from %s to %s and carries %s in %s.%s", typical->id,
        findings->file_names->len > 1
            ? phrase(phrases, " of %s", (char *)findings->file_names->pdata[typical->file])
            : "",
        members > 1 ? phrase(phrases, ", typical of %s like it,", phrase_number(phrases, members))
                    : "",
        address(report, typical, SIDE_CLIENT), address(report, typical, SIDE_SERVER),
        phrase_bytes(phrases, tally_bytes(&typical->tally)),
        phrase_time(phrases, typical->tally.duration),
        vantage_name(typical)
            ? phrase(phrases, " It was captured %s, and a round trip takes %s.",
                     vantage_words(typical), phrase_time(phrases, captured_round_trip(typical)))
            : "");
    if (typical->missed_bytes > 0)
        say(report, 0, "The capture misses %s of it.",
            phrase_bytes(phrases, typical->missed_bytes));
}

static void add_verdict(const Report *report)
{
    const ConnectionGroup *group = report->group;
    StallCause cause = group->verdict.main_cause;
    const char *limit = limit_words(report->phrases, group);
    g_string_append_c(report->text, '\n');
    if (cause != CAUSE_NONE)
        say(report, 0, "Main cause: %s (%s), at the %s.", cause_name(cause),
            cause_description(cause), side_name(group->verdict.side));
    if (!limit)
        return;
    const char *stalls = "But stalls are not what sets the rate. ";
    if (cause == CAUSE_NONE && tally_stalled(&group->tally) > 0)
        stalls = "Stalls take under 1% of the time. ";
    else if (cause == CAUSE_NONE)
        stalls = captured_one_way(group->typical) ? "" : "No stalls. ";
    say(report, 0, "%s%s", stalls, limit);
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
    if (tally->duration <= 0 || captured_one_way(report->group->typical))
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
                     "its program had nothing to send yet");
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
    if (stall) {
        say(report, 0,
            "\nA stall, %s into the capture:", phrase_time(report->phrases, stall->start));
        say(report, 2, "%s", stall_words(report->phrases, stall));
    }
    g_autofree char *filter = captured_filter(report->group->typical);
    g_string_append_printf(report->text, "\nTo see it in Wireshark:\n  %s\n", filter);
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

char *findings_text(const Findings *findings, int width)
{
    g_autoptr(Phrases) phrases = phrases_new();
    const Report report = {findings, leading_group(findings), phrases, g_string_new(NULL), width};
    add_subject(&report);
    add_verdict(&report);
    add_time(&report);
    add_evidence(&report);
    add_other_groups(&report);
    return g_string_free(report.text, FALSE);
}
