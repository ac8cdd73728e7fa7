#include "scenario/models/kernel_conflict.h"

#include <stddef.h>

enum {
    LEAST_MSS = 48,
    LEAST_DIVISIBLE_BUFFER = 256,
    FINELY_SCALED_BUFFER = 32 << 20,
};

static bool offers_all_free_space(const KernelModel *kernel)
{
    return kernel->window.rule == WINDOW_FREE_SPACE || kernel->window.rule == WINDOW_EDGE_STEPS;
}

/* Such a kernel takes its window scale from its limits, not from the socket's buffer. */
static bool has_coarse_window(const KernelModel *kernel)
{
    ReceiveTuningRule tuning = kernel->buffers.receive_tuning;
    return (tuning == RECEIVE_TUNING_TWICE_READ || tuning == RECEIVE_TUNING_GROWTH_RATE) &&
           kernel->options.window_scaling &&
           (kernel->buffers.receive_max > FINELY_SCALED_BUFFER ||
            kernel->buffers.receive_ceiling > FINELY_SCALED_BUFFER);
}

static bool rounds_window_up(const KernelModel *kernel)
{
    WindowRule rule = kernel->window.rule;
    return (rule == WINDOW_THRESHOLD || rule == WINDOW_MEASURED_RATIO ||
            rule == WINDOW_FIXED_SHARE) &&
           kernel->window.round_up_to_scale;
}

static const char *receiver_conflict(const KernelModel *kernel)
{
    if (has_coarse_window(kernel) && !rounds_window_up(kernel))
        return "a buffers.receive_tuning that follows the reads, with a receive_max or "
               "receive_ceiling above 32MiB, needs window.round_up_to_scale and the window.rule "
               "threshold, fixed-share or measured-ratio, or a small window is sent as 0";
    if (kernel->window.least_scale > 0 && kernel->options.window_scaling &&
        !kernel->window.round_up_to_scale)
        return "window.least_scale needs window.round_up_to_scale, or a small window is sent as 0";
    if (kernel->read.waitall_gathers &&
        (!offers_all_free_space(kernel) || kernel->window.overflow != OVERFLOW_TRIM))
        return "read.waitall_gathers needs the window.overflow trim and the window.rule free-space "
               "or edge-steps, or a read waits for more than is let in";
    if (!offers_all_free_space(kernel) &&
        (kernel->buffers.receive_min < LEAST_DIVISIBLE_BUFFER ||
         kernel->buffers.receive_default < LEAST_DIVISIBLE_BUFFER))
        return "this window.rule offers only a share of the buffer, so buffers.receive_min and "
               "buffers.receive_default have to be at least 256";
    return NULL;
}

const char *kernel_conflict(const KernelModel *kernel)
{
    if (kernel->mss.max > 0 && kernel->mss.max < LEAST_MSS)
        return "mss.max has to be 0 or at least 48, to leave room for data beside the options";
    return receiver_conflict(kernel);
}
