#include "diagnose/strace/strace_file.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/text/input_error.h"

/* A thread as -f names it on a terminal or in a file; the time of -t, -tt, -ttt or -r, or of -r
 * beside another; and what -n and -i add. */
#define PREFIX                                                    \
    "^(?:\\xEF\\xBB\\xBF)?"                                       \
    "(?:\\[pid +(\\d+)(?:<[^>]*>)?\\] |(\\d+)(?:<[^>]*>)? +)? *"  \
    "(?:(\\d\\d):(\\d\\d):(\\d\\d(?:\\.\\d+)?) |(\\d+\\.\\d+) )?" \
    "(?:\\(\\+ *[\\d.]+\\) )?(?:\\[ *[[:xdigit:]?]+\\] ){0,2}"

enum {
    GROUP_TERMINAL_THREAD = 1,
    GROUP_FILE_THREAD,
    GROUP_HOURS,
    GROUP_MINUTES,
    GROUP_SECONDS,
    GROUP_PLAIN_SECONDS,
    GROUP_REST,
};

enum {
    LONGEST_LINE = 16 << 20,
    LONGEST_CALL = 64 << 10, /* without its payloads */
    MOST_THREADS = 100000,
    NO_CALL = -1,
};

#define DAY (86400 * TIME_S)
/* Plain seconds are -r's below this, and -ttt's above. */
#define LONGEST_GAP (1000 * DAY)
#define UNFINISHED " <unfinished ...>"
#define RESUMED " resumed>"

typedef struct Thread {
    SimTime clock; /* when its last call ended */
    char *unfinished;
    SimTime unfinished_start;
    int unmeasured; /* its last call, if that has no length */
} Thread;

typedef struct StraceReader {
    CallParser *parser;
    GRegex *prefix;
    GHashTable *threads;
    GArray *calls;
    StraceReport *report;
    int default_thread;
    SimTime last_stamp;
} StraceReader;

bool strace_file_starts(const char *text)
{
    return g_regex_match_simple(PREFIX "(\\w+\\(.*(\\) += [-\\d?]|" UNFINISHED
                                       ")|<\\.\\.\\. \\w+" RESUMED ")",
                                text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void thread_free(void *thread)
{
    g_free(((Thread *)thread)->unfinished);
    g_free(thread);
}

static Thread *find_thread(const StraceReader *reader, int id)
{
    Thread *thread = g_hash_table_lookup(reader->threads, GINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){.unmeasured = NO_CALL};
        g_hash_table_insert(reader->threads, GINT_TO_POINTER(id), thread);
    }
    return thread;
}

static SimTime read_stamp(StraceReader *reader, char *const *groups)
{
    SimTime stamp;
    if (*groups[GROUP_SECONDS]) {
        stamp = 60 * (60 * strace_seconds(groups[GROUP_HOURS]) +
                      strace_seconds(groups[GROUP_MINUTES])) +
                strace_seconds(groups[GROUP_SECONDS]);
        /* Midnight may have passed. */
        stamp += MAX(reader->last_stamp - stamp + DAY / 2, 0) / DAY * DAY;
    } else if (*groups[GROUP_PLAIN_SECONDS]) {
        stamp = strace_seconds(groups[GROUP_PLAIN_SECONDS]);
        if (stamp < LONGEST_GAP)
            stamp = MIN(stamp + reader->last_stamp, LONGEST_GAP);
    } else {
        return UNTIMED;
    }
    reader->report->has_starts = true;
    return reader->last_stamp = stamp;
}

static bool may_block(const SystemCall *call)
{
    return call->kind == SYSCALL_WAIT || call->kind == SYSCALL_ACCEPT ||
           (call->kind == SYSCALL_READ && call->result > 0);
}

/* Without -T, a call that may block is taken to last until the thread's next line. */
static void measure_last_call(const StraceReader *reader, Thread *thread, SimTime now)
{
    if (thread->unmeasured != NO_CALL && now != UNTIMED) {
        SystemCall *call = &g_array_index(reader->calls, SystemCall, thread->unmeasured);
        call->length = MAX(now - call->start, 0);
    }
    thread->unmeasured = NO_CALL;
}

static void add_call(const StraceReader *reader, Thread *thread, SystemCall call, const char *text)
{
    if (!system_call_parse(reader->parser, text, &call))
        return;
    reader->report->calls++;
    reader->report->has_lengths |= call.length != UNTIMED;
    if (call.length == UNTIMED && may_block(&call))
        thread->unmeasured = (int)reader->calls->len;
    /* The stamps of -t are whole seconds, and the lengths then say more. */
    call.start = MAX(call.start, thread->clock);
    call.length = CLAMP(call.length, 0, DAY);
    thread->clock = MIN(call.start + call.length, TIME_NEVER / 2);
    if (call.kind != SYSCALL_OTHER)
        g_array_append_val(reader->calls, call);
}

static void read_line(StraceReader *reader, GString *line)
{
    strace_drop_payloads(line);
    g_autoptr(GMatchInfo) match = NULL;
    if (line->len > LONGEST_CALL ||
        !g_regex_match(reader->prefix, g_strchomp(line->str), 0, &match))
        return;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *number =
        groups[*groups[GROUP_FILE_THREAD] ? GROUP_FILE_THREAD : GROUP_TERMINAL_THREAD];
    SystemCall call = {.start = read_stamp(reader, groups),
                       .thread = *number ? (int)g_ascii_strtoll(number, NULL, 10)
                                         : reader->default_thread};
    Thread *thread = find_thread(reader, call.thread);
    measure_last_call(reader, thread, call.start);
    const char *text = groups[GROUP_REST];
    if (g_str_has_suffix(text, UNFINISHED)) {
        g_free(thread->unfinished);
        thread->unfinished = g_strndup(text, strlen(text) - strlen(UNFINISHED));
        thread->unfinished_start = call.start;
    } else if (g_str_has_prefix(text, "<... ") && strstr(text, RESUMED)) {
        /* On a terminal, a thread has no number while it is the only one. */
        Thread *begun = thread->unfinished ? thread : find_thread(reader, reader->default_thread);
        g_autofree char *first_half = g_steal_pointer(&begun->unfinished);
        g_autofree char *whole = g_strconcat(first_half ? first_half : "(",
                                             strstr(text, RESUMED) + strlen(RESUMED), NULL);
        SimTime resumed = call.start;
        call.start = begun->unfinished_start;
        add_call(reader, thread, call, whole);
        measure_last_call(reader, thread, resumed);
    } else {
        add_call(reader, thread, call, text);
    }
}

static void read_lines(StraceReader *reader, gzFile file, guint most)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char piece[8192];
    while (!reader->report->is_too_long && gzgets(file, piece, sizeof piece)) {
        if (line->len < LONGEST_LINE)
            g_string_append(line, piece);
        if (!g_str_has_suffix(piece, "\n"))
            continue;
        read_line(reader, line);
        g_string_truncate(line, 0);
        reader->report->is_too_long =
            reader->calls->len >= most || g_hash_table_size(reader->threads) >= MOST_THREADS;
    }
    read_line(reader, line);
}

bool strace_file_read(const char *path, const char *name, int thread, GArray *calls, guint most,
                      StraceReport *report, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return input_fail(error, "%s: %s", name, g_strerror(errno));
    g_autoptr(CallParser) parser = call_parser_new();
    g_autoptr(GRegex) prefix = g_regex_new(PREFIX "(.+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    *report = (StraceReport){0};
    StraceReader reader = {parser, prefix, threads, calls, report, thread, 0};
    read_lines(&reader, file, most);
    report->is_damaged = gzclose(file) != Z_OK;
    return true;
}
