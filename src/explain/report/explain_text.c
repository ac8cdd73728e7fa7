#include <math.h>

#include "base/text/human_text.h"
#include "explain/report/confirmation.h"
#include "explain/report/stall_chain.h"
#include "explain/report/writer.h"
#include "run/kernel_basis.h"

/* Pauses or a start make it another figure than the time between marks. */
static bool has_own_latency(const Writer *writer)
{
    int mark = writer->diagnosis->goal.mark;
    double interval = mark == NOWHERE ? 0 : (double)writer->diagnosis->summary->marks[mark].p50;
    return writer->before->timed > 1 && fabs(writer->before->p50 - interval) > interval / 20;
}

static void add_marks(const Writer *writer)
{
    const FirstMarks *first = &writer->diagnosis->first_marks;
    if (first->count == 0)
        return;
    const MarkSummary *mark = &writer->diagnosis->summary->marks[first->mark];
    const char *opening = phrase(writer->phrases, "The first %s takes %s", work_name(writer),
                                 phrase_time(writer->phrases, first->lengths[0]));
    if (mark->intervals == 0) {
        writer_say(writer, 0, "%s.", opening);
        return;
    }
    int quick = first_marks_under(first, mark->p50 / 2);
    writer_say(writer, 0, "%s%s %s, and the longest %s.%s", opening,
               has_own_latency(writer) ? ". A typical gap between two is" : ", a typical one",
               phrase_time(writer->phrases, mark->p50),
               phrase_time(writer->phrases,
                           MAX(mark->max, writer->scenario->warmup ? 0 : first->lengths[0])),
               quick < 2
                   ? ""
                   : phrase(writer->phrases, " The first %d%s take under half the typical time.",
                            quick, quick == FIRST_MARKS ? " or more" : ""));
}

static void add_latency(const Writer *writer)
{
    const Figures *before = writer->before;
    if (has_own_latency(writer))
        writer_say(
            writer, 0,
            "The latency of the work itself is %s at the median, and %s at the 99th percentile.",
            phrase_time(writer->phrases, llround(before->p50)),
            phrase_time(writer->phrases, llround(before->p99)));
}

static void add_figures(const Writer *writer)
{
    const char *variant = writer->explanation->baseline->changes.variant;
    const Summary *summary = writer->diagnosis->summary;
    if (writer->scenario->title)
        writer_say(writer, 0, "%s",
                   phrase_keep(writer->phrases, human_line(writer->scenario->title)));
    writer_say(writer, 0, "Simulated %s%s%s: %s.",
               phrase_time(writer->phrases, summary->end - summary->start),
               variant ? " of variant " : "", variant ? variant : "",
               rate_words(writer, writer->before->rate, writer->before->packets));
    add_marks(writer);
    add_latency(writer);
    writer_say(writer, 0, "%s",
               phrase_keep(writer->phrases, kernel_basis_sentence(writer->scenario)));
}

static void add_verdict(const Writer *writer)
{
    StallCause cause = writer->diagnosis->main_cause;
    g_autofree char *limit = limit_text(writer->explanation);
    if (!limit)
        writer_say(writer, 0, "\nMain cause: %s (%s).", cause_name(cause),
                   cause_description(cause));
    else if (cause == CAUSE_NONE)
        writer_say(writer, 0, "\n%s %s",
                   writer->before->stalled > 0 ? "Stalls take under 1% of the time." : "No stalls.",
                   limit);
    else
        writer_say(writer, 0, "\n%s", limit);
    if (limit && cause != CAUSE_NONE && !writer->explanation->limit.stalls_are_idle)
        writer_say(writer, 0, "Stalls take %s of the time, mainly %s (%s).",
                   phrase_share(writer->phrases, writer->before->stalled, 1), cause_name(cause),
                   cause_description(cause));
    g_autoptr(GPtrArray) notes = explanation_notes(writer->explanation);
    for (guint i = 0; i < notes->len; i++)
        writer_say(writer, 0, "%s", (const char *)notes->pdata[i]);
}

static void add_experiments(const Writer *writer)
{
    const Explanation *explanation = writer->explanation;
    bool has_latency = writer->before->timed > 0 && !writer->diagnosis->goal.metric;
    g_autoptr(TextTable) table = text_table_new("lrr");
    text_table_add(table, "With\t%s%s", writer->diagnosis->goal.metric ? "Metric" : "Rate",
                   has_latency ? "\tMean latency" : "\t");
    for (Suspect suspect = 0; suspect < SUSPECT_COUNT; suspect++) {
        const Effect *effect = &explanation->experiments[suspect].effect;
        if (explanation->experiments[suspect].was_made)
            text_table_add(table, "%s\t%s\t%s", suspect_change(suspect),
                           gain_words(writer, limit_gain(writer->diagnosis, false, effect)),
                           has_latency ? gain_words(writer, &effect->mean) : "");
    }
    writer_say(writer, 0, "\nHow many times better it is without each suspect:");
    text_table_append(writer->text, table, 2, writer->style.width);
}

static void add_time_row(const Writer *writer, TextTable *table, double seconds, const char *name,
                         const char *meaning)
{
    double whole = time_to_s(writer->diagnosis->summary->end - writer->diagnosis->summary->start);
    text_table_add(table, "%s\t%s\t%s\t%s", name,
                   phrase_time(writer->phrases, llround(seconds * (double)TIME_S)),
                   phrase_share(writer->phrases, seconds, whole), meaning);
}

static void add_time(const Writer *writer)
{
    static const char *const meanings[USE_COUNT] = {
        [USE_WIRE] = "a packet was on the link, or queued for it",
        [USE_CPU] = "the kernel worked, or an end waited its turn",
        [USE_APPLICATION] = "a program computed or slept",
        [USE_LOOP] = "it was ready, and waited for its event loop",
        [USE_OTHER] = "both ends waited for something else",
    };
    const TimeSpent *time = &writer->diagnosis->time;
    g_autoptr(TextTable) table = text_table_new("lrrl");
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (time->stalled[cause] > 0)
            add_time_row(writer, table, time->stalled[cause], cause_name(cause),
                         cause_description(cause));
    }
    for (int use = 0; use < USE_COUNT; use++) {
        if (use < USE_LOOP || time->used[use] * (double)TIME_S >= 1)
            add_time_row(writer, table, time->used[use], use_name(use), meanings[use]);
    }
    const ConnectionSpec *connection =
        &writer->scenario->connections[writer->diagnosis->connection];
    writer_say(writer, 0, "\nWhere the time of the connection %s went%s:", connection->name,
               scenario_connection_copies(writer->scenario, writer->diagnosis->connection) > 1
                   ? ", on average over its copies"
                   : "");
    text_table_append(writer->text, table, 2, writer->style.width);
}

static void add_chain(const Writer *writer)
{
    const StallExample *typical = writer->diagnosis->typical;
    if (!typical)
        return;
    const StallRecord *stall = &typical->stall;
    writer_say(writer, 0, "\n%s begins at %s and lasts %s:",
               typical->alike == 1 ? "The stall that matters most"
                                   : phrase(writer->phrases, "A typical stall, one of %s like it,",
                                            phrase_number(writer->phrases, (double)typical->alike)),
               phrase_time(writer->phrases, stall->start),
               phrase_time(writer->phrases, stall->end - stall->start));
    g_autoptr(GArray) chain = stall_chain(writer->diagnosis);
    g_autoptr(TextTable) table = text_table_new("rl");
    for (guint i = 0; i < chain->len; i++) {
        const ChainLine *line = &g_array_index(chain, ChainLine, i);
        SimTime offset = line->time - stall->start;
        text_table_add(table, "%.3f ms\t%s", ABS(offset) <= TIME_US / 2 ? 0 : time_to_ms(offset),
                       line->text);
    }
    text_table_append(writer->text, table, 2, writer->style.width);
}

char *explanation_text(const Explanation *explanation, TextStyle style)
{
    g_autoptr(Phrases) phrases = phrases_new();
    const Writer writer = writer_new(explanation, phrases, style);
    add_figures(&writer);
    add_verdict(&writer);
    if (explanation->diagnosis->connection == NOWHERE)
        return g_string_free(writer.text, FALSE);
    if (writer.before->rate > 0)
        add_experiments(&writer);
    add_time(&writer);
    add_chain(&writer);
    write_cures(&writer);
    Confirmation confirmation = diagnosis_confirmation(explanation->diagnosis, &explanation->limit);
    writer_say(&writer, 0, "\nTo confirm it on a real machine:");
    g_string_append_printf(writer.text, "  %s\n", confirmation.command);
    writer_say(&writer, 2, "Look for %s.", phrase_keep(phrases, confirmation.look_for));
    return g_string_free(writer.text, FALSE);
}
