/* A run's TCP and UDP packets as a pcap file, written as the run goes. */
#pragma once

#include "base/text/output_file.h"
#include "sim/record/record.h"

enum {
    CAPTURE_MAX_SNAP_LENGTH = 262144 /* libpcap's own */
};

typedef struct CaptureOptions {
    /* What this host sends and receives, or what reaches this router; with NOWHERE, every packet
     * as it is sent. */
    int node;
    int snap_length;
} CaptureOptions;

/* `scenario` and `file` must outlive the result. NULL with `error` set if libpcap fails. */
Observer *capture_new(const Scenario *scenario, CaptureOptions options, OutputFile *file,
                      GError **error);

/* Passes what libpcap still holds to the file. */
void capture_finish(Observer *capture);
void capture_free(Observer *capture);
