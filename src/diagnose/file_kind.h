/* Tells what a file holds from its first bytes, compressed with gzip or not. */
#pragma once

typedef enum {
    FILE_KIND_CAPTURE,         /* pcap or pcapng */
    FILE_KIND_PRINTED_PACKETS, /* what tcpdump or tshark prints */
    FILE_KIND_STRACE,
    FILE_KIND_WIDE_STRACE, /* UTF-16 or UTF-32 */
    FILE_KIND_WIDE_TEXT,   /* any other such */
    FILE_KIND_JSON,
    FILE_KIND_EMPTY,
    FILE_KIND_UNKNOWN, /* also a pipe, which cannot be read twice, and a file that will not open */
} FileKind;

FileKind file_kind(const char *path);

/* "a capture" or "an strace", for a kind that records a real program. NULL for any other. */
const char *file_kind_recording(FileKind kind);
