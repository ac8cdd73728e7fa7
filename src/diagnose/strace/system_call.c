#include "diagnose/strace/system_call.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>

#define LARGEST_AMOUNT INT32_MAX /* Linux moves no more in one call */
#define LATEST_SECOND 4e9
#define PAIR_MAKERS " pipe pipe2 socketpair "

struct CallParser {
    GRegex *call;
    GRegex *ends;    /* that -yy gives a connected socket */
    GRegex *address; /* a struct sockaddr */
    GRegex *option;
    GRegex *pair; /* of new descriptors */
};

static const struct {
    const char *names;
    SyscallKind kind;
    DescriptorKind descriptor;
} kinds[] = {
    {" write writev sendfile sendfile64 ", SYSCALL_WRITE, DESCRIPTOR_UNKNOWN},
    {" read readv splice ", SYSCALL_READ, DESCRIPTOR_UNKNOWN},
    {" send sendto sendmsg ", SYSCALL_WRITE, DESCRIPTOR_SOCKET},
    {" recv recvfrom recvmsg ", SYSCALL_READ, DESCRIPTOR_SOCKET},
    {" epoll_wait epoll_pwait epoll_pwait2 poll ppoll select pselect6 _newselect ", SYSCALL_WAIT,
     DESCRIPTOR_UNKNOWN},
    {" socket ", SYSCALL_SOCKET, DESCRIPTOR_UNKNOWN},
    {" open openat openat2 eventfd eventfd2 timerfd_create signalfd4 memfd_create ", SYSCALL_OPEN,
     DESCRIPTOR_UNKNOWN},
    {PAIR_MAKERS, SYSCALL_OPEN, DESCRIPTOR_UNKNOWN},
    {" restart_syscall ", SYSCALL_WAIT, DESCRIPTOR_UNKNOWN},
    {" dup dup2 dup3 fcntl fcntl64 ", SYSCALL_DUP, DESCRIPTOR_UNKNOWN},
    {" close ", SYSCALL_CLOSE, DESCRIPTOR_UNKNOWN},
    {" fork vfork clone clone3 ", SYSCALL_FORK, DESCRIPTOR_UNKNOWN},
    {" bind getsockname ", SYSCALL_LOCAL_NAME, DESCRIPTOR_SOCKET},
    {" getpeername ", SYSCALL_PEER_NAME, DESCRIPTOR_SOCKET},
    {" connect ", SYSCALL_CONNECT, DESCRIPTOR_SOCKET},
    {" accept accept4 ", SYSCALL_ACCEPT, DESCRIPTOR_SOCKET},
    {" setsockopt ", SYSCALL_SET_OPTION, DESCRIPTOR_SOCKET},
};

static const struct {
    const char *name;
    OptionBit bit;
} option_names[] = {
    {"TCP_NODELAY", OPTION_NODELAY},
    {"TCP_CORK", OPTION_CORK},
    {"TCP_QUICKACK", OPTION_QUICKACK},
    {"SO_SNDBUF", OPTION_SNDBUF},
    {"SO_RCVBUF", OPTION_RCVBUF},
    {"SO_SNDBUFFORCE", OPTION_SNDBUF},
    {"SO_RCVBUFFORCE", OPTION_RCVBUF},
    {"SO_RCVLOWAT", OPTION_RCVLOWAT},
    {"TCP_NOTSENT_LOWAT", OPTION_NOTSENT_LOWAT},
};

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

CallParser *call_parser_new(void)
{
    CallParser *parser = g_new(CallParser, 1);
    *parser = (CallParser){
        .call = compile("^(\\w+)\\((.*)\\) += (-?\\d+|0x[[:xdigit:]]+|\\?)(.*?)"
                        "(?: <(\\d+\\.\\d+)>)?$"),
        .ends = compile("^\\d+<(?:MP)?TCP(?:v6)?:\\[\\[?([[:xdigit:].:]+)\\]?:(\\d+)"
                        "(?:->\\[?([[:xdigit:].:]+)\\]?:(\\d+))?\\]>"),
        .address = compile("sin6?_port=htons\\((\\d+)\\)[^\"]{0,80}\"([[:xdigit:].:]+)\""),
        .option = compile(", (\\w+), \\[(-?\\d+)\\]"),
        .pair = compile("(?:^|, )\\[(\\d+)(?:<[^ ]{0,80}>)?, (\\d+)"),
    };
    return parser;
}

void call_parser_free(CallParser *parser)
{
    g_regex_unref(parser->call);
    g_regex_unref(parser->ends);
    g_regex_unref(parser->address);
    g_regex_unref(parser->option);
    g_regex_unref(parser->pair);
    g_free(parser);
}

SimTime strace_seconds(const char *text)
{
    return llround(MIN(g_ascii_strtod(text, NULL), LATEST_SECOND) * 1e6) * TIME_US;
}

static int64_t amount_at(const char *text)
{
    int64_t amount = g_ascii_strtoll(text, NULL, 10);
    return CLAMP(amount, -1, LARGEST_AMOUNT);
}

/* An IPv4 peer of an IPv6 socket has IPv4 packets. */
static SocketAddress address_in(const GMatchInfo *match, int ip_group, int port_group)
{
    g_autofree char *ip = g_match_info_fetch(match, ip_group);
    g_autofree char *port = g_match_info_fetch(match, port_group);
    SocketAddress address = {0};
    if (!ip || !port)
        return address;
    const char *plain = g_str_has_prefix(ip, "::ffff:") ? ip + strlen("::ffff:") : ip;
    if (inet_pton(AF_INET, plain, address.ip) == 1)
        address.ip_version = 4;
    else if (inet_pton(AF_INET6, ip, address.ip) == 1)
        address.ip_version = 6;
    address.port = (uint16_t)amount_at(port);
    return address;
}

/* `text` starts with a descriptor, which -y and -yy follow with its nature. */
static void read_decoration(const CallParser *parser, const char *text, SystemCall *call)
{
    const char *note = text + strspn(text, "0123456789");
    g_autoptr(GMatchInfo) match = NULL;
    if (note == text || *note != '<')
        return;
    if (g_str_has_prefix(note, "<socket:["))
        call->descriptor_kind = DESCRIPTOR_SOCKET;
    else if (g_str_has_prefix(note, "<TCP") || g_str_has_prefix(note, "<MPTCP"))
        call->descriptor_kind = DESCRIPTOR_TCP;
    else
        call->descriptor_kind = DESCRIPTOR_NOT_TCP;
    if (g_regex_match(parser->ends, text, 0, &match)) {
        call->local = address_in(match, 1, 2);
        call->peer = address_in(match, 3, 4);
    }
}

static void read_address(const CallParser *parser, const char *arguments, SystemCall *call)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(parser->address, arguments, 0, &match))
        *(call->kind == SYSCALL_LOCAL_NAME ? &call->local : &call->peer) = address_in(match, 2, 1);
    else if (strstr(arguments, "{sa_family="))
        call->descriptor_kind = DESCRIPTOR_NOT_TCP;
}

static void read_option(const CallParser *parser, const char *arguments, SystemCall *call)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(parser->option, arguments, 0, &match))
        return;
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *value = g_match_info_fetch(match, 2);
    /* The kernel takes a negative size for a huge one. */
    call->amount = *value == '-' ? LARGEST_AMOUNT : amount_at(value);
    for (size_t i = 0; i < G_N_ELEMENTS(option_names); i++) {
        if (g_str_equal(name, option_names[i].name))
            call->option = option_names[i].bit;
    }
}

static int64_t bytes_given(const char *name, const char *arguments)
{
    int64_t sum = 0;
    for (const char *part = arguments; (part = strstr(part, "iov_len=")); part++)
        sum += amount_at(part + strlen("iov_len="));
    const char *comma = strchr(arguments, ',');
    if (comma)
        comma = g_str_has_prefix(name, "sendfile") ? strrchr(comma, ',') : strchr(comma + 1, ',');
    return sum > 0 || !comma ? sum : amount_at(comma + 1);
}

static bool makes_tcp_socket(const char *arguments)
{
    return strstr(arguments, "F_INET") && strstr(arguments, "SOCK_STREAM") &&
           !strstr(arguments, "SCTP");
}

static void read_arguments(const CallParser *parser, const char *name, const char *arguments,
                           SystemCall *call)
{
    switch (call->kind) {
    case SYSCALL_SOCKET:
        call->kind = makes_tcp_socket(arguments) ? SYSCALL_SOCKET : SYSCALL_OPEN;
        break;
    case SYSCALL_DUP:
        if (g_str_has_prefix(name, "fcntl") && !strstr(arguments, "F_DUPFD"))
            call->kind = SYSCALL_OTHER;
        break;
    case SYSCALL_FORK:
        call->kind = strstr(arguments, "CLONE_FILES") ? SYSCALL_THREAD : SYSCALL_FORK;
        break;
    case SYSCALL_LOCAL_NAME:
    case SYSCALL_PEER_NAME:
    case SYSCALL_CONNECT:
    case SYSCALL_ACCEPT:
        read_address(parser, arguments, call);
        break;
    case SYSCALL_SET_OPTION:
        read_option(parser, arguments, call);
        break;
    case SYSCALL_WRITE:
        call->amount = bytes_given(name, arguments);
        call->more = strstr(arguments, "MSG_MORE");
        call->from_file = g_str_has_prefix(name, "sendfile");
        break;
    case SYSCALL_WAIT:
        if (g_str_equal(name, "restart_syscall") && !strstr(arguments, "poll"))
            call->kind = SYSCALL_OTHER;
        break;
    case SYSCALL_READ:
        call->waitall = strstr(arguments, "MSG_WAITALL");
        if (strstr(arguments, "MSG_PEEK") || strstr(arguments, "MSG_ERRQUEUE"))
            call->kind = SYSCALL_WAIT;
        break;
    default:
        break;
    }
}

static int split_pair(const CallParser *parser, const char *arguments, SystemCall calls[2])
{
    g_autoptr(GMatchInfo) match = NULL;
    calls[1] = calls[0];
    bool made = calls[0].result == 0 && g_regex_match(parser->pair, arguments, 0, &match);
    for (int i = 0; i < 2; i++) {
        g_autofree char *number = made ? g_match_info_fetch(match, 1 + i) : NULL;
        calls[i].result = number ? amount_at(number) : -1;
    }
    return 2;
}

/* A splice reads its first argument and writes its third. One of them is a pipe, so it does not
 * matter that both get the whole time. */
static int split_splice(const CallParser *parser, const char *arguments, SystemCall calls[2])
{
    g_auto(GStrv) words = g_strsplit(arguments, ", ", 6);
    if (g_strv_length(words) < 6)
        return 0;
    calls[1] = (SystemCall){.length = calls[0].length,
                            .result = calls[0].result,
                            .amount = amount_at(words[4]),
                            .descriptor = (int)amount_at(words[2]),
                            .kind = SYSCALL_WRITE,
                            .more = strstr(words[5], "SPLICE_F_MORE"),
                            .from_file = true,
                            .would_block = calls[0].would_block};
    read_decoration(parser, words[2], &calls[1]);
    return 2;
}

int system_call_parse(const CallParser *parser, const char *text, SystemCall calls[2])
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(parser->call, text, 0, &match))
        return 0;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const char *name = parts[1];
    const char *arguments = parts[2];
    SystemCall *call = calls;
    *call = (SystemCall){.length = parts[5] ? strace_seconds(parts[5]) : UNTIMED,
                         .result = *parts[3] == '?' ? -1 : amount_at(parts[3]),
                         .descriptor = (int)amount_at(arguments),
                         .would_block = strstr(parts[4], "EAGAIN")};
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && call->kind == SYSCALL_OTHER; i++) {
        if (strstr(kinds[i].names, word)) {
            call->kind = kinds[i].kind;
            call->descriptor_kind = kinds[i].descriptor;
        }
    }
    /* What accept says is about the descriptor that it returns. */
    g_autofree char *returned = g_strconcat(parts[3], parts[4], NULL);
    read_decoration(parser, call->kind == SYSCALL_ACCEPT ? returned : arguments, call);
    read_arguments(parser, name, arguments, call);
    if (call->kind == SYSCALL_CONNECT && strstr(parts[4], "EINPROGRESS"))
        call->result = 0;
    if (strstr(PAIR_MAKERS, word))
        return split_pair(parser, arguments, calls);
    return g_str_equal(name, "splice") ? split_splice(parser, arguments, calls) : 1;
}
