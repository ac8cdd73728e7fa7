#include <glib.h>

#include "model/fields.h"
#include "model/kernel.h"

#define FIELD_OWNER KernelModel
#define CHOICES(name, ...) static const char *const name[] = {__VA_ARGS__, NULL}

#define MAX_BUFFER (INT64_C(1) << 30)
#define MAX_TIMER (3600 * TIME_S)

/* Each list follows the order of its enum in kernel.h. */
CHOICES(roundings, "tick", "wheel");
CHOICES(schedulers, "counter-lead", "goodness", "o1", "decay-usage", "eevdf", "round-robin", "cfs");
CHOICES(segmentations, "none", "card", "always");
CHOICES(accountings, "true-size", "bytes");
CHOICES(send_tunings, "none", "buffers", "power-of-two");
CHOICES(receive_tunings, "none", "at-connect", "twice-read", "growth-rate");
CHOICES(receiver_clocks, "ticks", "fine");
CHOICES(writes, "window-sized", "append", "chunks", "whole");
CHOICES(wakes, "every-release", "third-free", "every-ack");
CHOICES(sends, "whole-buffers", "cut-buffers", "paced-bursts", "stream-bsd", "stream-rfc");
CHOICES(nagles, "off", "classic", "unless-full", "half-mss", "half-mss-tail", "minshall");
CHOICES(arrivals, "always", "timer-only", "second-segment", "second-full-segment",
        "two-mss-or-window", "over-one-mss");
CHOICES(ack_delays, "fixed", "sweep", "gap-floored", "gap", "pingpong");
CHOICES(peer_msses, "own", "repeated-length", "with-push");
CHOICES(read_acks, "window-gain", "read-exceeds-window", "window-doubles", "drained");
CHOICES(windows, "free-space", "edge-steps", "half-free", "threshold", "measured-ratio");
CHOICES(overflows, "trim", "take-back", "twice-buffer", "repack", "withdraw-window");
CHOICES(growths, "bytes", "half-per-ack", "per-ack", "per-ack-when-full", "per-segment");
CHOICES(algorithms, "reno", "cubic", "bbr");
CHOICES(idles, "keep", "reset", "halve");
CHOICES(rtos, "classic", "cwnd-scaled", "variance-floor");
CHOICES(recoveries, "reno", "newreno");
CHOICES(collapses, "never", "short-pair", "to-mss");
CHOICES(accept_queues, "backlog", "one-more", "half-more");
CHOICES(syn_queues, "unlimited", "drop", "cookies");
CHOICES(probes, "empty", "one-byte");

static const Field rows[] = {
    ROW_COUNT(clock, hz, 1, 1000000, "Timer ticks a second"),
    ROW_RULE(clock, rounding, roundings, "Which tick a kernel timer fires on"),
    ROW_FLAG(clock, precise_sleep,
             "A sleep ends on time, not on the tick after its last whole one"),
    ROW_TIME(clock, sleep_slack, 0, TIME_S, "How late a precise sleep ends"),

    ROW_RULE(scheduler, rule, schedulers, "Which process runs, and when a wake-up preempts"),
    ROW_TIME(scheduler, slice, 1, 10 * TIME_S, "The timeslice at nice 0; under cfs, the shortest"),
    ROW_TIME(scheduler, latency, 0, 10 * TIME_S,
             "Under cfs, the period in which each runnable process gets a turn"),
    ROW_TIME(scheduler, wakeup_granularity, 0, 10 * TIME_S,
             "Under cfs, a woken process preempts if it has had this much less"),
    ROW_TIME(scheduler, quota_slice, 0, 10 * TIME_S,
             "How much of a group's quota a CPU draws at a time; 0 if there are no quotas"),
    ROW_COUNT(scheduler, counter_lead, 0, 1000,
              "Under counter-lead, a woken process preempts if it leads by more ticks than this"),
    ROW_FLAG(scheduler, extra_tick, "Under goodness, a slice ends a tick after its counter is 0"),
    ROW_FLAG(scheduler, resched_when_half_full,
             "Data that leaves a receive buffer over half full asks for a reschedule"),

    ROW_FLAG(input, inside_calls, "Loopback input runs inside the sending call, not on its return"),
    ROW_FLAG(input, backlog, "Packets for a socket that is in a call wait until the call lets go"),
    ROW_FLAG(input, merge_backlog, "Consecutive packets in the backlog merge"),
    ROW_FLAG(input, defer_backlog_ack, "One ACK at its end serves for the whole backlog"),
    ROW_FLAG(input, prequeue, "A reader asleep in read processes its own packets when it wakes"),
    ROW_FLAG(input, kernel_lock, "Only one CPU at a time runs kernel code"),
    ROW_FLAG(
        input, skip_old_segments,
        "A segment that ends before the last ACK sent gives neither its ACK nor its timestamp"),

    ROW_SIZE(loopback, mtu, 128, 65536, "The loopback device's MTU"),
    ROW_FLAG(loopback, scatter_gather, "Loopback sends from pages"),
    ROW_FLAG(loopback, checksum, "Loopback packets are checksummed"),
    ROW_COUNT(loopback, route_buffer_mtus, 0, 64,
              "If not 0, the loopback route sets both buffers to this many MTUs at the handshake"),

    ROW_FLAG(options, timestamps, "Offer timestamps, which take 12 bytes of each segment"),
    ROW_FLAG(options, millisecond_timestamps, "Timestamps count milliseconds, not ticks"),
    ROW_FLAG(options, sack, "Offer selective acknowledgements"),
    ROW_FLAG(options, window_scaling, "Offer window scaling"),
    ROW_FLAG(options, inherit_nodelay, "An accepted socket takes TCP_NODELAY from its listener"),
    ROW_FLAG(options, cork, "The kernel has TCP_CORK or TCP_NOPUSH, and MSG_MORE"),
    ROW_FLAG(options, cork_excludes_nodelay,
             "Each of cork and TCP_NODELAY is refused under the other"),
    ROW_FLAG(options, quickack, "The kernel has TCP_QUICKACK"),
    ROW_FLAG(options, rcvlowat, "The kernel honours SO_RCVLOWAT"),

    ROW_SIZE(mss, max, 0, 65535, "If not 0, the largest MSS whatever the MTU"),
    ROW_SIZE(mss, round_to, 0, 65535,
             "If not 0, a larger MSS is rounded down to a multiple of this"),
    ROW_FLAG(mss, half_window_cap,
             "The MSS is at most half the largest window that the peer offered"),
    ROW_RULE(mss, segmentation, segmentations, "When a send buffer may hold several segments"),
    ROW_SIZE(mss, max_packet, 0, 65535, "The most payload in a buffer of several segments"),

    ROW_SIZE(buffers, send_default, 1, MAX_BUFFER, "The send buffer without SO_SNDBUF"),
    ROW_SIZE(buffers, receive_default, 1, MAX_BUFFER, "The receive buffer without SO_RCVBUF"),
    ROW_SIZE(buffers, send_min, 0, MAX_BUFFER, "The least that SO_SNDBUF results in"),
    ROW_SIZE(buffers, receive_min, 1, MAX_BUFFER, "The least that SO_RCVBUF results in"),
    ROW_SIZE(buffers, send_max, 1, MAX_BUFFER / 2, "The most that SO_SNDBUF may ask for"),
    ROW_SIZE(buffers, receive_max, 1, MAX_BUFFER / 2, "The most that SO_RCVBUF may ask for"),
    ROW_FLAG(buffers, doubled, "The kernel doubles what SO_SNDBUF and SO_RCVBUF ask for"),
    ROW_FLAG(buffers, whole_segments,
             "The handshake rounds both buffers up to a multiple of the MSS"),
    ROW_RULE(buffers, send_tuning, send_tunings, "How a send buffer grows without SO_SNDBUF"),
    ROW_RULE(buffers, receive_tuning, receive_tunings,
             "How a receive buffer grows without SO_RCVBUF"),
    ROW_FLAG(buffers, ignore_reads, "A receive buffer does not grow with what is read"),
    ROW_RULE(buffers, receiver_clock, receiver_clocks,
             "How the receiver times the round trip that it tunes by"),
    ROW_SIZE(buffers, send_ceiling, 0, MAX_BUFFER, "The most that a send buffer grows to"),
    ROW_SIZE(buffers, receive_ceiling, 0, MAX_BUFFER, "The most that a receive buffer grows to"),
    ROW_TIME(buffers, low_rtt, 0, TIME_S,
             "Under growth-rate, a shorter round trip grows it gently"),

    ROW_RULE(memory, accounting, accountings,
             "Whether a buffer limits allocated memory or payload"),
    ROW_SIZE(memory, header_room, 0, 4096, "Allocated in each send buffer beside the payload"),
    ROW_SIZE(memory, frame_room, 0, 4096,
             "Allocated in each driver's receive buffer beside the frame"),
    ROW_SIZE(memory, descriptor, 0, 4096,
             "Charged for each buffer's descriptor (an skb or an mbuf)"),
    ROW_SIZE(memory, alignment, 1, 4096, "Allocations are rounded up to a multiple of this"),
    ROW_SIZE(memory, linear_max, 0, 65536, "The payload that fits in one page beside the headers"),
    ROW_FLAG(memory, charge_clones,
             "A sent copy is charged to the send buffer until the card frees it"),
    ROW_FLAG(memory, merge_received, "A received packet joins the previous buffer where it can"),
    ROW_SIZE(memory, cluster, 0, 65536,
             "If not 0, a write is copied and sent in pieces of this size"),
    ROW_SIZE(memory, cluster_min, 0, 65536,
             "Less data than this goes in a plain mbuf, not a cluster"),
    ROW_SIZE(memory, mbuf_payload, 0, 65536, "What a plain mbuf holds"),
    ROW_COUNT(memory, storage_factor, 0, 1024,
              "If not 0, mbufs and clusters may take this many times a buffer's size"),

    ROW_RULE(write, rule, writes, "How a write is divided among send buffers"),
    ROW_RULE(write, wake, wakes, "When a writer that waits for room is woken"),
    ROW_SIZE(write, low_water, 0, MAX_BUFFER, "Under chunks, the room that a long write waits for"),
    ROW_FLAG(write, push_when_full,
             "Under window-sized, a writer sends what it can before it waits"),
    ROW_FLAG(write, push_window_sized,
             "Under window-sized, a buffer that is sized to the window gets PSH"),
    ROW_FLAG(write, push_each_chunk,
             "Under chunks, a short segment may leave although the write has more to add"),
    ROW_FLAG(write, tick_sleep,
             "A writer that finds room after unlocking sleeps until the next tick"),
    ROW_FLAG(write, autocork, "A short write waits while an earlier packet is still in the card"),

    ROW_RULE(send, rule, sends, "How much unsent data makes the next packet"),
    ROW_RULE(send, nagle, nagles, "When a short segment waits for an ACK"),
    ROW_FLAG(send, queue_skips_nagle, "A push of two or more buffers ignores Nagle and cork"),
    ROW_FLAG(send, idle_carries_over, "A write that began idle stays so for Nagle (TF_LASTIDLE)"),
    ROW_FLAG(send, push_large_packets, "A packet of several segments always has PSH"),
    ROW_FLAG(send, small_queues,
             "Under paced-bursts, a socket keeps only two packets or a millisecond in the card"),
    ROW_COUNT(send, max_burst, 0, 65535, "If not 0, the most segments that one output call sends"),

    ROW_RULE(ack, on_arrival, arrivals, "When arriving data is acknowledged at once"),
    ROW_RULE(ack, delay_rule, ack_delays, "How long a delayed ACK waits"),
    ROW_RULE(ack, peer_mss, peer_msses, "How the receiver judges what a full segment is"),
    ROW_TIME(ack, delay, 0, 10 * TIME_S,
             "The fixed delay, the sweep's period or the least estimate"),
    ROW_TIME(ack, max_delay, 0, 10 * TIME_S, "The limit on an estimated delay"),
    ROW_FLAG(ack, below_min_rto, "A delayed ACK waits at most a tick less than `retransmit.min`"),
    ROW_COUNT(ack, min_delay_ticks, 1, 1000, "The least that `delay` comes to at a low HZ"),
    ROW_TIME(ack, short_push_delay, 0, 10 * TIME_S,
             "The limit on the delay after a short PSH, or when interactive"),
    ROW_COUNT(ack, max_credit, 0, 1000, "The most quick ACKs granted at a time"),
    ROW_COUNT(ack, pingpong_threshold, 1, 255, "Prompt replies that make a connection interactive"),
    ROW_FLAG(ack, spend_only_when_owed, "Only a packet that carries an owed ACK spends credit"),
    ROW_FLAG(ack, full_push_counts,
             "PSH on a full-sized segment lets the draining read acknowledge"),
    ROW_FLAG(ack, second_push_counts, "After two short segments it does so even when interactive"),
    ROW_FLAG(ack, direct_copy_waits,
             "Data copied straight to the reader leaves the ACK to the read"),
    ROW_FLAG(ack, retry_when_locked,
             "A delayed ACK that finds the socket in a call tries again later"),
    ROW_FLAG(ack, after_zero_window,
             "Data is acknowledged at once while the last window sent was 0"),

    ROW_RULE(read, ack_rule, read_acks, "When a read sends an ACK or a window update"),
    ROW_COUNT(read, gain_segments, 0, 65535, "Under window-gain, the segments that earn an update"),
    ROW_COUNT(read, gain_percent, 0, 100,
              "Under window-gain, the share of the buffer that earns one"),
    ROW_FLAG(read, waitall_gathers, "MSG_WAITALL takes nothing until all is there, if it can fit"),
    ROW_FLAG(read, wake_at_low_water, "A reader sleeps on until SO_RCVLOWAT bytes are unread"),
    ROW_FLAG(read, own_wait_queue, "Arriving data does not wake a writer that waits for room"),
    ROW_FLAG(read, update_before_sleep, "A read applies `ack_rule` before it sleeps, too"),
    ROW_FLAG(read, ack_before_sleep, "A read that is about to sleep sends any ACK that is owed"),

    ROW_RULE(window, rule, windows, "Which window the receiver offers"),
    ROW_RULE(window, overflow, overflows, "What happens to data that the buffer has no room for"),
    ROW_SIZE(window, first_max, 1, 65535, "The largest window in a handshake"),
    ROW_FLAG(window, first_few_segments, "The first window is two to four segments, by their size"),
    ROW_FLAG(window, record_every_offer, "An offer that only keeps the right edge is recorded too"),
    ROW_FLAG(window, round_up_to_scale,
             "A scaled window is rounded up to its unit, not down to the MSS"),
    ROW_FLAG(window, grow_by_ceiling, "Wasteful packets are judged against `receive_ceiling`"),
    ROW_FLAG(window, grow_by_length,
             "The threshold grows by twice a packet's length, within the free memory"),
    ROW_FLAG(window, judge_pages_alone, "Data in pages is not judged wasteful for its headers"),
    ROW_FLAG(window, close_when_nearly_full,
             "The window closes when under a sixteenth of the buffer is free"),
    ROW_FLAG(window, open_by_halves,
             "A window of one segment opens when half as much again is free"),
    ROW_FLAG(window, refuse_overrun,
             "A segment that ends beyond the window is taken only into an empty queue"),

    ROW_RULE(congestion, algorithm, algorithms, "The control of a socket that names none"),
    ROW_COUNT(congestion, initial, 1, 65535, "The first congestion window, in segments"),
    ROW_RULE(congestion, growth, growths, "How ACKs open the congestion window"),
    ROW_RULE(congestion, after_idle, idles, "What a pause of one RTO does to it"),
    ROW_FLAG(congestion, threshold_from_cwnd,
             "After a loss, ssthresh takes no account of the peer's window"),
    ROW_FLAG(congestion, proportional_reduction, "After a loss it shrinks ACK by ACK, not at once"),
    ROW_FLAG(congestion, extra_only_on_progress,
             "That reduction adds a segment only for an ACK that advances and shows no new loss"),
    ROW_FLAG(congestion, by_delivery,
             "cwnd changes after an ACK is judged for loss, and counts SACKed segments too"),
    ROW_FLAG(congestion, restart_on_window, "A wait for the peer's window counts as a pause too"),
    ROW_FLAG(congestion, cubic, "Sockets may choose CUBIC"),
    ROW_FLAG(congestion, hystart, "CUBIC ends slow start when ACKs show that the path is full"),
    ROW_FLAG(congestion, bbr, "Sockets may choose BBR, which paces its packets"),

    ROW_RULE(retransmit, rule, rtos, "How the retransmission timeout follows the round trip"),
    ROW_TIME(retransmit, first, TIME_MS, MAX_TIMER, "The timeout before any measurement"),
    ROW_TIME(retransmit, min, TIME_MS, MAX_TIMER, "The shortest timeout"),
    ROW_TIME(retransmit, max, TIME_MS, MAX_TIMER, "The longest timeout"),
    ROW_TIME(retransmit, variance_floor, 0, MAX_TIMER, "The least that the deviation adds to it"),
    ROW_TIME(retransmit, granularity, 0, 10 * TIME_S,
             "If not 0, retransmit and persist timers count beats of a free-running clock"),
    ROW_TIME(retransmit, retry_when_locked, 0, 10 * TIME_S,
             "How long a timeout is put off by a call; 0 runs it when the call lets go"),
    ROW_FLAG(retransmit, microsecond_rtt, "Round trips are measured in microseconds, not ticks"),
    ROW_FLAG(retransmit, time_syn_ack, "A SYN-ACK is timed even without timestamps"),
    ROW_FLAG(retransmit, from_oldest_segment,
             "After an ACK the timer counts from the oldest segment"),
    ROW_RULE(retransmit, recovery, recoveries, "What a partial ACK does where SACK is not in use"),
    ROW_RULE(retransmit, collapse, collapses, "Whether short segments are resent as one"),
    ROW_FLAG(retransmit, repair_holds_new_data, "After a timeout, new data waits for all old data"),
    ROW_FLAG(retransmit, tail_loss_probe, "Probe after two round trips, ahead of the timeout"),
    ROW_FLAG(retransmit, probe_only_after_send, "An ACK starts the timeout again, not the probe"),
    ROW_FLAG(retransmit, probe_only_in_order, "No probe is timed while a SACK shows a hole"),
    ROW_FLAG(retransmit, probe_waits_for_card, "No probe is sent while data is still in the card"),
    ROW_FLAG(retransmit, probe_uncounted, "A resent probe takes no room in cwnd"),
    ROW_FLAG(retransmit, probe_needs_proof,
             "Only a D-SACK or a bare duplicate ACK shows that a resent probe was needless"),
    ROW_FLAG(retransmit, rack, "With SACK, loss is judged by time and not by three duplicates"),
    ROW_FLAG(retransmit, reordering_window,
             "That judgement allows for reordering, and has a timer for when it must wait"),
    ROW_FLAG(retransmit, time_every_delivery,
             "SACKs are timed too, and the least round trip is that of an ACK's newest segment"),
    ROW_FLAG(retransmit, keep_sacks, "A timeout keeps the SACK marks, unless the peer has reneged"),
    ROW_FLAG(retransmit, undo, "A cut of cwnd is undone if timestamps or D-SACKs show it needless"),
    ROW_FLAG(retransmit, frto, "New data after a timeout tests whether it was needless (F-RTO)"),

    ROW_RULE(persist, probe, probes, "What probes a closed window"),
    ROW_TIME(persist, min, 0, MAX_TIMER, "The shortest interval between probes"),
    ROW_TIME(persist, max, TIME_MS, MAX_TIMER, "The longest interval between probes"),
    ROW_TIME(persist, answer_gap, 0, MAX_TIMER, "The least time between answers to empty probes"),
    ROW_FLAG(persist, from_round_trip,
             "The interval backs off from the round trip, not the RTO, and at most 64-fold"),

    ROW_COUNT(handshake, somaxconn, 0, G_MAXINT32, "The largest backlog; 0 stands for 128"),
    ROW_RULE(handshake, accept_queue, accept_queues,
             "How many connections may wait to be accepted, for a given backlog"),
    ROW_RULE(handshake, syn_queue, syn_queues,
             "What a SYN meets when more than the backlog are half open"),
    ROW_FLAG(handshake, last_ack_needs_room,
             "A full accept queue drops the handshake's last ACK too, not only SYNs"),
    ROW_FLAG(handshake, abort_on_overflow, "Such an ACK is answered with a reset"),
    ROW_COUNT(handshake, syn_linear_timeouts, 0, 127,
              "How many of a SYN's timeouts do not double the next"),
    ROW_COUNT(handshake, syn_retries, 0, 127,
              "How often a SYN is resent beyond those before connect fails; 0 for ever"),
    ROW_COUNT(handshake, synack_retries, 0, 127,
              "How often a SYN-ACK is resent before the server forgets it; 0 for ever"),
    ROW_FLAG(handshake, one_segment_after_loss,
             "The first congestion window is one segment after two resends in the handshake"),
    ROW_TIME(handshake, last_ack_delay, 0, MAX_TIMER,
             "How long a client that cleared TCP_QUICKACK keeps back the handshake's last ACK"),

    ROW_SIZE(other_sockets, unix_buffer, 1, MAX_BUFFER, "The default buffer of an AF_UNIX socket"),
    ROW_SIZE(other_sockets, unix_room, 0, 4096,
             "Allocated in each AF_UNIX buffer beside the payload"),
    ROW_COUNT(other_sockets, unix_wake_percent, 0, 100,
              "An AF_UNIX writer is woken when its buffer is at most this full"),
    ROW_SIZE(other_sockets, udp_buffer, 1, MAX_BUFFER, "The default buffers of a UDP socket"),
};

const FieldTable kernel_fields = {rows, G_N_ELEMENTS(rows)};
