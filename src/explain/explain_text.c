#include <math.h>
#include <string.h>

#include "base/text/human_text.h"
#include "explain/diagnosis_text.h"
#include "explain/explain.h"
#include "explain/explain_words.h"
#include "explain/stall_story.h"

/* A rate within this share of the old one counts as unchanged. */
#define NOISE 0.05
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

typedef struct Page {
    const Explanation *explanation;
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    const Summary *summary;
    Phrases *phrases;
    GString *text;
    int width;
} Page;

G_GNUC_PRINTF(3, 4) static void say(const Page *page, int indent, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *words = g_strdup_vprintf(format, values);
    va_end(values);
    g_string_append_printf(page->text, "%*s", indent, "");
    human_wrap(page->text, words, indent, page->width);
}

static const char *rate_words(const Page *page, double rate)
{
    if (page->scenario->mark_count == 0)
        return phrase_keep(page->phrases, human_rate(rate));
    return phrase(page->phrases, "%s %s/s", phrase_number(page->phrases, rate),
                  page->scenario->marks[0]);
}

static const char *packet_words(const Page *page, double packets)
{
    bool has_marks = page->scenario->mark_count > 0;
    if (isnan(packets))
        return "";
    return phrase(page->phrases, "%s packets/%s",
                  phrase_number(page->phrases, has_marks ? packets : packets * BYTES_PER_MB),
                  has_marks ? page->scenario->marks[0] : "MB");
}

static void add_marks(const Page *page)
{
    const FirstMarks *first = &page->diagnosis->first_marks;
    if (first->count == 0)
        return;
    const MarkSummary *mark = &page->summary->marks[0];
    const char *opening = phrase(page->phrases, "The first %s takes %s", page->scenario->marks[0],
                                 phrase_time(page->phrases, first->lengths[0]));
    if (mark->intervals == 0) {
        say(page, 0, "%s.", opening);
        return;
    }
    int quick = first_marks_under(first, mark->p50 / 2);
    say(page, 0, "%s, a typical one %s, and the longest %s.%s", opening,
        phrase_time(page->phrases, mark->p50),
        phrase_time(page->phrases, MAX(mark->max, page->scenario->warmup ? 0 : first->lengths[0])),
        quick < 2 ? ""
                  : phrase(page->phrases, " The first %d%s take under half the typical time.",
                           quick, quick == FIRST_MARKS ? " or more" : ""));
}

static void add_verdict(const Page *page, const char *variant)
{
    const RunResult *before = &page->explanation->before;
    if (page->scenario->title)
        say(page, 0, "%s", phrase_keep(page->phrases, human_line(page->scenario->title)));
    say(page, 0, "Simulated %s%s%s: %s%s%s.",
        phrase_time(page->phrases, page->summary->end - page->summary->start),
        variant ? " of variant " : "", variant ? variant : "", rate_words(page, before->rate),
        isnan(before->packets) ? "" : ", at ", packet_words(page, before->packets));
    add_marks(page);
    g_string_append_c(page->text, '\n');
    g_autofree char *limit = diagnosis_limit_text(page->diagnosis);
    if (before->main_cause != CAUSE_NONE)
        say(page, 0, "Main cause: %s (%s).", cause_name(before->main_cause),
            cause_description(before->main_cause));
    if (!limit)
        return;
    const char *stalls =
        page->summary->stalls.count ? "Stalls take under 1% of the time." : "No stalls.";
    say(page, 0, "%s %s",
        page->diagnosis->typical ? "But stalls take under 10% of the time." : stalls, limit);
}

static void add_time_row(const Page *page, TextTable *table, double seconds, const char *name,
                         const char *meaning)
{
    double whole = time_to_s(page->summary->end - page->summary->start);
    text_table_add(table, "%s\t%s\t%s\t%s", name,
                   phrase_time(page->phrases, llround(seconds * (double)TIME_S)),
                   phrase_share(page->phrases, seconds, whole), meaning);
}

static void add_time(const Page *page)
{
    static const char *const meanings[USE_COUNT] = {
        [USE_WIRE] = "a packet was on the link, or queued for it",
        [USE_CPU] = "the kernel worked, or an end waited its turn",
        [USE_APPLICATION] = "a program computed or slept",
        [USE_OTHER] = "both ends waited for something else",
    };
    const TimeSpent *time = &page->diagnosis->time;
    g_autoptr(TextTable) table = text_table_new("lrrl");
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (time->stalled[cause] > 0)
            add_time_row(page, table, time->stalled[cause], cause_name(cause),
                         cause_description(cause));
    }
    for (int use = 0; use < USE_COUNT; use++) {
        if (use != USE_OTHER || time->used[use] * (double)TIME_S >= 1)
            add_time_row(page, table, time->used[use], use_name(use), meanings[use]);
    }
    const ConnectionSpec *connection = &page->scenario->connections[page->diagnosis->connection];
    say(page, 0, "\nWhere the time of the connection %s went%s:", connection->name,
        page->scenario->processes[connection->ends[0].process].copies > 1
            ? ", on average over its copies"
            : "");
    text_table_append(page->text, table, 2, page->width);
}

static void add_story(const Page *page)
{
    const StallExample *typical = page->diagnosis->typical;
    if (!typical)
        return;
    const StallRecord *stall = &typical->stall;
    say(page, 0, "\n%s begins at %s and lasts %s:",
        typical->alike == 1 ? "The stall that matters most"
                            : phrase(page->phrases, "A typical stall, one of %s like it,",
                                     phrase_number(page->phrases, (double)typical->alike)),
        phrase_time(page->phrases, stall->start),
        phrase_time(page->phrases, stall->end - stall->start));
    g_autoptr(GArray) story = stall_story(page->diagnosis);
    g_autoptr(TextTable) table = text_table_new("rl");
    for (guint i = 0; i < story->len; i++) {
        const StoryLine *line = &g_array_index(story, StoryLine, i);
        SimTime offset = line->time - stall->start;
        text_table_add(table, "%.3f ms\t%s", ABS(offset) <= TIME_US / 2 ? 0 : time_to_ms(offset),
                       line->text);
    }
    text_table_append(page->text, table, 2, page->width);
}

static Effect effect_of(const Page *page, const Cure *fix)
{
    double before = page->explanation->before.rate;
    if (fix->result.rate > before * (1 + NOISE))
        return EFFECT_HELPS;
    return fix->result.rate < before * (1 - NOISE) ? EFFECT_HARMS : EFFECT_NOTHING;
}

/* On one line however long, so that it can be pasted. */
static void add_settings(const Page *page, const Cure *fix)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._=-";
    g_auto(GStrv) settings = cure_settings(fix->set);
    g_string_append_printf(page->text, "%*s", CURE_INDENT - 1, "");
    for (char **setting = settings; *setting; setting++) {
        g_autofree char *quoted = g_shell_quote(*setting);
        g_string_append_printf(page->text, " --set %s",
                               (*setting)[strspn(*setting, plain)] ? quoted : *setting);
    }
    g_string_append_c(page->text, '\n');
}

static const char *gain_words(const Page *page, const Cure *fix)
{
    double gain = explanation_gain(page->explanation, fix);
    return isnan(gain) ? "from 0"
                       : phrase(page->phrases, "x%s", phrase_number(page->phrases, gain));
}

static void add_fix(const Page *page, const Cure *fix)
{
    const RunResult *result = &fix->result;
    bool is_same = result->main_cause == page->explanation->before.main_cause;
    say(page, 2, "%s", fix->description);
    say(page, CURE_INDENT, "%s: %s%s%s%s", gain_words(page, fix), rate_words(page, result->rate),
        isnan(result->packets) ? "" : ", at ", packet_words(page, result->packets),
        result->main_cause == CAUSE_NONE
            ? ""
            : phrase(page->phrases, "; %s stalls (%s)", is_same ? "still" : "now",
                     cause_name(result->main_cause)));
    add_settings(page, fix);
}

static void add_fixes(const Page *page, Effect effect)
{
    static const char *const headings[EFFECT_COUNT] = {
        "Cures, each simulated in full, the best first:",
        "These change the rate by under 5%:",
        "These do harm:",
    };
    const GPtrArray *fixes = page->explanation->fixes;
    g_autoptr(TextTable) idle = text_table_new("ll");
    int count = 0;
    for (guint i = 0; i < fixes->len; i++) {
        const Cure *fix = fixes->pdata[i];
        if (effect_of(page, fix) != effect)
            continue;
        if (count++ == 0)
            say(page, 0, "\n%s", headings[effect]);
        if (effect == EFFECT_NOTHING)
            text_table_add(idle, "%s\t%s",
                           page->explanation->before.rate > 0 ? gain_words(page, fix) : "still 0",
                           fix->description);
        else
            add_fix(page, fix);
    }
    text_table_append(page->text, idle, 2, page->width);
    if (count == 0 && effect == EFFECT_HELPS)
        say(page, 0, "\nNo cure that was tried raises the rate by 5%%.");
}

static void add_unavailable(const Page *page)
{
    const GPtrArray *cures = page->explanation->unavailable;
    g_autoptr(TextTable) table = text_table_new("ll");
    for (guint i = 0; i < cures->len; i++) {
        const Cure *cure = cures->pdata[i];
        text_table_add(table, "%s\t%s", cure->name,
                       phrase_keep(page->phrases, human_line(cure->obstacle)));
    }
    if (cures->len > 0)
        say(page, 0, "\nNot available:");
    text_table_append(page->text, table, 2, page->width);
}

char *explanation_text(const Explanation *explanation, const char *variant, int width)
{
    const Diagnosis *diagnosis = explanation->diagnosis;
    g_autoptr(Phrases) phrases = phrases_new();
    const Page page = {
        explanation,        diagnosis, diagnosis->scenario, diagnosis->summary, phrases,
        g_string_new(NULL), width};
    add_verdict(&page, variant);
    if (diagnosis->connection == NOWHERE)
        return g_string_free(page.text, FALSE);
    add_time(&page);
    add_story(&page);
    for (Effect effect = 0; effect < EFFECT_COUNT; effect++)
        add_fixes(&page, effect);
    add_unavailable(&page);
    Confirmation confirmation = diagnosis_confirmation(diagnosis);
    say(&page, 0, "\nTo confirm it on a real machine:");
    g_string_append_printf(page.text, "  %s\n", confirmation.command);
    say(&page, 2, "Look for %s.", phrase_keep(phrases, confirmation.look_for));
    return g_string_free(page.text, FALSE);
}
