/* What the parts of the text report share. */
#pragma once

#include "explain/explanation.h"
#include "explain/observe/explain_words.h"

typedef struct Writer {
    const Explanation *explanation;
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    const Figures *before;
    Phrases *phrases;
    GString *text;
    TextStyle style;
} Writer;

Writer writer_new(const Explanation *explanation, Phrases *phrases, TextStyle style);

void writer_say(const Writer *writer, int indent, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The mark's name, or NULL if bytes stand for the work. */
const char *work_name(const Writer *writer);

/* "25 exchange/s, at 4 packets/exchange" */
const char *rate_words(const Writer *writer, double rate, double packets);

/* "x2.5", and its interval if there is one. */
const char *gain_words(const Writer *writer, const Gain *gain);

/* cures_text.c */
void write_cures(const Writer *writer);

/* How much less time a unit of work takes with the cure: a mark, or a megabyte. NaN if unknown. */
double cure_saving(const Explanation *explanation, const Cure *cure);

/* limit_text.c. A few sentences; NULL under BOTTLENECK_STALLS. The caller frees them. */
char *limit_text(const Explanation *explanation);

/* Of texts: what else the user should know. The array frees them. */
GPtrArray *explanation_notes(const Explanation *explanation);
