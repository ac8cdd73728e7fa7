#include "diagnose/file_kind.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <zlib.h>

#include "base/text/text_file.h"
#include "diagnose/strace/strace_run.h"

enum {
    SAMPLE_BYTES = 16384
};

static bool has_capture_magic(const char *bytes)
{
    /* pcap in microseconds, in nanoseconds and in Kuznetsov's form, and pcapng. */
    static const guint32 magics[] = {0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34, 0x0A0D0D0A};
    guint32 first;
    memcpy(&first, bytes, sizeof first);
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++) {
        if (first == magics[i] || first == GUINT32_SWAP_LE_BE(magics[i]))
            return true;
    }
    return false;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

FileKind file_kind(const char *path)
{
    gzFile file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? gzopen(path, "rbe") : NULL;
    if (!file)
        return FILE_KIND_UNKNOWN;
    char start[SAMPLE_BYTES + 1] = {0};
    int length = gzread(file, start, SAMPLE_BYTES);
    gzclose(file);
    if (length == 0)
        return FILE_KIND_EMPTY;
    if (has_capture_magic(start))
        return FILE_KIND_CAPTURE;
    if (strace_text_starts(start))
        return FILE_KIND_STRACE;
    g_autofree char *decoded = text_decode(start, MAX(length, 0), path, NULL);
    const char *text = decoded ? decoded : start;
    if (strace_text_starts(text))
        return FILE_KIND_WIDE_STRACE;
    if (matches("\\A\\s*\\{", text))
        return FILE_KIND_JSON;
    if (matches(" > \\S+: (Flags \\[|tcp \\d)| TCP \\d+ .*Seq=", text))
        return FILE_KIND_PRINTED_PACKETS;
    if (matches("\\A\\s*% time +seconds", text))
        return FILE_KIND_STRACE;
    if (g_str_has_prefix(start, "\xFF\xFE") || g_str_has_prefix(start, "\xFE\xFF"))
        return FILE_KIND_WIDE_TEXT;
    return FILE_KIND_UNKNOWN;
}

const char *file_kind_recording(FileKind kind)
{
    if (kind == FILE_KIND_STRACE || kind == FILE_KIND_WIDE_STRACE)
        return "an strace";
    return kind == FILE_KIND_CAPTURE ? "a capture" : NULL;
}
