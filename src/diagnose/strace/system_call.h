/* One system call as strace prints it, with only what bears on a TCP socket. */
#pragma once

#include <glib.h>

#include "diagnose/capture/segment.h"
#include "model/program.h"

typedef enum {
    SYSCALL_OTHER,
    SYSCALL_SOCKET, /* makes a TCP socket */
    SYSCALL_OPEN,   /* makes any other descriptor */
    SYSCALL_DUP,
    SYSCALL_CLOSE,
    SYSCALL_FORK, /* makes a process with descriptors of its own */
    SYSCALL_LOCAL_NAME,
    SYSCALL_PEER_NAME,
    SYSCALL_CONNECT,
    SYSCALL_ACCEPT,
    SYSCALL_SET_OPTION,
    SYSCALL_WRITE,
    SYSCALL_READ,
    SYSCALL_WAIT, /* for readiness */
} SyscallKind;

/* What a call says of its descriptor. The later, the more it says. */
typedef enum {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_SOCKET,
    DESCRIPTOR_TCP,
    DESCRIPTOR_NOT_TCP,
} DescriptorKind;

#define UNTIMED ((SimTime)-1)

typedef struct SystemCall {
    SimTime start;       /* or UNTIMED */
    SimTime length;      /* likewise */
    int64_t result;      /* negative if it failed */
    int64_t amount;      /* the bytes that a write was given, or an option's value */
    SocketAddress local; /* an `ip_version` of 0 means that it is not known */
    SocketAddress peer;
    int thread;
    int descriptor;
    SyscallKind kind;
    DescriptorKind descriptor_kind;
    OptionBit option;
    bool more;
    bool waitall;
} SystemCall;

/* The patterns, compiled once. */
typedef struct CallParser CallParser;

CallParser *call_parser_new(void);
void call_parser_free(CallParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallParser, call_parser_free)

/* `text` is like `write(3, ""..., 90) = 90 <0.000193>`. Leaves `start` and `thread` as they are.
 * False if it is no call that has returned. */
bool system_call_parse(const CallParser *parser, const char *text, SystemCall *call);

/* Empties the line's quoted strings, but for addresses, so that no payload can pass for syntax. */
void strace_drop_payloads(GString *line);

/* "12.000345", as strace prints seconds. */
SimTime strace_seconds(const char *text);
