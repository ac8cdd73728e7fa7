#include "sweep/sweep_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text/input_error.h"
#include "base/text/input_limits.h"

static bool blame(const SweepReader *reader, GError **error)
{
    g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", reader->name, reader->line_number);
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

/* As getline, but it gives up on a line without an end. */
static size_t read_bytes(SweepReader *reader)
{
    size_t length = 0;
    int byte = 0;
    while (byte != '\n' && length < LIMIT_FILE_BYTES &&
           (byte = getc_unlocked(reader->stream)) != EOF) {
        if (length + 2 > reader->capacity) {
            reader->capacity *= 2;
            reader->line = g_realloc(reader->line, reader->capacity);
        }
        reader->line[length++] = (char)byte;
    }
    reader->line[length] = '\0';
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
        if (!*found && feof(reader->stream))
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

SweepReader *sweep_reader_open(const char *path, GError **error)
{
    g_autoptr(SweepReader) reader = g_new0(SweepReader, 1);
    bool is_stdin = g_str_equal(path, "-");
    reader->name = input_one_line(is_stdin ? "standard input" : path);
    reader->capacity = 1024;
    reader->line = g_malloc(reader->capacity);
    reader->stream = is_stdin ? stdin : fopen(path, "re");
    if (!reader->stream) {
        fail_to_read(reader, error);
        return NULL;
    }
    return read_start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void sweep_reader_free(SweepReader *reader)
{
    if (!reader)
        return;
    if (reader->stream && reader->stream != stdin)
        fclose(reader->stream);
    row_parser_free(reader->parser);
    g_free(reader->name);
    g_free(reader->header);
    g_free(reader->line);
    g_free(reader);
}
