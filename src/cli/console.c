#include "cli/console.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/text/human_text.h"
#include "base/text/json_text.h"

enum {
    FIRST_DRAW_US = 500000,
    REDRAW_US = 100000,
    BAR_LENGTH = 20,
    /* `timeout` and `sudo` pass one signal on twice, which must not count as impatience. */
    GRACE_S = 2,
};

/* The monotonic second after the first signal, or 0. Signals belong to the process. */
static atomic_long interrupted_at;

void console_print(char *text)
{
    fputs(text, stdout);
    g_free(text);
}

void console_print_json(cJSON *json)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json, JSON_INDENTED);
    cJSON_Delete(json);
    puts(text->str);
}

void console_message(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *safe = human_line(message);
    fprintf(stderr, "stallsim: %s\n", safe);
}

static int terminal_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                        : CONSOLE_WIDTH;
}

int console_width(void)
{
    int width = terminal_width(STDOUT_FILENO);
    return CLAMP(width, CONSOLE_WIDTH / 2, CONSOLE_WIDTH);
}

static void note_interrupt(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long first = 0;
    if (!atomic_compare_exchange_strong(&interrupted_at, &first, now.tv_sec + 1) &&
        now.tv_sec + 1 - first >= GRACE_S) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void console_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* under nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool console_interrupted(void)
{
    return atomic_load(&interrupted_at) != 0;
}

Progress progress_start(void)
{
    gint64 now = g_get_monotonic_time();
    return (Progress){
        .enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .started = now,
        .next_draw = now + FIRST_DRAW_US,
    };
}

bool progress_is_due(const Progress *progress)
{
    return progress->enabled && g_get_monotonic_time() >= progress->next_draw;
}

static void append_time_left(GString *line, double seconds)
{
    if (seconds < 100)
        g_string_append_printf(line, ", %.0f s left", seconds);
    else if (seconds < 100 * 60)
        g_string_append_printf(line, ", %.0f min left", seconds / 60);
    else
        g_string_append_printf(line, ", %.0f h left", seconds / 3600);
}

void progress_draw(Progress *progress, double fraction, const char *detail)
{
    gint64 now = g_get_monotonic_time();
    fraction = CLAMP(fraction, 0, 1);
    g_autoptr(GString) line = g_string_new("[");
    for (int i = 0; i < BAR_LENGTH; i++)
        g_string_append_c(line, i < (int)(fraction * BAR_LENGTH) ? '#' : '.');
    g_string_append_printf(line, "] %2d%%  %s", (int)(fraction * 100), detail);
    if (fraction > 0)
        append_time_left(line, (double)(now - progress->started) / G_USEC_PER_SEC * (1 - fraction) /
                                   fraction);
    /* A line that wrapped could not be erased. */
    fprintf(stderr, "\r%.*s\033[K", terminal_width(STDERR_FILENO) - 1, line->str);
    progress->shown = true;
    progress->next_draw = now + REDRAW_US;
}

void progress_clear(Progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
