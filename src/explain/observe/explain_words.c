#include "explain/observe/explain_words.h"

#include "scenario/document/host_copies.h"

#include "base/text/human_text.h"
#include "run/report.h"

const char *end_process_name(const Scenario *scenario, EndRef end)
{
    return scenario->processes[scenario->connections[end.connection].ends[end.side].process].name;
}

char *socket_path(const Scenario *scenario, EndRef end)
{
    const ConnectionSpec *connection = &scenario->connections[end.connection];
    g_autofree char *name = name_as_written(connection->name, connection->copy_number);
    return g_strconcat(name, ".", side_name(end.side), NULL);
}

char *socket_words(const Scenario *scenario, EndRef end)
{
    return g_strconcat(end_process_name(scenario, end), "'s end of ",
                       scenario->connections[end.connection].name, NULL);
}

char *cured_socket_words(const Scenario *scenario, EndRef end)
{
    const ConnectionSpec *connection = &scenario->connections[end.connection];
    if (connection->copy_number == 0)
        return socket_words(scenario, end);
    g_autofree char *name = name_as_written(connection->name, connection->copy_number);
    return g_strconcat("the ", side_name(end.side), "'s end of each ", name, NULL);
}

Phrases *phrases_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

const char *phrase_keep(Phrases *phrases, char *text)
{
    g_ptr_array_add(phrases, text);
    return text;
}

const char *phrase(Phrases *phrases, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return phrase_keep(phrases, text);
}

const char *phrase_number(Phrases *phrases, double value)
{
    return phrase_keep(phrases, human_number(value));
}

const char *phrase_bytes(Phrases *phrases, int64_t bytes)
{
    return phrase_keep(phrases, human_count(bytes, "byte"));
}

const char *phrase_time(Phrases *phrases, SimTime time)
{
    return phrase_keep(phrases, human_time(time));
}

const char *phrase_share(Phrases *phrases, double part, double whole)
{
    return phrase_keep(phrases, human_share(whole > 0 ? MIN(part / whole, 1) : 0));
}

const char *phrase_buffer(Phrases *phrases, const Scenario *scenario, EndRef end, OptionBit buffer,
                          int64_t in_effect)
{
    SocketOptions asked = asked_buffer_sizes(scenario, end.connection, end.side);
    const char *size = phrase_bytes(phrases, in_effect);
    if (!(asked.given & buffer))
        return phrase(phrases, "%s (the kernel's choice)", size);
    bool sends = buffer == OPTION_SNDBUF;
    return phrase(phrases, "%s (%s asked for %s)", size, sends ? "SO_SNDBUF" : "SO_RCVBUF",
                  phrase_number(phrases, (double)(sends ? asked.sndbuf : asked.rcvbuf)));
}
