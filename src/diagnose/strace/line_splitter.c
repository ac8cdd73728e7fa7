#include "diagnose/strace/line_splitter.h"

#include <string.h>

enum {
    LONGEST_NOTICE = 64
};

#define NO_BREAK_SPACE '\xA0' /* its last byte */

static bool ends_with(const GString *line, const char *suffix)
{
    size_t length = strlen(suffix);
    return line->len >= length && memcmp(line->str + line->len - length, suffix, length) == 0;
}

/* On a terminal, "strace: Process 7 attached" may land in mid-call, which goes on below it. */
static bool drop_interruption(GString *line)
{
    const char *notice =
        strstr(line->str + line->len - MIN(line->len, LONGEST_NOTICE), "strace: Process ");
    if (!notice || !memchr(line->str, '(', notice - line->str))
        return false;
    g_string_truncate(line, notice - line->str);
    return true;
}

/* Under -xx, even addresses and paths are in hexadecimal. */
static void decode_last_escape(GString *line)
{
    if (line->len < strlen("\\xFF"))
        return;
    char *escape = line->str + line->len - strlen("\\xFF");
    if (escape[0] != '\\' || escape[1] != 'x' || !g_ascii_isxdigit(escape[2]) ||
        !g_ascii_isxdigit(escape[3]))
        return;
    char plain = (char)(g_ascii_xdigit_value(escape[2]) * 16 + g_ascii_xdigit_value(escape[3]));
    *escape = g_ascii_isalnum(plain) || (plain && strchr(".:/[]", plain)) ? plain : '?';
    g_string_truncate(line, escape + 1 - line->str);
}

static void keep(LineSplitter *splitter, char next)
{
    GString *line = splitter->line;
    /* strace writes only ASCII. The rest is a byte order mark, or a no-break space from a web page.
     */
    if (line->len >= STRACE_LONGEST_LINE || (next & 0x80 && next != NO_BREAK_SPACE))
        return;
    if (next == '"') {
        bool opens = !splitter->in_address;
        splitter->in_address =
            ends_with(line, "inet_addr(") || ends_with(line, "inet_pton(AF_INET6, ");
        splitter->closer = opens && !splitter->in_address ? '"' : 0;
    }
    g_string_append_c(line, g_ascii_isgraph(next) ? next : ' ');
    decode_last_escape(line);
    if (line->str[line->len - 1] == '/' && ends_with(line, "</"))
        splitter->closer = '>';
}

bool line_splitter_add(LineSplitter *splitter, char next)
{
    if (next == '\n' || next == '\r') {
        bool is_second_half = next == '\n' && splitter->after_return;
        *splitter = (LineSplitter){.line = splitter->line, .after_return = next == '\r'};
        return !is_second_half && !drop_interruption(splitter->line);
    }
    splitter->after_return = false;
    if (splitter->in_colour_code || (next == '\x1B' && !splitter->closer)) {
        splitter->in_colour_code = !g_ascii_isalpha(next);
    } else if (!splitter->closer) {
        keep(splitter, next);
    } else if (next == splitter->closer && !splitter->escaped) {
        g_string_append_c(splitter->line, next);
        splitter->closer = 0;
    } else {
        splitter->escaped = next == '\\' && !splitter->escaped;
    }
    return false;
}
