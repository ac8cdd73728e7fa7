/* Reads a capture through Wireshark's libwiretap. libpcap refuses a pcapng file whose interfaces
 * differ in link type or snap length. */
#pragma once

#include <glib.h>

#include "diagnose/capture/segment.h"

typedef struct CaptureReport {
    int64_t frames;
    int64_t tcp_frames;
    int64_t cut_frames;       /* TCP, with too little of the header to use */
    int64_t unknown_frames;   /* of a link type that is not decoded */
    const char *unknown_link; /* the name of one such type */
    char *damage;             /* why reading stopped before the file's end, or NULL; free it */
} CaptureReport;

/* Returning false stops the reading, which is no error. */
typedef bool (*SegmentTaker)(void *context, const CapturedSegment *segment);

/* Passes on each TCP segment of `path`, or of standard input for "-". `name` stands for it in
 * messages. Fails with an INPUT_ERROR if it is no capture. Threads read one at a time. */
bool capture_file_read(const char *path, const char *name, SegmentTaker take, void *context,
                       CaptureReport *report, GError **error);

/* Says that the file is of no kind that is read, and returns false. */
bool capture_file_refuse(const char *path, const char *name, GError **error);
