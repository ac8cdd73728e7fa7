/* Machine and card models: the only numbers that may be fitted to a measurement. */
#pragma once

#include <stdbool.h>

#include "base/sim_time.h"

/* A cost for each byte, in picoseconds, because a nanosecond is too coarse. */
typedef int64_t PicosPerByte;

/* fields.c says what each member means. */
typedef struct MachineModel {
    struct {
        SimTime system_call;
        SimTime user_per_call;
        PicosPerByte copy_per_byte;
        PicosPerByte checksum_per_byte;
        SimTime allocate_buffer;
        SimTime free_buffer;
        SimTime send_data;
        SimTime send_ack;
        SimTime receive_data;
        SimTime receive_ack;
        SimTime ipv6_extra;
        SimTime unix_send;
        SimTime unix_receive;
        SimTime context_switch;
        SimTime wake_other_cpu;
        SimTime interrupt;
        SimTime driver_send;
        SimTime driver_receive;
    } costs;
} MachineModel;

/* All zeros is the default card, which neither offloads nor holds back interrupts. */
typedef struct CardModel {
    struct {
        bool scatter_gather;
        bool checksum;
        bool segmentation;
    } offload;
    struct {
        SimTime min_gap;
        SimTime latency;
        SimTime jitter;
        bool on_completion;
        SimTime completion_delay;
        int64_t completion_batch;
    } interrupts;
    struct {
        SimTime send_latency;
        int64_t copy_break;
    } frames;
} CardModel;
