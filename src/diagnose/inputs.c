#include "diagnose/inputs.h"

#include "base/text/human_text.h"
#include "base/text/input_error.h"
#include "diagnose/capture/capture_file.h"
#include "diagnose/file_kind.h"
#include "diagnose/strace/strace_run.h"
#include "diagnose/strace/traced_connections.h"
#include "sim/run.h"

#define HOW_TO_TRACE "strace -f -tt -T -yy -o slow.strace"
#define HOW_TO_CAPTURE "tcpdump -i any -s 128 -w slow.pcap port PORT"

enum {
    SEGMENTS_BETWEEN_CHECKS = 4096
};

typedef struct Reading {
    const DiagnoseRequest *request;
    Findings *findings;
    int64_t segments;
    bool stopped;
    GPtrArray *straces; /* of NamedStrace */
} Reading;

/* One run of strace, which under -ff has a file NAME.PID for each thread. */
typedef struct NamedStrace {
    char *stem; /* NULL unless its files are so named */
    int first_file;
    GArray *files; /* of StraceFile */
} NamedStrace;

static void named_strace_free(void *data)
{
    NamedStrace *strace = data;
    g_free(strace->stem);
    g_array_unref(strace->files);
    g_free(strace);
}

G_GNUC_PRINTF(2, 3) static void warn(Findings *findings, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(findings->warnings, human_line(text));
}

static bool is_stopped(void *context)
{
    Reading *reading = context;
    reading->stopped |= !explain_goes_on(&reading->request->runs, "reading", 0);
    return reading->stopped;
}

static bool fail_as_interrupted(GError **error)
{
    g_clear_error(error);
    g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, "interrupted");
    return false;
}

static bool take_segment(void *context, const CapturedSegment *segment)
{
    Reading *reading = context;
    survey_add(reading->findings->survey, segment);
    return ++reading->segments % SEGMENTS_BETWEEN_CHECKS != 0 || !is_stopped(reading);
}

static bool refuse_without_tcp(const CaptureReport *report, const char *name, GError **error)
{
    g_autofree char *frames = human_count(report->frames, "frame");
    if (report->cut_frames > 0)
        return input_fail(error, "%s: its snap length cuts off the TCP headers; capture with `%s`",
                          name, HOW_TO_CAPTURE);
    if (report->unknown_frames > 0)
        return input_fail(error,
                          "%s: no TCP was found, and frames of the link type \"%s\" are not "
                          "decoded; capture on one of the two hosts, with `%s`",
                          name, report->unknown_link, HOW_TO_CAPTURE);
    if (report->damage)
        return input_fail(error, "%s: there is no TCP in the %s before the damage (%s)", name,
                          frames, report->damage);
    return input_fail(error,
                      "%s: there is no TCP in its %s; check the interface and the filter, as in "
                      "`%s`, and capture while the program is slow",
                      name, frames, HOW_TO_CAPTURE);
}

static void warn_of_file(Findings *findings, const CaptureReport *report, const char *name)
{
    g_autofree char *frames = human_count(report->frames, "frame");
    g_autofree char *cut = human_count(report->cut_frames, "frame");
    g_autofree char *unknown = human_count(report->unknown_frames, "frame");
    if (report->damage)
        warn(findings, "%s: %s; the result is for the %s before that", name, report->damage,
             frames);
    if (report->cut_frames > 0)
        warn(findings, "%s: left out %s whose TCP header is cut off; capture with -s 128", name,
             cut);
    if (report->unknown_frames > 0)
        warn(findings, "%s: left out %s of link types that are not decoded, such as \"%s\"", name,
             unknown, report->unknown_link);
}

static bool read_capture(Reading *reading, const char *path, const char *name, FileKind kind,
                         GError **error)
{
    CaptureReport report = {0};
    bool opened = capture_file_read(path, name, take_segment, reading, &report, error);
    G_GNUC_UNUSED g_autofree char *damage = report.damage;
    if (is_stopped(reading))
        return fail_as_interrupted(error);
    /* libwiretap guesses at formats that have no signature, and takes some text for one. */
    if (opened && kind == FILE_KIND_UNKNOWN && report.tcp_frames == 0 &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return capture_file_refuse(path, name, error);
    if (!opened || (report.tcp_frames == 0 && !refuse_without_tcp(&report, name, error)))
        return false;
    survey_end_file(reading->findings->survey);
    reading->findings->frames += report.frames;
    warn_of_file(reading->findings, &report, name);
    return true;
}

static void warn_of_strace(Findings *findings, const StraceReport *report, guint files,
                           const char *name)
{
    g_autofree char *calls = human_count(report->calls, "call");
    if (report->cut_off)
        warn(findings, "%s: the file is damaged or cut off; the result is for what is before that",
             report->cut_off);
    if (report->is_too_long)
        warn(findings, "%s: only its first %s were read", name, calls);
    /* Lengths alone do not show how the calls of several files interleave. */
    bool has_times = report->has_starts || (report->has_lengths && files == 1);
    if (has_times && !report->has_lengths)
        warn(findings, "%s: without strace's -T, a program's work looks like waiting", name);
    if (has_times && !report->has_starts)
        warn(findings, "%s: without strace's -tt, the time between calls is not known", name);
    findings->straces_lack_times |= report->calls > 0 && !has_times;
}

static void add_sockets(Findings *findings, GArray *calls, int file, const char *name)
{
    guint first = findings->sockets->len;
    if (!traced_sockets_find(calls, file, findings->sockets))
        warn(findings, "%s: sockets after the first %d were left out", name, TRACED_MOST_SOCKETS);
    int64_t guessed = 0;
    for (guint i = first; i < findings->sockets->len; i++)
        guessed += ((const TracedSocket *)findings->sockets->pdata[i])->is_guessed;
    g_autofree char *descriptors = human_count(guessed, "descriptor");
    if (guessed > 0)
        warn(findings,
             "%s: it does not show the opening of %s, so TCP and the side are guesses; strace's "
             "-yy would tell",
             name, descriptors);
}

/* Each run has an equal claim to the calls that earlier ones left. */
static bool read_straces(Reading *reading, GError **error)
{
    Findings *findings = reading->findings;
    guint calls_left = STRACE_MOST_CALLS;
    for (guint i = 0; i < reading->straces->len; i++) {
        const NamedStrace *strace = reading->straces->pdata[i];
        const StraceRun run = {strace->files, calls_left / (reading->straces->len - i), is_stopped,
                               reading};
        StraceReport report;
        g_autoptr(GArray) calls = strace_run_read(&run, &report, error);
        if (!calls || reading->stopped)
            return calls && fail_as_interrupted(error);
        const char *name =
            strace->files->len > 1 ? strace->stem : findings->file_names->pdata[strace->first_file];
        findings->calls += report.calls;
        calls_left -= MIN(calls->len, calls_left);
        warn_of_strace(findings, &report, strace->files->len, name);
        add_sockets(findings, calls, strace->first_file, name);
    }
    return true;
}

/* NAME and PID for NAME.PID, or else only the name. */
static GStrv split_thread_suffix(const char *name)
{
    return g_regex_split_simple("\\.(\\d{1,7})(?:\\.gz)?$", name, 0, 0);
}

static void note_strace(const Reading *reading, StraceFile file)
{
    g_auto(GStrv) parts = split_thread_suffix(file.name);
    const char *stem = parts[1] ? parts[0] : NULL;
    GPtrArray *straces = reading->straces;
    NamedStrace *strace = straces->len > 0 ? straces->pdata[straces->len - 1] : NULL;
    if (!strace || !stem || g_strcmp0(stem, strace->stem) != 0) {
        strace = g_new(NamedStrace, 1);
        *strace = (NamedStrace){g_strdup(stem), (int)reading->findings->file_names->len,
                                g_array_new(false, false, sizeof(StraceFile))};
        g_ptr_array_add(straces, strace);
    }
    file.thread = stem ? (int)g_ascii_strtoll(parts[1], NULL, 10) : 0;
    g_array_append_val(strace->files, file);
}

/* Under -ff, a thread that makes no traced call leaves an empty file. */
static bool is_of_idle_thread(const Reading *reading, const char *name)
{
    g_auto(GStrv) parts = split_thread_suffix(name);
    return parts[1] && reading->request->files[1];
}

/* An strace is only noted, to be read once all the files of its run are known. */
static bool read_file(Reading *reading, const char *path, const char *name, GError **error)
{
    FileKind kind = g_str_equal(path, "-") ? FILE_KIND_UNKNOWN : file_kind(path);
    if (kind == FILE_KIND_EMPTY && is_of_idle_thread(reading, name))
        kind = FILE_KIND_STRACE;
    switch (kind) {
    case FILE_KIND_PRINTED_PACKETS:
        return input_fail(error,
                          "%s: these are packets printed as text; give the capture itself, which "
                          "-w saves: `%s`",
                          name, HOW_TO_CAPTURE);
    case FILE_KIND_JSON:
        return input_fail(error,
                          "%s: this is JSON, not a capture; for a scenario, use `stallsim "
                          "explain`",
                          name);
    case FILE_KIND_EMPTY:
        return input_fail(error,
                          "%s: the file is empty; tcpdump keeps packets in a buffer until it is "
                          "stopped with Ctrl-C, or given -U",
                          name);
    case FILE_KIND_WIDE_TEXT:
        return input_fail(error,
                          "%s: this is UTF-16 or UTF-32, as PowerShell's > writes; copy the file "
                          "that tcpdump -w or strace -o made",
                          name);
    case FILE_KIND_STRACE:
    case FILE_KIND_WIDE_STRACE:
        note_strace(
            reading,
            (StraceFile){.path = path, .name = name, .is_wide = kind == FILE_KIND_WIDE_STRACE});
        return true;
    case FILE_KIND_CAPTURE:
    case FILE_KIND_UNKNOWN:
        break;
    }
    return read_capture(reading, path, name, kind, error);
}

static void warn_of_totals(Findings *findings)
{
    SurveyTotals totals = survey_totals(findings->survey);
    g_autofree char *most = human_count(SURVEY_MOST_CONNECTIONS, "connection");
    g_autofree char *packets = human_count(totals.packets_left_out, "packet");
    g_autofree char *openings = human_count(totals.openings_left_out, "SYN");
    g_autofree char *early = human_count(totals.packets_out_of_order, "packet");
    if (totals.packets_left_out > 0)
        warn(findings,
             "only the first %s were followed; left out %s of later ones, with %s. Choose a "
             "server with --port, or a stretch with editcap",
             most, packets, openings);
    if (totals.packets_out_of_order > 0)
        warn(findings, "the clock runs backwards at %s; reordercap sorts a capture by time", early);
}

bool inputs_read(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    g_autoptr(GPtrArray) straces = g_ptr_array_new_with_free_func(named_strace_free);
    Reading reading = {.request = request, .findings = findings, .straces = straces};
    bool read = true;
    for (const char *const *path = request->files; *path && read; path++) {
        char *name = input_one_line(g_str_equal(*path, "-") ? "standard input" : *path);
        survey_begin_file(findings->survey, (int)findings->file_names->len);
        read = read_file(&reading, *path, name, error);
        g_ptr_array_add(findings->file_names, name);
    }
    read = read && read_straces(&reading, error);
    warn_of_totals(findings);
    if (!read || findings->frames > 0)
        return read;
    findings->traced = traced_connections(findings->sockets, request->port);
    return findings->sockets->len > 0 ||
           input_fail(error,
                      "%s: no data moves on a TCP socket in it; trace every thread and every "
                      "call, with `%s`",
                      (char *)findings->file_names->pdata[0], HOW_TO_TRACE);
}
