#include "support/timeline.h"

#include <inttypes.h>
#include <math.h>

#include "support/script.h"

enum {
    LINES_SHOWN = 12
};

static bool watches(const Timeline *timeline, const char *what)
{
    return g_strv_contains((const char *const *)timeline->watched, what);
}

static bool shows_packet(const Timeline *timeline, const Record *record)
{
    if (record->reason == REASON_SEND_HANDSHAKE)
        return watches(timeline, "handshake");
    return watches(timeline, "packets") || watches(timeline, side_name(record->place.side));
}

static char *describe_packet(const Record *record, char side)
{
    const SegmentRecord *packet = &record->segment;
    unsigned flags = packet->flags;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%c %d %s%s%s%s%s %s", side, packet->length, flags & TCP_SYN ? "S" : "",
                    flags & TCP_FIN ? "F" : "", flags & TCP_RST ? "R" : "",
                    flags & TCP_PSH ? "P" : "", flags & ~TCP_ACK ? "" : ".",
                    reason_name(record->reason));
    g_string_append_printf(text, " seq=%" PRId64 " ack=%" PRId64 " win=%d header=%d", packet->seq,
                           packet->ack, packet->window, packet->header_bytes);
    if (flags & TCP_SYN)
        g_string_append_printf(text, " mss=%d scale=%d timestamps=%d sack-ok=%d",
                               packet->mss_option, packet->window_scale, packet->timestamps,
                               packet->sack_permitted);
    g_string_append(text, packet->sack_count > 0 ? " sack=" : " sack=none");
    for (int i = 0; i < packet->sack_count; i++)
        g_string_append_printf(text, "%s%" PRId64 "-%" PRId64, i > 0 ? "," : "",
                               packet->sacks[i].start, packet->sacks[i].end);
    return g_string_free(text, false);
}

static char *describe_process(const Timeline *timeline, const Record *record)
{
    const char *name = timeline->scenario->processes[record->place.process].name;
    if (record->kind == RECORD_MARK && watches(timeline, "marks"))
        return g_strdup_printf("%s mark %s copy=%d", name,
                               timeline->scenario->marks[record->mark.mark], record->place.copy);
    if (record->kind == RECORD_RETURN && record->call.kind != CALL_SLEEP &&
        watches(timeline, "returns"))
        return g_strdup_printf("%s %s %" PRId64, name, call_kind_name(record->call.kind),
                               record->call.bytes);
    if (record->kind != RECORD_PROCESS)
        return NULL;
    if (record->process == PROCESS_RUNNING && watches(timeline, "runs"))
        return g_strdup_printf("%s runs cpu=%d", name, record->place.cpu);
    if (record->reason == REASON_WAIT_QUOTA && watches(timeline, "throttles"))
        return g_strdup_printf("%s throttled", name);
    if (record->process == PROCESS_BLOCKED && record->reason != REASON_WAIT_CONNECTION &&
        record->reason != REASON_WAIT_SLEEP && watches(timeline, "blocks"))
        return g_strdup_printf("%s blocks %s", name, reason_name(record->reason));
    return NULL;
}

static char *describe(const Timeline *timeline, const Record *record)
{
    char side = record->place.side == SIDE_CLIENT ? 'C' : 'S';
    const char *reason = reason_name(record->reason);
    RecordKind kind = record->kind;
    if (kind == RECORD_SENT && shows_packet(timeline, record))
        return describe_packet(record, side);
    if (kind == RECORD_ARRIVED && record->segment.length > 0 && watches(timeline, "arrivals"))
        return g_strdup_printf("%c gets %d", side, record->segment.length);
    if (kind == RECORD_DROPPED && watches(timeline, "drops"))
        return g_strdup_printf("%c misses %d %s seq=%" PRId64, side, record->segment.length, reason,
                               record->segment.seq);
    if (kind == RECORD_HELD && watches(timeline, "holds"))
        return g_strdup_printf("%c holds %" PRId64 " %s", side, record->held.bytes, reason);
    if (kind == RECORD_STALL && watches(timeline, "stalls"))
        return g_strdup_printf("%c stall %s from=%.1f to=%.1f", side,
                               cause_name(record->stall.cause), time_to_ms(record->stall.start),
                               time_to_ms(record->stall.end));
    if (kind == RECORD_MARK || kind == RECORD_RETURN || kind == RECORD_PROCESS)
        return describe_process(timeline, record);
    return NULL;
}

static void observe(Observer *observer, const Record *record)
{
    Timeline *timeline = (Timeline *)observer;
    if (record->kind == RECORD_BUFFERS)
        timeline->buffers[record->place.side] = record->buffers;
    g_autofree char *words = describe(timeline, record);
    if (words)
        g_ptr_array_add(timeline->lines,
                        g_strdup_printf("%.3f %s", time_to_ms(record->time), words));
}

Timeline *script_timeline_new(const Scenario *scenario, const char *watched)
{
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->observer = (Observer){RECORD_ALL, observe};
    timeline->scenario = scenario;
    timeline->watched = script_words(watched);
    timeline->lines = g_ptr_array_new_with_free_func(g_free);
    return timeline;
}

void script_timeline_free(Timeline *timeline)
{
    g_strfreev(timeline->watched);
    g_ptr_array_unref(timeline->lines);
    g_free(timeline);
}

static bool line_matches(const char *line, char **expected, double tolerance_ms)
{
    if (fabs(g_ascii_strtod(line, NULL) - g_ascii_strtod(expected[0], NULL)) > tolerance_ms)
        return false;
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    int i = 1;
    for (; words[i] && !strchr(words[i], '='); i++) {
        if (g_strcmp0(words[i], expected[i]) != 0)
            return false;
    }
    for (; expected[i]; i++) {
        if (!g_strv_contains((const char *const *)words, expected[i]))
            return false;
    }
    return true;
}

/* Takes a last word such as "x3" away. */
static guint take_repeats(char **words)
{
    char **last = &words[g_strv_length(words) - 1];
    guint64 repeats = 1;
    if ((*last)[0] == 'x' && g_ascii_string_to_unsigned(*last + 1, 10, 1, 9999, &repeats, NULL))
        g_clear_pointer(last, g_free);
    return (guint)repeats;
}

static char *difference_at(const GPtrArray *lines, guint at, const char *expected)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "expected \"%s\" at the arrow:", expected);
    for (guint i = at > 2 ? at - 2 : 0; i <= MIN(lines->len, at + LINES_SHOWN); i++)
        g_string_append_printf(text, "\n%s %s", i == at ? "->" : "  ",
                               i < lines->len ? (char *)lines->pdata[i] : "(the end)");
    return g_string_free(text, false);
}

char *timeline_difference(const Timeline *timeline, const GPtrArray *expected, double tolerance_ms)
{
    const GPtrArray *lines = timeline->lines;
    guint at = 0;
    bool skipping = false;
    for (guint i = 0; i < expected->len; i++) {
        if (g_str_equal(expected->pdata[i], "...")) {
            skipping = true;
            continue;
        }
        g_auto(GStrv) words = script_words(expected->pdata[i]);
        guint repeats = take_repeats(words);
        for (guint found = at; skipping && found < lines->len; found++) {
            skipping = !line_matches(lines->pdata[found], words, tolerance_ms);
            at = skipping ? at : found;
        }
        for (; repeats > 0; repeats--, at++) {
            if (at == lines->len || !line_matches(lines->pdata[at], words, tolerance_ms))
                return difference_at(lines, at, expected->pdata[i]);
        }
    }
    return skipping || at == lines->len ? NULL : difference_at(lines, at, "(the end)");
}
