#include "sweep/sweep_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text/input_error.h"
#include "base/text/input_limits.h"
#include "base/text/text_file.h"
#include "sweep/spreadsheet_cell.h"

/* Restoring a file takes all of it into memory. */
#define MOST_RESTORED_BYTES (INT64_C(256) << 20)

static bool blame(const SweepReader *reader, GError **error)
{
    const GArray *lines = reader->restored.lines;
    int64_t line = reader->line_number;
    if (lines)
        line = g_array_index(lines, int64_t, MIN(line, lines->len) - 1);
    g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", reader->name, line);
    return false;
}

bool sweep_reader_fail(const SweepReader *reader, GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, INPUT_ERROR_INVALID, format, values));
    va_end(values);
    return blame(reader, error);
}

static bool fail_to_read(const SweepReader *reader, GError **error)
{
    g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "cannot read %s: %s", reader->name,
                g_strerror(errno));
    return false;
}

static int read_byte(SweepReader *reader)
{
    return reader->ahead_used < reader->ahead->len
               ? (unsigned char)reader->ahead->str[reader->ahead_used++]
               : getc_unlocked(reader->stream);
}

/* As getline, but it gives up on a line without an end. */
static size_t read_bytes(SweepReader *reader)
{
    size_t length = 0;
    int byte = 0;
    while (byte != '\n' && length < LIMIT_FILE_BYTES && (byte = read_byte(reader)) != EOF) {
        if (length + 3 > reader->capacity) {
            reader->capacity *= 2;
            reader->line = g_realloc(reader->line, reader->capacity);
        }
        reader->line[length++] = (char)byte;
    }
    reader->line[length] = '\0';
    if (byte == EOF && reader->is_tolerant &&
        g_regex_match_simple("\"sweep\": ?\"\\w+\"}$|,s[0-9a-f]{16}$", reader->line, G_REGEX_RAW,
                             0))
        length = g_strlcat(reader->line, "\n", reader->capacity);
    return length;
}

/* `*found` is false at the end of the file. Blank lines are passed over. */
static bool read_line(SweepReader *reader, bool *found, GError **error)
{
    do {
        size_t length = read_bytes(reader);
        char *line = reader->line;
        reader->line_number++;
        if (ferror(reader->stream))
            return fail_to_read(reader, error);
        *found = length > 0 && line[length - 1] == '\n';
        reader->truncated = length > 0 && !*found;
        if (!*found && length < LIMIT_FILE_BYTES)
            return true;
        if (!*found || strlen(line) != length)
            return sweep_reader_fail(reader, error, "this is not a line of text");
        reader->whole_bytes += (int64_t)length;
        if (g_str_has_suffix(line, "\r\n"))
            g_strlcpy(line + length - 2, "\n", 2);
        if (reader->line_number == 1 && g_str_has_prefix(line, "\xef\xbb\xbf"))
            memmove(line, line + 3, length - 2);
    } while (*reader->line == '\n');
    return true;
}

static bool parse_line(SweepReader *reader, GError **error)
{
    reader->row = row_parser_parse(reader->parser, reader->line, error);
    return reader->row || blame(reader, error);
}

bool sweep_reader_next(SweepReader *reader, GError **error)
{
    bool found = false;
    reader->row = NULL;
    return read_line(reader, &found, error) && (!found || parse_line(reader, error));
}

static bool read_start(SweepReader *reader, GError **error)
{
    bool found = false;
    if (!read_line(reader, &found, error))
        return false;
    reader->format = *reader->line == '{' ? TABLE_JSONL : TABLE_CSV;
    if (!found)
        return true;
    if (reader->format == TABLE_CSV)
        reader->header = g_strdup(reader->line);
    reader->parser = row_parser_new(reader->header, error);
    if (!reader->parser)
        return blame(reader, error);
    return reader->header ? sweep_reader_next(reader, error) : parse_line(reader, error);
}

static SweepReader *open_stream(const char *path, GError **error)
{
    g_autoptr(SweepReader) reader = g_new0(SweepReader, 1);
    bool is_stdin = g_str_equal(path, "-");
    reader->name = input_one_line(is_stdin ? "standard input" : path);
    reader->capacity = 1024;
    reader->line = g_malloc(reader->capacity);
    reader->ahead = g_string_new(NULL);
    reader->stream = is_stdin ? stdin : fopen(path, "re");
    return reader->stream || fail_to_read(reader, error) ? g_steal_pointer(&reader) : NULL;
}

SweepReader *sweep_reader_open(const char *path, GError **error)
{
    g_autoptr(SweepReader) reader = open_stream(path, error);
    return reader && read_start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

/* False unless that reaches the end. */
static bool read_ahead(SweepReader *reader, size_t limit)
{
    char block[BUFSIZ];
    while (reader->ahead->len <= limit && !feof(reader->stream) && !ferror(reader->stream))
        g_string_append_len(reader->ahead, block,
                            (gssize)fread(block, 1, sizeof block, reader->stream));
    return feof(reader->stream);
}

/* Reads to the end or the first sign of another program, and goes back to the start. */
static bool is_as_written(SweepReader *reader)
{
    bool same = read_start(reader, NULL);
    g_autofree char *header = reader->row ? table_header(TABLE_CSV, reader->row->columns) : NULL;
    int64_t bytes = header ? (int64_t)strlen(header) : 0;
    for (int64_t previous = -1; same && reader->header && reader->row;) {
        bytes += (int64_t)strlen(reader->line);
        same = reader->row->run > previous && row_is_as_written(reader->row);
        previous = reader->row->run;
        same = same && sweep_reader_next(reader, NULL);
    }
    same = same &&
           (reader->format == TABLE_JSONL || (!reader->truncated && bytes == reader->whole_bytes));
    g_clear_pointer(&reader->parser, row_parser_free);
    g_clear_pointer(&reader->header, g_free);
    reader->row = NULL;
    reader->ahead_used = reader->line_number = reader->whole_bytes = 0;
    return same;
}

/* What is no sweep's table at all is left for read_start to refuse. */
static bool restore(SweepReader *reader, GError **error)
{
    const GString *bytes = reader->ahead;
    g_autofree char *text = bytes->len > LIMIT_FILE_BYTES
                                ? g_utf8_make_valid(bytes->str, (gssize)bytes->len)
                                : text_decode(bytes->str, bytes->len, reader->name, NULL);
    if (text && !spreadsheet_restore(text + (g_str_has_prefix(text, "\ufeff") ? 3 : 0),
                                     reader->name, &reader->restored, error))
        return false;
    if (reader->restored.text) {
        g_string_free(reader->ahead, TRUE);
        reader->ahead = g_steal_pointer(&reader->restored.text);
    }
    return true;
}

/* A file as the sweep wrote it is streamed, whatever its size. A pipe cannot be read twice, so it
 * is examined only if it is short. */
SweepReader *sweep_reader_open_tolerant(const char *path, GError **error)
{
    g_autoptr(SweepReader) reader = open_stream(path, error);
    if (!reader)
        return NULL;
    reader->is_tolerant = true;
    struct stat status;
    bool was_saved_again = false;
    if (reader->stream == stdin || fstat(fileno(reader->stream), &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        was_saved_again = read_ahead(reader, LIMIT_FILE_BYTES) && !is_as_written(reader);
    } else if (status.st_size <= MOST_RESTORED_BYTES) {
        was_saved_again = !is_as_written(reader);
        was_saved_again = fseek(reader->stream, 0, SEEK_SET) == 0 && was_saved_again &&
                          read_ahead(reader, MOST_RESTORED_BYTES);
    }
    bool ok = (!was_saved_again || restore(reader, error)) && read_start(reader, error);
    return ok ? g_steal_pointer(&reader) : NULL;
}

void sweep_reader_free(SweepReader *reader)
{
    if (!reader)
        return;
    if (reader->stream && reader->stream != stdin)
        fclose(reader->stream);
    row_parser_free(reader->parser);
    g_string_free(reader->ahead, TRUE);
    if (reader->restored.text)
        g_string_free(reader->restored.text, TRUE);
    g_clear_pointer(&reader->restored.lines, g_array_unref);
    g_free(reader->restored.remark);
    g_free(reader->name);
    g_free(reader->header);
    g_free(reader->line);
    g_free(reader);
}
