/* Which window the receiver offers. */
#include "sim/tcp/lifecycle.h"
#include "sim/tcp/receiver.h"

enum {
    RATIO_ONE = 256,
    /* Linux (tcp_set_window_clamp): half the least receive buffer. */
    MIN_CLAMP = 1152,
    MIN_LENGTH_TO_GROW = 128,
};

/* Linux before 6.6 (tcp_win_from_space), by the sysctl tcp_adv_win_scale. */
static int64_t fixed_share(int64_t memory, int64_t scale)
{
    memory = greatest(memory, 0);
    return scale > 0 ? memory - (memory >> scale) : memory >> -scale;
}

int64_t tcp_window_from_memory(const Socket *socket, int64_t memory)
{
    switch (socket->kernel->window.rule) {
    case WINDOW_HALF_FREE:
        return memory / 2;
    case WINDOW_THRESHOLD:
        return memory - memory / 4;
    case WINDOW_FIXED_SHARE:
        return fixed_share(memory, socket->kernel->window.adv_win_scale);
    case WINDOW_MEASURED_RATIO:
        return memory * tcp_of(socket)->receive.ratio / RATIO_ONE;
    case WINDOW_FREE_SPACE:
    case WINDOW_EDGE_STEPS:
        return memory;
    }
    g_assert_not_reached();
}

static int64_t free_window(const Socket *socket)
{
    return tcp_window_from_memory(socket, socket->rcvbuf - socket->receive_charge);
}

int64_t tcp_largest_window(const Socket *socket)
{
    return (int64_t)MAX_UNSCALED_WINDOW << tcp_of(socket)->receive.scale;
}

static bool has_threshold(const Socket *socket)
{
    WindowRule rule = socket->kernel->window.rule;
    return rule == WINDOW_THRESHOLD || rule == WINDOW_FIXED_SHARE || rule == WINDOW_MEASURED_RATIO;
}

/* Linux 2.6.38 to 4.19 (tcp_default_init_rwnd): larger segments are fewer, but never under two. */
int64_t tcp_first_segments(const KernelModel *kernel, int32_t mss)
{
    int64_t segments = kernel->window.first_segments;
    return segments > 0 && mss > 1460 ? greatest(segments * 1460 / mss, 2) : segments;
}

/* Linux (tcp_select_initial_window) offers whole segments, and in 2.4 and 2.6 only as many as a
 * sender may start with under RFC 2414. */
int64_t tcp_first_window(const Socket *socket, int32_t mss)
{
    const KernelModel *kernel = socket->kernel;
    int64_t window = tcp_window_from_memory(socket, socket->rcvbuf);
    if (kernel->window.rule == WINDOW_HALF_FREE)
        mss = (int32_t)least(mss, tcp_own_mss_option(socket) -
                                      (tcp_of(socket)->timestamps ? TIMESTAMP_OPTION : 0));
    if ((kernel->window.rule == WINDOW_HALF_FREE || has_threshold(socket)) && window > mss)
        window = round_down(window, mss);
    if (kernel->window.first_few_segments) {
        int segments = mss > 3 * 1460 ? 2 : 3;
        window = least(window, (mss > 1460 ? segments : 4) * (int64_t)mss);
    }
    if (kernel->window.first_segments > 0)
        window = least(window, tcp_first_segments(kernel, mss) * mss);
    return within(window, 1, kernel->window.first_max);
}

/* Linux 2.4 and later (tcp_init_buffer_space) keep one segment back for the application. */
void tcp_init_window(Socket *socket)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    receive->clamp = tcp_largest_window(socket);
    receive->window = least(receive->window, receive->clamp);
    if (!has_threshold(socket))
        return;
    int64_t full = tcp_window_from_memory(socket, socket->rcvbuf);
    int64_t two_segments = 2 * receive->advertised_mss;
    receive->clamp = least(receive->clamp, full);
    if (receive->clamp > two_segments && receive->clamp + receive->advertised_mss > full)
        receive->clamp = greatest(two_segments, full - receive->advertised_mss);
    receive->threshold = least(receive->window, receive->clamp);
    tcp_of(socket)->tuning.best = least(receive->threshold, 10 * (int64_t)receive->advertised_mss);
    tcp_of(socket)->tuning.period_start = socket_now(socket);
}

/* BSD (tcp_output): all the free space, or nothing while that is small. */
static int64_t free_space(const Socket *socket)
{
    int64_t space = tcp_receive_space(socket);
    return space < socket->rcvbuf / 4 && space < tcp_of(socket)->send.mss ? 0 : space;
}

/* RFC 9293 3.8.6.2.2: the right edge moves only by half the buffer or a segment. */
static int64_t edge_steps(const Socket *socket)
{
    int64_t space = tcp_receive_space(socket);
    int64_t offered = tcp_offered(socket);
    return space - offered >= least(socket->rcvbuf / 2, tcp_of(socket)->send.mss) ? space : offered;
}

/* Keeping the last offer while it is within a segment of the truth keeps header prediction. */
static int64_t keep_or_round(const Socket *socket, int64_t free, int64_t segment)
{
    int64_t last = tcp_of(socket)->receive.window;
    return free - segment < last && last <= free ? last : round_down(free, segment);
}

/* Linux 2.1 and 2.2 (__tcp_select_window): half the free memory, on the assumption that a buffer
 * costs at most twice its payload. */
static int64_t half_free(const Socket *socket)
{
    int64_t free = least(free_window(socket), tcp_of(socket)->receive.clamp);
    int64_t mss = within(tcp_of(socket)->ack.peer_mss, 1, greatest(socket->rcvbuf / 2, 1));
    if (free < socket->rcvbuf / 4 && free < mss / 2)
        return 0;
    return keep_or_round(socket, greatest(free, 0), mss);
}

static int64_t full_window(const Socket *socket)
{
    return least(tcp_of(socket)->receive.clamp, tcp_window_from_memory(socket, socket->rcvbuf));
}

static bool is_over_half_full(const Socket *socket)
{
    return socket->receive_charge > 0 && free_window(socket) < full_window(socket) / 2;
}

static int64_t window_segment(const Socket *socket)
{
    return greatest(least(tcp_of(socket)->ack.peer_mss, full_window(socket)), 1);
}

/* Linux 3.15 and later (__tcp_select_window): close the window before the last of the memory is
 * promised, since a scaled window could not shrink to fit. */
static bool is_nearly_full(const Socket *socket, int64_t free)
{
    return socket->kernel->window.close_when_nearly_full &&
           free < tcp_window_from_memory(socket, socket->rcvbuf) / 16;
}

/* Linux 2.4 and later (__tcp_select_window): the free memory, up to a threshold that grows as
 * packets prove to be worth their cost. */
static int64_t up_to_threshold(const Socket *socket)
{
    const TcpReceiver *receive = &tcp_of(socket)->receive;
    const KernelModel *kernel = socket->kernel;
    int64_t step = INT64_C(1) << receive->scale;
    int64_t free = free_window(socket);
    if (is_over_half_full(socket)) {
        if (kernel->window.close_when_nearly_full)
            free = round_down(greatest(free, 0), step);
        if (free < window_segment(socket) || is_nearly_full(socket, free))
            return 0;
    }
    free = least(free, receive->threshold);
    if (receive->scale > 0 && kernel->window.round_up_to_scale)
        return round_up(free, step);
    int64_t segment = window_segment(socket);
    int64_t window = keep_or_round(socket, free, segment);
    if (kernel->window.open_by_halves && window == receive->window &&
        segment == full_window(socket) && free > window + segment / 2)
        return free;
    return window;
}

int64_t tcp_candidate_window(const Socket *socket)
{
    switch (socket->kernel->window.rule) {
    case WINDOW_FREE_SPACE:
        return least(free_space(socket), tcp_largest_window(socket));
    case WINDOW_EDGE_STEPS:
        return least(edge_steps(socket), tcp_largest_window(socket));
    case WINDOW_HALF_FREE:
        return half_free(socket);
    case WINDOW_THRESHOLD:
    case WINDOW_FIXED_SHARE:
    case WINDOW_MEASURED_RATIO:
        return least(up_to_threshold(socket), tcp_largest_window(socket));
    }
    g_assert_not_reached();
}

int64_t tcp_choose_window(Socket *socket)
{
    if (tcp_of(socket)->ack.credit > 0 && has_threshold(socket) && is_over_half_full(socket))
        tcp_of(socket)->ack.credit = 0;
    return tcp_candidate_window(socket);
}

int64_t tcp_offer_window(Socket *socket)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    const KernelModel *kernel = socket->kernel;
    int64_t step = INT64_C(1) << receive->scale;
    int64_t offered = tcp_offered(socket);
    int64_t window = tcp_choose_window(socket);
    bool keeps_edge = window < offered;
    if (keeps_edge)
        window = offered;
    if (kernel->window.round_up_to_scale)
        window = (window + step - 1) & -step;
    if (G_UNLIKELY(receive->withdraw_window))
        window = receive->withdraw_window = false;
    if (!keeps_edge || kernel->window.record_every_offer) {
        receive->window = window;
        receive->offer_seq = receive->nxt;
    }
    window &= -step;
    receive->zero_window_sent = window == 0;
    return window;
}

/* Linux (__tcp_grow_window): a wasteful packet still earns growth while the window is small
 * enough for the buffer to hold a window of its like. */
static int64_t growth_for_wasteful(const Socket *socket, int64_t length, int64_t charge)
{
    const KernelModel *kernel = socket->kernel;
    int64_t memory =
        kernel->window.grow_by_ceiling ? kernel->buffers.receive_ceiling : socket->rcvbuf;
    int64_t cost = tcp_window_from_memory(socket, charge) / 2;
    for (int64_t limit = tcp_window_from_memory(socket, memory) / 2;
         limit > 0 && tcp_of(socket)->receive.threshold <= limit; limit /= 2, cost /= 2) {
        if (cost <= length)
            return 2 * tcp_of(socket)->ack.peer_mss;
    }
    return 0;
}

/* Linux 5.15 and later (truesize_adjust): a packet whose data is all in pages counts without its
 * headers and descriptor, since it will probably be merged. */
static int64_t cost_for_growth(const Socket *socket, int64_t length, int32_t charge)
{
    return socket->kernel->window.judge_pages_alone && route_delivers_pages(&socket->endpoint)
               ? length
               : charge;
}

/* Linux 2.4 and later (tcp_grow_window). Each growth sets the lowest bit of the quick-ACK credit,
 * so ACKs stay prompt while the window is opening. */
void tcp_grow_window(Socket *socket, int64_t length, int32_t charge)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    if (receive->threshold >= receive->clamp || length < MIN_LENGTH_TO_GROW ||
        !has_threshold(socket))
        return;
    int64_t limit = least(receive->clamp, free_window(socket));
    if (receive->threshold >= limit)
        return;
    int64_t cost = cost_for_growth(socket, length, charge);
    int64_t step = tcp_window_from_memory(socket, cost) <= length
                       ? 2 * receive->advertised_mss
                       : growth_for_wasteful(socket, length, cost);
    if (step == 0)
        return;
    if (socket->kernel->window.grow_by_length)
        receive->threshold = least(receive->threshold + greatest(step, 2 * length), limit);
    else
        receive->threshold = least(receive->threshold + step, receive->clamp);
    tcp_of(socket)->ack.credit |= 1;
}

/* Linux 7.0 (tcp_set_window_clamp): the threshold moves with the clamp. */
static void set_clamp_and_threshold(TcpReceiver *receive, int64_t clamp)
{
    clamp = greatest(clamp, MIN_CLAMP);
    if (clamp < receive->clamp)
        receive->threshold = least(receive->threshold, clamp);
    else
        receive->threshold = greatest(receive->threshold, least(receive->window, clamp));
    receive->clamp = clamp;
}

/* Linux 6.6 and later (tcp_measure_rcv_mss): the share of payload in a packet's memory. */
void tcp_measure_ratio(Socket *socket, int64_t length, int32_t charge)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    if (socket->kernel->window.rule != WINDOW_MEASURED_RATIO)
        return;
    int32_t ratio = (int32_t)within(length * RATIO_ONE / greatest(charge, 1), 1, RATIO_ONE - 1);
    if (ratio == receive->ratio)
        return;
    receive->ratio = ratio;
    int64_t clamp = tcp_window_from_memory(socket, socket->rcvbuf);
    switch (socket->kernel->window.on_new_ratio) {
    case NEW_RATIO_LIMITS_THRESHOLD:
        set_clamp_and_threshold(receive, clamp);
        break;
    case NEW_RATIO_SETS_CLAMP:
        receive->clamp = clamp;
        break;
    case NEW_RATIO_KEEPS_CLAMP:
        return;
    }
    tcp_of(socket)->tuning.best = least(tcp_of(socket)->tuning.best, receive->clamp);
}
