#include "explain/report/writer.h"

#include <math.h>

#include "base/text/human_text.h"

#define BYTES_PER_MB 1e6

Writer writer_new(const Explanation *explanation, Phrases *phrases, TextStyle style)
{
    return (Writer){explanation,
                    explanation->diagnosis,
                    explanation->scenario,
                    explanation_before(explanation),
                    phrases,
                    g_string_new(NULL),
                    style};
}

void writer_say(const Writer *writer, int indent, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *words = g_strdup_vprintf(format, values);
    va_end(values);
    g_string_append_printf(writer->text, "%*s", indent, "");
    human_wrap(writer->text, words, indent, writer->style.width);
}

const char *work_name(const Writer *writer)
{
    int mark = writer->diagnosis->goal.mark;
    return mark == NOWHERE ? NULL : writer->scenario->marks[mark];
}

const char *rate_words(const Writer *writer, double rate, double packets)
{
    Phrases *phrases = writer->phrases;
    const char *mark = work_name(writer);
    const char *words = mark ? phrase(phrases, "%s %s/s", phrase_number(phrases, rate), mark)
                             : phrase_keep(phrases, human_rate(rate));
    if (isnan(packets))
        return words;
    return phrase(phrases, "%s, at %s packets/%s", words,
                  phrase_number(phrases, mark ? packets : packets * BYTES_PER_MB),
                  mark ? mark : "MB");
}

static const char *rounded(Phrases *phrases, double gain)
{
    return gain >= 100 ? phrase_number(phrases, round(gain)) : phrase(phrases, "%.3g", gain);
}

const char *gain_words(const Writer *writer, const Gain *gain)
{
    Phrases *phrases = writer->phrases;
    if (isnan(gain->value))
        return "from 0";
    const char *low = rounded(phrases, gain->low);
    const char *high = rounded(phrases, gain->high);
    return phrase(phrases, "x%s%s", rounded(phrases, gain->value),
                  g_str_equal(low, high) ? "" : phrase(phrases, " (%s to %s)", low, high));
}

double cure_saving(const Explanation *explanation, const Cure *cure)
{
    const Figures *before = explanation_before(explanation);
    const Effect *effect = &cure->effect;
    if (before->timed > 0)
        return before->mean * (1 - 1 / effect->mean.value);
    double unit = explanation->diagnosis->goal.mark != NOWHERE ? 1
                  : before->ran_out                            ? BYTES_PER_MB
                                                               : before->work;
    return unit * (double)TIME_S / before->rate * (1 - 1 / effect->rate.value);
}
