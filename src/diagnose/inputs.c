#include "diagnose/inputs.h"

#include "base/text/human_text.h"
#include "base/text/input_error.h"
#include "diagnose/capture/capture_file.h"
#include "diagnose/capture/file_kind.h"
#include "diagnose/strace/strace_file.h"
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
    /* Of the run of strace that is being read, which under -ff has a file for each thread: */
    GArray *calls;
    char *trace_name;
    int trace_file;
    guint calls_left;
} Reading;

G_GNUC_PRINTF(2, 3) static void warn(Findings *findings, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(findings->warnings, human_line(text));
}

static bool is_stopped(Reading *reading)
{
    const ExplainOptions *runs = &reading->request->runs;
    reading->stopped |= runs->keep_going && !runs->keep_going(runs->context, "reading", 0);
    return reading->stopped;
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

static bool read_capture(Reading *reading, const char *path, const char *name, GError **error)
{
    CaptureReport report = {0};
    bool opened = capture_file_read(path, name, take_segment, reading, &report, error);
    g_autofree char *damage = report.damage;
    if (is_stopped(reading)) {
        g_clear_error(error);
        g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, "interrupted");
        return false;
    }
    if (!opened || (report.tcp_frames == 0 && !refuse_without_tcp(&report, name, error)))
        return false;
    survey_end_file(reading->findings->survey);
    reading->findings->frames += report.frames;
    warn_of_file(reading->findings, &report, name);
    return true;
}

static void end_trace(Reading *reading)
{
    Findings *findings = reading->findings;
    if (!traced_sockets_find(reading->calls, reading->trace_file, findings->sockets))
        warn(findings, "%s: sockets after the first %d were left out", reading->trace_name,
             TRACED_MOST_SOCKETS);
    reading->calls_left -= MIN(reading->calls->len, reading->calls_left);
    g_array_set_size(reading->calls, 0);
    g_clear_pointer(&reading->trace_name, g_free);
}

static void warn_of_strace(Findings *findings, const StraceReport *report, const char *name)
{
    g_autofree char *calls = human_count(report->calls, "call");
    if (report->is_damaged)
        warn(findings, "%s: the file is damaged or cut off; the result is for its first %s", name,
             calls);
    if (report->is_too_long)
        warn(findings, "%s: only its first %s were read", name, calls);
    if (report->has_starts && !report->has_lengths)
        warn(findings, "%s: without strace's -T, a program's work looks like waiting", name);
    findings->straces_lack_times |=
        report->calls > 0 && !report->has_starts && !report->has_lengths;
}

static bool read_strace(Reading *reading, const char *path, const char *name, GError **error)
{
    Findings *findings = reading->findings;
    g_auto(GStrv) parts = g_regex_split_simple("\\.(\\d+)(?:\\.gz)?$", name, 0, 0);
    if (g_strcmp0(parts[0], reading->trace_name) != 0 || !parts[1]) {
        end_trace(reading);
        reading->trace_name = g_strdup(parts[0]);
        reading->trace_file = (int)findings->file_names->len;
    }
    int thread = parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : 0;
    StraceReport report;
    if (!strace_file_read(path, name, thread, reading->calls, reading->calls_left, &report, error))
        return false;
    findings->calls += report.calls;
    warn_of_strace(findings, &report, name);
    return true;
}

static bool read_file(Reading *reading, const char *path, const char *name, GError **error)
{
    switch (g_str_equal(path, "-") ? FILE_KIND_UNKNOWN : file_kind(path)) {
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
        return read_strace(reading, path, name, error);
    case FILE_KIND_CAPTURE:
    case FILE_KIND_UNKNOWN:
        break;
    }
    return read_capture(reading, path, name, error);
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
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(SystemCall));
    Reading reading = {
        .request = request, .findings = findings, .calls = calls, .calls_left = STRACE_MOST_CALLS};
    bool read = true;
    for (const char *const *path = request->files; *path && read; path++) {
        char *name = input_one_line(g_str_equal(*path, "-") ? "standard input" : *path);
        survey_begin_file(findings->survey, (int)findings->file_names->len);
        read = read_file(&reading, *path, name, error);
        g_ptr_array_add(findings->file_names, name);
    }
    end_trace(&reading);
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
