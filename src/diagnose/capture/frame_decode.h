/* Finds the TCP header in a frame, through its link layer, tags and tunnels. Checksums are not
 * looked at: a sender that offloads them captures wrong ones. */
#pragma once

#include <stddef.h>

#include "diagnose/capture/segment.h"

typedef enum {
    FRAMING_ETHERNET,
    FRAMING_LINUX_COOKED,
    FRAMING_LINUX_COOKED_2,
    FRAMING_BSD_LOOPBACK,
    FRAMING_RAW_IP,
    FRAMING_PPP,
    FRAMING_CISCO_HDLC,
    FRAMING_FDDI,
    FRAMING_UNKNOWN,
} Framing;

typedef enum {
    FRAME_TCP,
    FRAME_TCP_CUT, /* the snap length ends within the first 16 bytes of the TCP header */
    FRAME_OTHER,
} FrameContent;

/* `captured` bytes are there, of a frame of `length`. Under FRAME_TCP, `segment` is filled in but
 * for its frame and time. */
FrameContent frame_decode(Framing framing, const uint8_t *bytes, size_t captured, size_t length,
                          CapturedSegment *segment);
