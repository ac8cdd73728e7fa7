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
    SYSCALL_FORK,   /* makes a process with descriptors of its own */
    SYSCALL_THREAD, /* makes one that shares its maker's */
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
    SimTime start;
    SimTime length;      /* or UNTIMED */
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
    bool from_file; /* a write that also falls short where its source ends */
    bool would_block;
} SystemCall;

/* The patterns, compiled once. */
typedef struct CallParser CallParser;

CallParser *call_parser_new(void);
void call_parser_free(CallParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallParser, call_parser_free)

/* `text` is like `write(3, ""..., 90) = 90 <0.000193>`, with no payloads. Returns how many calls it
 * stands for: none unless it is a call that has returned, and two if that acts on two descriptors.
 * They have no `start` or `thread`. */
int system_call_parse(const CallParser *parser, const char *text, SystemCall calls[2]);

/* "12.000345", as strace prints seconds. */
SimTime strace_seconds(const char *text);
