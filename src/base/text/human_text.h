/* Text for a person at a terminal. The caller frees every string. */
#pragma once

#include <glib.h>

#include "base/sim_time.h"

/* Valid UTF-8 with no escape sequences for a terminal: each control character becomes a space or
 * U+FFFD. */
char *human_line(const char *text);

/* "13,876", "40.02", "0.4297": four digits or the whole part, whichever is longer. */
char *human_number(double value);

/* "40 ms", "12.5 us" */
char *human_time(SimTime time);

/* Always in Mbit/s, as in "0.4297 Mbit/s", so that rates are easy to compare. */
char *human_rate(double bytes_per_s);

/* "99.9%", "0.04%", "under 0.01%" */
char *human_share(double fraction);

/* "1 stall", "1,200 stalls" */
char *human_count(int64_t count, const char *noun);

/* Appends `words` and a newline, breaking lines at spaces to fit `width` columns and starting
 * each further line at column `indent`. A newline in `words` is kept. */
void human_wrap(GString *text, const char *words, int indent, int width);

/* Rows of cells in aligned columns. */
typedef struct TextTable TextTable;

/* `alignments` has a letter for each column: 'l' or 'r'. */
TextTable *text_table_new(const char *alignments);
void text_table_free(TextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

/* Adds a row, with tabs between its cells; pass users' text through human_line first. A row may
 * have fewer cells than the table, and its last then runs on without widening its column. */
void text_table_add(TextTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The last column is wrapped to `width`, unless that is 0. */
void text_table_append(GString *text, const TextTable *table, int indent, int width);
