#include <math.h>
#include <string.h>

#include "base/text/human_text.h"
#include "explain/diagnosis_text.h"
#include "explain/explanation.h"
#include "explain/observe/explain_words.h"
#include "explain/observe/stall_chain.h"

#define BYTES_PER_MB 1e6

enum {
    CURE_INDENT = 4
};

typedef enum {
    EFFECT_HELPS,
    EFFECT_NOTHING,
    EFFECT_HARMS,
    EFFECT_COUNT
} Effect;

typedef struct Report {
    const Explanation *explanation;
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    const Summary *summary;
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

static const char *rate_words(const Report *report, double rate)
{
    if (report->scenario->mark_count == 0)
        return phrase_keep(report->phrases, human_rate(rate));
    return phrase(report->phrases, "%s %s/s", phrase_number(report->phrases, rate),
                  report->scenario->marks[0]);
}

static const char *packet_words(const Report *report, double packets)
{
    bool has_marks = report->scenario->mark_count > 0;
    if (isnan(packets))
        return "";
    return phrase(report->phrases, "%s packets/%s",
                  phrase_number(report->phrases, has_marks ? packets : packets * BYTES_PER_MB),
                  has_marks ? report->scenario->marks[0] : "MB");
}

static void add_marks(const Report *report)
{
    const FirstMarks *first = &report->diagnosis->first_marks;
    if (first->count == 0)
        return;
    const MarkSummary *mark = &report->summary->marks[0];
    const char *opening =
        phrase(report->phrases, "The first %s takes %s", report->scenario->marks[0],
               phrase_time(report->phrases, first->lengths[0]));
    if (mark->intervals == 0) {
        say(report, 0, "%s.", opening);
        return;
    }
    int quick = first_marks_under(first, mark->p50 / 2);
    say(report, 0, "%s, a typical one %s, and the longest %s.%s", opening,
        phrase_time(report->phrases, mark->p50),
        phrase_time(report->phrases,
                    MAX(mark->max, report->scenario->warmup ? 0 : first->lengths[0])),
        quick < 2 ? ""
                  : phrase(report->phrases, " The first %d%s take under half the typical time.",
                           quick, quick == FIRST_MARKS ? " or more" : ""));
}

static void add_verdict(const Report *report, const char *variant)
{
    const RunResult *before = &report->explanation->before;
    if (report->scenario->title)
        say(report, 0, "%s", phrase_keep(report->phrases, human_line(report->scenario->title)));
    say(report, 0, "Simulated %s%s%s: %s%s%s.",
        phrase_time(report->phrases, report->summary->end - report->summary->start),
        variant ? " of variant " : "", variant ? variant : "", rate_words(report, before->rate),
        isnan(before->packets) ? "" : ", at ", packet_words(report, before->packets));
    add_marks(report);
    g_string_append_c(report->text, '\n');
    g_autofree char *limit = diagnosis_limit_text(report->diagnosis);
    if (before->main_cause != CAUSE_NONE)
        say(report, 0, "Main cause: %s (%s).", cause_name(before->main_cause),
            cause_description(before->main_cause));
    if (!limit)
        return;
    const char *stalls =
        report->summary->stalls.count ? "Stalls take under 1% of the time." : "No stalls.";
    say(report, 0, "%s %s",
        report->diagnosis->typical ? "But stalls take under 10% of the time." : stalls, limit);
}

static void add_time_row(const Report *report, TextTable *table, double seconds, const char *name,
                         const char *meaning)
{
    double whole = time_to_s(report->summary->end - report->summary->start);
    text_table_add(table, "%s\t%s\t%s\t%s", name,
                   phrase_time(report->phrases, llround(seconds * (double)TIME_S)),
                   phrase_share(report->phrases, seconds, whole), meaning);
}

static void add_time(const Report *report)
{
    static const char *const meanings[USE_COUNT] = {
        [USE_WIRE] = "a packet was on the link, or queued for it",
        [USE_CPU] = "the kernel worked, or an end waited its turn",
        [USE_APPLICATION] = "a program computed or slept",
        [USE_OTHER] = "both ends waited for something else",
    };
    const TimeSpent *time = &report->diagnosis->time;
    g_autoptr(TextTable) table = text_table_new("lrrl");
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (time->stalled[cause] > 0)
            add_time_row(report, table, time->stalled[cause], cause_name(cause),
                         cause_description(cause));
    }
    for (int use = 0; use < USE_COUNT; use++) {
        if (use != USE_OTHER || time->used[use] * (double)TIME_S >= 1)
            add_time_row(report, table, time->used[use], use_name(use), meanings[use]);
    }
    const ConnectionSpec *connection =
        &report->scenario->connections[report->diagnosis->connection];
    say(report, 0, "\nWhere the time of the connection %s went%s:", connection->name,
        report->scenario->processes[connection->ends[0].process].copies > 1
            ? ", on average over its copies"
            : "");
    text_table_append(report->text, table, 2, report->width);
}

static void add_chain(const Report *report)
{
    const StallExample *typical = report->diagnosis->typical;
    if (!typical)
        return;
    const StallRecord *stall = &typical->stall;
    say(report, 0, "\n%s begins at %s and lasts %s:",
        typical->alike == 1 ? "The stall that matters most"
                            : phrase(report->phrases, "A typical stall, one of %s like it,",
                                     phrase_number(report->phrases, (double)typical->alike)),
        phrase_time(report->phrases, stall->start),
        phrase_time(report->phrases, stall->end - stall->start));
    g_autoptr(GArray) chain = stall_chain(report->diagnosis);
    g_autoptr(TextTable) table = text_table_new("rl");
    for (guint i = 0; i < chain->len; i++) {
        const ChainLine *line = &g_array_index(chain, ChainLine, i);
        SimTime offset = line->time - stall->start;
        text_table_add(table, "%.3f ms\t%s", ABS(offset) <= TIME_US / 2 ? 0 : time_to_ms(offset),
                       line->text);
    }
    text_table_append(report->text, table, 2, report->width);
}

static Effect effect_of(const Report *report, const Cure *fix)
{
    double before = report->explanation->before.rate;
    if (fix->result.rate > before * (1 + NOISE))
        return EFFECT_HELPS;
    return fix->result.rate < before * (1 - NOISE) ? EFFECT_HARMS : EFFECT_NOTHING;
}

/* On one line however long, so that it can be pasted. */
static void add_settings(const Report *report, const Cure *fix)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._=-";
    g_auto(GStrv) settings = cure_settings(fix->set);
    g_string_append_printf(report->text, "%*s", CURE_INDENT - 1, "");
    for (char **setting = settings; *setting; setting++) {
        g_autofree char *quoted = g_shell_quote(*setting);
        g_string_append_printf(report->text, " --set %s",
                               (*setting)[strspn(*setting, plain)] ? quoted : *setting);
    }
    g_string_append_c(report->text, '\n');
}

static const char *gain_words(const Report *report, const Cure *fix)
{
    double gain = explanation_gain(report->explanation, fix);
    return isnan(gain) ? "from 0"
                       : phrase(report->phrases, "x%s", phrase_number(report->phrases, gain));
}

static void add_fix(const Report *report, const Cure *fix)
{
    const RunResult *result = &fix->result;
    bool is_same = result->main_cause == report->explanation->before.main_cause;
    say(report, 2, "%s", fix->description);
    say(report, CURE_INDENT, "%s: %s%s%s%s", gain_words(report, fix),
        rate_words(report, result->rate), isnan(result->packets) ? "" : ", at ",
        packet_words(report, result->packets),
        result->main_cause == CAUSE_NONE
            ? ""
            : phrase(report->phrases, "; %s stalls (%s)", is_same ? "still" : "now",
                     cause_name(result->main_cause)));
    add_settings(report, fix);
}

static void add_fixes(const Report *report, Effect effect)
{
    static const char *const headings[EFFECT_COUNT] = {
        "Cures, each simulated in full, the best first:",
        "These change the rate by under 5%:",
        "These do harm:",
    };
    const GPtrArray *fixes = report->explanation->fixes;
    g_autoptr(TextTable) idle = text_table_new("ll");
    int count = 0;
    for (guint i = 0; i < fixes->len; i++) {
        const Cure *fix = fixes->pdata[i];
        if (effect_of(report, fix) != effect)
            continue;
        if (count++ == 0)
            say(report, 0, "\n%s", headings[effect]);
        if (effect == EFFECT_NOTHING)
            text_table_add(idle, "%s\t%s",
                           report->explanation->before.rate > 0 ? gain_words(report, fix)
                                                                : "still 0",
                           fix->description);
        else
            add_fix(report, fix);
    }
    text_table_append(report->text, idle, 2, report->width);
    if (count == 0 && effect == EFFECT_HELPS)
        say(report, 0, "\nNo cure that was tried raises the rate by 5%%.");
}

static void add_unavailable(const Report *report)
{
    const GPtrArray *cures = report->explanation->unavailable;
    g_autoptr(TextTable) table = text_table_new("ll");
    for (guint i = 0; i < cures->len; i++) {
        const Cure *cure = cures->pdata[i];
        text_table_add(table, "%s\t%s", cure->name,
                       phrase_keep(report->phrases, human_line(cure->obstacle)));
    }
    if (cures->len > 0)
        say(report, 0, "\nNot available:");
    text_table_append(report->text, table, 2, report->width);
}

static Report report_of(const Explanation *explanation, Phrases *phrases, TextStyle style)
{
    const Diagnosis *diagnosis = explanation->diagnosis;
    return (Report){explanation, diagnosis,          diagnosis->scenario, diagnosis->summary,
                    phrases,     g_string_new(NULL), style.width};
}

char *explanation_cures_text(const Explanation *explanation, TextStyle style)
{
    g_autoptr(Phrases) phrases = phrases_new();
    const Report report = report_of(explanation, phrases, style);
    add_fixes(&report, EFFECT_HELPS);
    return g_string_free(report.text, FALSE);
}

char *explanation_text(const Explanation *explanation, TextStyle style)
{
    const Diagnosis *diagnosis = explanation->diagnosis;
    g_autoptr(Phrases) phrases = phrases_new();
    const Report report = report_of(explanation, phrases, style);
    add_verdict(&report, explanation->baseline->changes->variant);
    if (diagnosis->connection == NOWHERE)
        return g_string_free(report.text, FALSE);
    add_time(&report);
    add_chain(&report);
    for (Effect effect = 0; effect < EFFECT_COUNT; effect++)
        add_fixes(&report, effect);
    add_unavailable(&report);
    Confirmation confirmation = diagnosis_confirmation(diagnosis);
    say(&report, 0, "\nTo confirm it on a real machine:");
    g_string_append_printf(report.text, "  %s\n", confirmation.command);
    say(&report, 2, "Look for %s.", phrase_keep(phrases, confirmation.look_for));
    return g_string_free(report.text, FALSE);
}
