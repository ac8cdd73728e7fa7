/* Standard output, standard error and Ctrl-C, for every command. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

enum {
    CONSOLE_WIDTH = 100
};

/* Where to wrap text: CONSOLE_WIDTH, or less on a narrower terminal. */
int console_width(void);

/* Prints `text` on standard output, and frees it. */
void console_print(char *text);

/* Prints indented JSON and a newline on standard output, and frees `json`. */
void console_print_json(cJSON *json);

/* One line on standard error, after the program's name and without control characters. */
void console_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag and end a blocked system call; another,
 * two seconds later, kills. Call it once the input is read, before opening outputs. */
void console_catch_interrupts(void);

/* Safe from any thread. */
bool console_interrupted(void);

/* A bar on standard error, drawn only on a terminal and only once the work proves slow. */
typedef struct Progress {
    bool enabled;
    bool shown;
    gint64 started;
    gint64 next_draw;
} Progress;

Progress progress_start(void);

/* Cheap. If true, call progress_draw. */
bool progress_is_due(const Progress *progress);

/* Shows the share that is done, `detail` and the time left. */
void progress_draw(Progress *progress, double fraction, const char *detail);

/* Erases the bar: at the end, and before any message. */
void progress_clear(Progress *progress);
