#include "base/text/time_span.h"

#include <string.h>

#include "base/text/human_text.h"
#include "base/text/units.h"

bool time_span_parse(const char *text, TimeSpan *span, GError **error)
{
    g_autofree char *quoted = input_quote(text);
    const char *dots = strstr(text, "..");
    if (!dots)
        return input_fail(error, "expected FROM..TO, such as 1s..1.2s, but found %s", quoted);
    g_autofree char *from = g_strndup(text, dots - text);
    const char *to = dots + 2;
    if ((*from && !units_parse_time(from, &span->from, error)) ||
        (*to && !units_parse_time(to, &span->to, error)))
        return false;
    return span->from < span->to || input_fail(error, "%s does not end after it begins", quoted);
}

bool time_span_check(TimeSpan span, SimTime end, GError **error)
{
    if (span.from < end || span.from == 0)
        return true;
    g_autofree char *from = human_time(span.from);
    g_autofree char *ending = human_time(end);
    return input_fail(error, "the span begins at %s, and the run ends at %s", from, ending);
}
