/* SACK compression (Linux 4.18 and later, __tcp_ack_snd_check). Once three duplicate ACKs have told
 * the sender of a gap, further data beyond it is acknowledged in batches, by a precise timer. */
#include "sim/tcp/ack.h"
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"

/* An ACK has room for three SACK blocks, and a batch must not push one out unreported. */
enum {
    BLOCKS_IN_A_BATCH = 2
};

typedef struct TcpCompression {
    Socket *socket;
    Event timer; /* it may outlive its batch, and then finds nothing held */
    Work work;
    int64_t gap; /* where the gap starts that `duplicates` have reported */
    int duplicates;
    int held;
} TcpCompression;

bool tcp_holds_compressed_ack(const Socket *socket)
{
    const TcpCompression *compression = tcp_of(socket)->ack.compression;
    return compression && compression->held > 0;
}

static void send_batch(Work *work, Cpu *cpu)
{
    TcpCompression *compression = OWNER_OF(work, TcpCompression, work);
    Socket *socket = compression->socket;
    if (compression->held == 0 || tcp_of(socket)->phase != TCP_ESTABLISHED)
        return;
    socket_enter(socket, cpu);
    tcp_send_ack(socket, REASON_ACK_COMPRESSED);
    socket_leave(socket);
}

static void timer_fired(Event *event)
{
    TcpCompression *compression = OWNER_OF(event, TcpCompression, timer);
    cpu_interrupt(&compression->socket->stack->host->cpus[0], &compression->work);
}

static TcpCompression *compression_of(Socket *socket)
{
    TcpAckState *ack = &tcp_of(socket)->ack;
    if (!ack->compression) {
        ack->compression = g_new(TcpCompression, 1);
        *ack->compression =
            (TcpCompression){.socket = socket, .timer.fire = timer_fired, .work.run = send_batch};
    }
    return ack->compression;
}

static SimTime batch_time(const Socket *socket)
{
    const KernelModel *kernel = socket->kernel;
    SimTime rtt = tcp_srtt(socket);
    if (tcp_of(socket)->tuning.rtt > 0)
        rtt = least(rtt, tcp_of(socket)->tuning.rtt);
    return least(rtt * kernel->ack.compress_rtt_percent / 100, kernel->ack.compress_delay) +
           kernel->ack.compress_slack;
}

bool tcp_compress_ack(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpCompression *compression = compression_of(socket);
    if (compression->held >= socket->kernel->ack.compress_max)
        return false;
    if (compression->gap != tcp->receive.nxt) {
        compression->gap = tcp->receive.nxt;
        compression->duplicates = 0;
    }
    if (compression->duplicates < DUPLICATE_THRESHOLD) {
        compression->duplicates++;
        return false;
    }
    if (compression->held++ == 0)
        event_schedule(socket->stack->host->queue, &compression->timer,
                       socket_now(socket) + batch_time(socket));
    if (socket_records(socket, RECORD_ACK_DELAYED))
        tcp_describe_ack(socket,
                         &socket_record(socket, RECORD_ACK_DELAYED, REASON_DELAY_COMPRESSED)->ack);
    return true;
}

/* Linux 5.8 and later (tcp_sack_new_ofo_skb). */
void tcp_flush_before_new_block(Socket *socket, int64_t seq)
{
    const TcpReceiver *receive = &tcp_of(socket)->receive;
    const RangeSet *held = &receive->out_of_order;
    if (!tcp_holds_compressed_ack(socket) || range_set_count(held) < BLOCKS_IN_A_BATCH)
        return;
    const Range *latest = range_set_find(held, receive->latest_out_of_order);
    if (!latest || latest != range_set_find(held, seq - 1))
        tcp_send_ack(socket, REASON_ACK_COMPRESSED);
}

void tcp_note_compressed_ack_sent(Socket *socket)
{
    tcp_of(socket)->ack.compression->held = 0;
}

void tcp_reset_compression(Socket *socket)
{
    TcpCompression *compression = tcp_of(socket)->ack.compression;
    if (compression)
        compression->gap = compression->held = 0;
}
