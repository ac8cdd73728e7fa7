#include "base/text/text_file.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/text/input_limits.h"

#define UTF8_MARK "\xef\xbb\xbf"

static bool starts_with(const char *bytes, size_t length, const char *start, size_t start_length)
{
    return length >= start_length && memcmp(bytes, start, start_length) == 0;
}

/* JSON starts with an ASCII character, so without a byte order mark its zero bytes show UTF-16. */
static const char *guess_encoding(const char *bytes, size_t length)
{
    if (starts_with(bytes, length, "\xff\xfe\0\0", 4))
        return "UTF-32LE";
    if (starts_with(bytes, length, "\0\0\xfe\xff", 4))
        return "UTF-32BE";
    if (starts_with(bytes, length, "\xff\xfe", 2) || (length >= 2 && bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (starts_with(bytes, length, "\xfe\xff", 2) || (length >= 2 && !bytes[0] && bytes[1]))
        return "UTF-16BE";
    if (starts_with(bytes, length, UTF8_MARK, 3) || g_utf8_validate_len(bytes, length, NULL))
        return "UTF-8";
    return "WINDOWS-1252";
}

char *text_decode(const char *bytes, size_t length, const char *name, GError **error)
{
    if (length > LIMIT_FILE_BYTES) {
        input_fail(error, "%s: larger than the limit of %d MiB", name,
                   (int)(LIMIT_FILE_BYTES >> 20));
        return NULL;
    }
    const char *encoding = guess_encoding(bytes, length);
    gsize text_length = length;
    g_autofree char *text =
        g_str_equal(encoding, "UTF-8")
            ? g_strndup(bytes, length)
            : g_convert(bytes, (gssize)length, "UTF-8", encoding, NULL, &text_length, NULL);
    if (!text || !g_utf8_validate_len(text, text_length, NULL)) {
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_SYNTAX,
                    "%s: this is not text, or its encoding is damaged; save it as UTF-8", name);
        return NULL;
    }
    return g_str_has_prefix(text, UTF8_MARK) ? g_strdup(text + 3) : g_steal_pointer(&text);
}

static char *fail_reading(const char *name, int cause, GError **error)
{
    g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "cannot read %s: %s", name,
                g_strerror(cause));
    return NULL;
}

char *text_read(const char *path, const char *name, GError **error)
{
    FILE *file = path ? fopen(path, "rbe") : stdin;
    if (!file)
        return fail_reading(name, errno, error);
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[BUFSIZ];
    while (bytes->len <= LIMIT_FILE_BYTES && !feof(file) && !ferror(file))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    int cause = ferror(file) ? errno : 0;
    if (path)
        fclose(file);
    return cause ? fail_reading(name, cause, error)
                 : text_decode(bytes->str, bytes->len, name, error);
}
