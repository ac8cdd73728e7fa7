#include "diagnose/strace/strace_run.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "base/text/text_file.h"
#include "diagnose/strace/line_splitter.h"

/* A thread as -f names it on a terminal or in a file; the time of -t, -tt, -ttt or -r, or of -r
 * beside another; and what -n and -i add. */
#define PREFIX                                                                \
    "^ *+(?:\\[pid +(\\d{1,7})(?:<[^>]*>)?\\] |(\\d{1,7})(?:<[^>]*>)? )? *+"  \
    "(?:(\\d\\d):(\\d\\d):(\\d\\d(?:\\.\\d+)?) ++|(\\d+\\.\\d+|\\d{10}) ++)?" \
    "(?:\\(\\+ *[\\d.]+\\) )?(?:\\[ *[[:xdigit:]?]+\\] ){0,2}"
#define UNFINISHED " <unfinished ...>"
#define RESUMED " resumed>"
#define SIGNAL_OR_EXIT "--- SIG|--- stopped |\\+\\+\\+ (?:exited|killed|superseded) "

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
    MOST_UNFINISHED_BYTES = 16 << 20, /* of all threads together */
    BLOCK_BYTES = 8192,
    NO_CALL = -1,
};

#define DAY (86400 * TIME_S)
/* Plain seconds are -r's below this, and -ttt's above. */
#define LONGEST_GAP (1000 * DAY)
/* The time that the first line gets. Others are held within as much again, either way. */
#define FIRST_TIME (10 * DAY)

typedef struct Thread {
    int id;
    SimTime clock; /* when its last call ended */
    char *unfinished;
    SimTime unfinished_start;
    int unmeasured; /* its last call, if that has no length */
} Thread;

typedef struct StraceReader {
    const StraceRun *run;
    CallParser *parser;
    GRegex *prefix;
    GArray *calls;
    StraceReport *report;
    SimTime first_stamp;
    SimTime latest; /* that any call has ended */
    /* Of the file that is being read: */
    LineSplitter splitter;
    GHashTable *threads; /* that have a number, and are alive */
    Thread unnumbered;
    bool shows_exits;
    size_t unfinished_bytes;
    SimTime last_time;
} StraceReader;

/* When a line was begun. */
typedef struct Stamp {
    SimTime time;
    bool is_exact; /* if not, it was no earlier */
} Stamp;

bool strace_text_starts(const char *text)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(PREFIX "(\\w+\\((.*(\\) += [-\\d?]|<(unfinished|detached) \\.)"
                           "|\\d+(<.*>)?, (\"|\\[\\{iov_|\\{msg_))"
                           "|<\\.\\.\\. \\w+" RESUMED "|strace: Process \\d|" SIGNAL_OR_EXIT ")",
                    0, 0, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    LineSplitter splitter = {.line = line};
    for (; *text; text++) {
        if (!line_splitter_add(&splitter, *text))
            continue;
        if (g_regex_match(pattern, line->str, 0, NULL))
            return true;
        g_string_truncate(line, 0);
    }
    return g_regex_match(pattern, line->str, 0, NULL);
}

static void thread_free(void *thread)
{
    g_free(((Thread *)thread)->unfinished);
    g_free(thread);
}

/* On a terminal, a thread has no number while it is the only one. */
static Thread *only_thread(StraceReader *reader)
{
    void *thread = &reader->unnumbered;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, reader->threads);
    if (reader->shows_exits && g_hash_table_size(reader->threads) == 1)
        g_hash_table_iter_next(&threads, NULL, &thread);
    return thread;
}

static Thread *find_thread(StraceReader *reader, char *const *groups)
{
    const char *number =
        groups[*groups[GROUP_FILE_THREAD] ? GROUP_FILE_THREAD : GROUP_TERMINAL_THREAD];
    if (!*number)
        return only_thread(reader);
    int id = (int)g_ascii_strtoll(number, NULL, 10);
    Thread *thread = g_hash_table_lookup(reader->threads, GINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){.id = id, .unmeasured = NO_CALL};
        g_hash_table_insert(reader->threads, GINT_TO_POINTER(id), thread);
    }
    return thread;
}

static SimTime time_of_stamp(StraceReader *reader, SimTime stamp)
{
    if (reader->first_stamp == UNTIMED)
        reader->first_stamp = stamp;
    return FIRST_TIME + stamp - reader->first_stamp;
}

static SimTime read_time(StraceReader *reader, char *const *groups)
{
    if (*groups[GROUP_SECONDS]) {
        SimTime time = time_of_stamp(reader, 60 * (60 * strace_seconds(groups[GROUP_HOURS]) +
                                                   strace_seconds(groups[GROUP_MINUTES])) +
                                                 strace_seconds(groups[GROUP_SECONDS]));
        /* Midnight may lie between. */
        return time + llround((double)(reader->last_time - time) / (double)DAY) * DAY;
    }
    if (!*groups[GROUP_PLAIN_SECONDS])
        return UNTIMED;
    SimTime seconds = strace_seconds(groups[GROUP_PLAIN_SECONDS]);
    if (seconds >= LONGEST_GAP)
        return time_of_stamp(reader, seconds);
    /* Under -ff, -r counts from the last line of any of the files. */
    return reader->run->files->len == 1 ? reader->last_time + seconds : UNTIMED;
}

/* Lines are in order of time, so none begins before a call above it has ended. The first line may
 * have come at the very end of its second. */
static Stamp read_stamp(StraceReader *reader, char *const *groups)
{
    SimTime time = read_time(reader, groups);
    if (time == UNTIMED)
        return (Stamp){reader->latest, false};
    reader->last_time = CLAMP(time, 0, 2 * FIRST_TIME);
    if (!strchr(groups[GROUP_SECONDS], '.') && !strchr(groups[GROUP_PLAIN_SECONDS], '.'))
        return (Stamp){MAX(reader->latest, reader->last_time - TIME_S), false};
    reader->report->has_starts = true;
    return (Stamp){reader->last_time, true};
}

static bool may_block(const SystemCall *call)
{
    return call->kind == SYSCALL_WAIT || call->kind == SYSCALL_ACCEPT ||
           (call->kind == SYSCALL_READ && call->result > 0);
}

/* Without -T, a call that may block is taken to last until the thread's next line. */
static void measure_last_call(const StraceReader *reader, Thread *thread, SimTime now)
{
    if (thread->unmeasured == NO_CALL)
        return;
    SystemCall *call = &g_array_index(reader->calls, SystemCall, thread->unmeasured);
    call->length = MAX(now - call->start, 0);
    thread->clock = call->start + call->length;
    thread->unmeasured = NO_CALL;
}

static void add_call(StraceReader *reader, Thread *thread, SimTime start, const char *text)
{
    SystemCall calls[2];
    int count = system_call_parse(reader->parser, text, calls);
    reader->report->calls += count > 0;
    start = MAX(start, thread->clock);
    for (SystemCall *call = calls; call < calls + count; call++) {
        reader->report->has_lengths |= call->length != UNTIMED;
        if (call->length == UNTIMED && may_block(call))
            thread->unmeasured = (int)reader->calls->len;
        call->thread = thread->id;
        call->start = start;
        call->length = CLAMP(call->length, 0, 2 * FIRST_TIME - call->start);
        thread->clock = call->start + call->length;
        reader->latest = MAX(reader->latest, thread->clock);
        if (call->kind != SYSCALL_OTHER)
            g_array_append_val(reader->calls, *call);
    }
}

/* NULL if there is none. The caller frees it. */
static char *take_unfinished(StraceReader *reader, Thread *thread)
{
    reader->unfinished_bytes -= thread->unfinished ? strlen(thread->unfinished) : 0;
    return g_steal_pointer(&thread->unfinished);
}

static void resume_call(StraceReader *reader, Thread *thread, SimTime now, const char *second_half)
{
    Thread *begun = thread->unfinished ? thread : &reader->unnumbered;
    g_autofree char *first_half = take_unfinished(reader, begun);
    if (!first_half)
        return;
    g_autofree char *whole = g_strconcat(first_half, second_half, NULL);
    add_call(reader, thread, begun->unfinished_start, whole);
    measure_last_call(reader, thread, now);
}

static void read_line(StraceReader *reader, char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reader->prefix, g_strchomp(line), 0, &match))
        return;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    Stamp stamp = read_stamp(reader, groups);
    Thread *thread = find_thread(reader, groups);
    if (stamp.is_exact)
        measure_last_call(reader, thread, stamp.time);
    thread->unmeasured = NO_CALL;
    const char *text = groups[GROUP_REST];
    if (g_str_has_prefix(text, "<... ")) {
        resume_call(reader, thread, stamp.time, strstr(text, RESUMED) + strlen(RESUMED));
    } else if (g_str_has_suffix(text, UNFINISHED)) {
        g_free(take_unfinished(reader, thread));
        thread->unfinished = g_strndup(text, strlen(text) - strlen(UNFINISHED));
        thread->unfinished_start = stamp.time;
        reader->unfinished_bytes += strlen(thread->unfinished);
    } else if (g_str_has_prefix(text, "+++ ")) {
        reader->shows_exits = true;
        g_free(take_unfinished(reader, thread));
        if (thread != &reader->unnumbered)
            g_hash_table_remove(reader->threads, GINT_TO_POINTER(thread->id));
    } else {
        add_call(reader, thread, stamp.time, text);
    }
}

/* Returns whether to go on. */
static bool read_bytes(StraceReader *reader, const char *bytes, size_t length)
{
    const StraceRun *run = reader->run;
    GString *line = reader->splitter.line;
    for (size_t i = 0; i < length; i++) {
        if (!line_splitter_add(&reader->splitter, bytes[i]))
            continue;
        reader->report->is_too_long = reader->calls->len >= run->most_calls ||
                                      g_hash_table_size(reader->threads) >= STRACE_MOST_THREADS ||
                                      reader->unfinished_bytes > MOST_UNFINISHED_BYTES;
        if (reader->report->is_too_long)
            return false;
        read_line(reader, line->str);
        g_string_truncate(line, 0);
    }
    return !run->is_stopped(run->context);
}

/* A line with no newline may end in half a number. */
static void read_last_line(StraceReader *reader, const StraceFile *file)
{
    char *line = g_strchomp(reader->splitter.line->str);
    const char *whole = reader->report->has_lengths ? "^$|([\\d.]>|\\+\\+\\+|---|= \\?)$"
                                                    : "^$|([\\d.]>|\\+\\+\\+|---)$|\\) += [-\\d?]";
    if (g_regex_match_simple(whole, line, G_REGEX_RAW, 0))
        read_line(reader, line);
    else
        reader->report->cut_off = file->name;
}

static bool read_wide_file(StraceReader *reader, const StraceFile *file, GError **error)
{
    g_autofree char *text = text_read(file->path, file->name, error);
    if (text && read_bytes(reader, text, strlen(text)))
        read_last_line(reader, file);
    return text != NULL;
}

static bool stream_file(StraceReader *reader, const StraceFile *file, GError **error)
{
    gzFile stream = gzopen(file->path, "rbe");
    if (!stream)
        return input_fail(error, "%s: %s", file->name, g_strerror(errno));
    char block[BLOCK_BYTES];
    int length;
    do {
        length = gzread(stream, block, sizeof block);
    } while (length > 0 && read_bytes(reader, block, length));
    if (gzclose(stream) != Z_OK || length < 0)
        reader->report->cut_off = file->name;
    if (length <= 0)
        read_last_line(reader, file);
    return true;
}

static bool read_file(StraceReader *reader, const StraceFile *file, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    reader->splitter = (LineSplitter){.line = line};
    reader->threads = threads;
    reader->unnumbered = (Thread){.id = file->thread, .unmeasured = NO_CALL};
    reader->shows_exits = false;
    reader->unfinished_bytes = 0;
    reader->last_time = FIRST_TIME;
    bool read =
        file->is_wide ? read_wide_file(reader, file, error) : stream_file(reader, file, error);
    g_free(reader->unnumbered.unfinished);
    return read;
}

GArray *strace_run_read(const StraceRun *run, StraceReport *report, GError **error)
{
    g_autoptr(CallParser) parser = call_parser_new();
    /* On a terminal, the program's own output lies between the lines. */
    g_autoptr(GRegex) prefix =
        g_regex_new(PREFIX "((?:[a-z_]\\w*\\(|<\\.\\.\\. \\w+" RESUMED "|" SIGNAL_OR_EXIT ").*)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(SystemCall));
    *report = (StraceReport){0};
    StraceReader reader = {.run = run,
                           .parser = parser,
                           .prefix = prefix,
                           .calls = calls,
                           .report = report,
                           .first_stamp = UNTIMED,
                           .latest = FIRST_TIME};
    for (guint i = 0; i < run->files->len && !report->is_too_long; i++) {
        if (!read_file(&reader, &g_array_index(run->files, StraceFile, i), error))
            return NULL;
    }
    return g_steal_pointer(&calls);
}
