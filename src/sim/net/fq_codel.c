#include "sim/net/fq_codel.h"

#include <math.h>

#include "base/random.h"

/* Linux's (fq_codel_init, codel_dequeue). It counts a packet with its Ethernet header. */
enum {
    BUCKETS = 1024,
    OVERFLOW_BATCH = 64,
    LEAST_QUANTUM = 256,
    INTERVALS_REMEMBERED = 16,
    ETHERNET_HEADER = 14,
};

typedef struct Bucket {
    GList turn; /* its place among the new or the old buckets; `data` is NULL while in neither */
    PacketList packets;
    int64_t bytes;
    int64_t credit;
    SimTime patient_until; /* 0 while the packets' waits are short */
    bool dropping;
    SimTime next_drop;
    int64_t drops; /* sets the rate of dropping */
    int64_t drops_at_start;
} Bucket;

struct FqCodel {
    const LinkSpec *spec;
    uint64_t salt;
    DropPacket drop;
    void *owner;
    GHashTable *buckets; /* only those that were ever used, since most links carry few flows */
    GQueue new_buckets;
    GQueue old_buckets;
    int64_t length;
    int64_t bytes;
};

FqCodel *fq_codel_new(const LinkSpec *spec, uint64_t salt, DropPacket drop, void *owner)
{
    FqCodel *queue = g_new(FqCodel, 1);
    *queue = (FqCodel){.spec = spec,
                       .salt = salt,
                       .drop = drop,
                       .owner = owner,
                       .buckets = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return queue;
}

void fq_codel_free(FqCodel *queue)
{
    if (queue)
        g_hash_table_unref(queue->buckets);
    g_free(queue);
}

static int64_t size_of(const Packet *packet)
{
    return packet->length + packet->header_bytes + ETHERNET_HEADER;
}

static int64_t full_size(const FqCodel *queue)
{
    return queue->spec->mtu + ETHERNET_HEADER;
}

static int64_t quantum(const FqCodel *queue)
{
    return greatest(full_size(queue), LEAST_QUANTUM);
}

/* A place stands for a flow's addresses and ports. */
static Bucket *bucket_for(FqCodel *queue, const Place *place)
{
    uint64_t flow = (uint64_t)place->opening << 40 | (uint64_t)place->copy << 16 |
                    (uint64_t)place->connection << 1 | place->side;
    void *key = GUINT_TO_POINTER(random_stream(queue->salt, "", "", flow).seed % BUCKETS);
    Bucket *bucket = g_hash_table_lookup(queue->buckets, key);
    if (!bucket) {
        bucket = g_new0(Bucket, 1);
        g_hash_table_insert(queue->buckets, key, bucket);
    }
    return bucket;
}

static Packet *take_head(FqCodel *queue, Bucket *bucket)
{
    Packet *packet = packet_list_take(&bucket->packets);
    if (packet) {
        bucket->bytes -= size_of(packet);
        queue->bytes -= size_of(packet);
        queue->length--;
    }
    return packet;
}

static Bucket *fullest_among(const GQueue *buckets, Bucket *fullest)
{
    for (const GList *turn = buckets->head; turn; turn = turn->next) {
        Bucket *bucket = turn->data;
        if (bucket->bytes > fullest->bytes)
            fullest = bucket;
    }
    return fullest;
}

/* RFC 8290, 4.1: the fullest bucket loses half its bytes, the oldest first. */
static void make_room(FqCodel *queue, Bucket *bucket, SimTime now)
{
    bucket = fullest_among(&queue->old_buckets, fullest_among(&queue->new_buckets, bucket));
    int64_t kept = bucket->bytes - bucket->bytes / 2;
    for (int i = 0; i < OVERFLOW_BATCH && bucket->bytes > kept; i++) {
        bucket->drops++;
        queue->drop(queue->owner, take_head(queue, bucket), REASON_DROP_QUEUE, now);
    }
}

void fq_codel_add(FqCodel *queue, Packet *packet, SimTime now)
{
    Bucket *bucket = bucket_for(queue, &packet->to->place);
    packet->departs = now;
    packet_list_add(&bucket->packets, packet);
    bucket->bytes += size_of(packet);
    queue->bytes += size_of(packet);
    if (!bucket->turn.data) {
        bucket->turn.data = bucket;
        bucket->credit = quantum(queue);
        g_queue_push_tail_link(&queue->new_buckets, &bucket->turn);
    }
    if (++queue->length > queue->spec->queue)
        make_room(queue, bucket, now);
}

/* RFC 8289, 5.6: whether waits have been above the target for a whole interval. A queue of one
 * frame is never too long, however slow the link. */
static bool is_standing(const FqCodel *queue, Bucket *bucket, const Packet *head, SimTime now)
{
    if (!head || now - head->departs < queue->spec->codel_target ||
        queue->bytes <= full_size(queue)) {
        bucket->patient_until = 0;
        return false;
    }
    if (bucket->patient_until == 0)
        bucket->patient_until = now + queue->spec->codel_interval;
    return now > bucket->patient_until;
}

/* The control law: drops come closer together with the root of their number. */
static SimTime time_to_next_drop(const FqCodel *queue, const Bucket *bucket)
{
    return greatest((SimTime)((double)queue->spec->codel_interval / sqrt((double)bucket->drops)),
                    1);
}

/* If the last spell of dropping was recent, the rate that ended it is the best guess. */
static void start_dropping(const FqCodel *queue, Bucket *bucket, SimTime now)
{
    int64_t needed = bucket->drops - bucket->drops_at_start;
    bool is_recent = now - bucket->next_drop < INTERVALS_REMEMBERED * queue->spec->codel_interval;
    bucket->dropping = true;
    bucket->drops = bucket->drops_at_start = needed > 1 && is_recent ? needed : 1;
    bucket->next_drop = now + time_to_next_drop(queue, bucket);
}

/* RFC 8289, 5.5. NULL if the bucket is empty, or has become so. */
static Packet *codel_take(FqCodel *queue, Bucket *bucket, SimTime now)
{
    Packet *head = take_head(queue, bucket);
    bool standing = is_standing(queue, bucket, head, now);
    if (standing && !bucket->dropping) {
        queue->drop(queue->owner, head, REASON_DROP_CODEL, now);
        head = take_head(queue, bucket);
        is_standing(queue, bucket, head, now);
        start_dropping(queue, bucket, now);
        return head;
    }
    while (standing && now >= bucket->next_drop) {
        queue->drop(queue->owner, head, REASON_DROP_CODEL, now);
        bucket->drops++;
        head = take_head(queue, bucket);
        standing = is_standing(queue, bucket, head, now);
        if (standing)
            bucket->next_drop += time_to_next_drop(queue, bucket);
    }
    bucket->dropping = standing;
    return head;
}

/* RFC 8290, 4.2. A new bucket that has emptied joins the old ones once more, so that a flow cannot
 * stay ahead of them by sending at just the right pace. */
Packet *fq_codel_take(FqCodel *queue, SimTime now)
{
    while (queue->new_buckets.head || queue->old_buckets.head) {
        bool is_new = queue->new_buckets.head != NULL;
        GQueue *list = is_new ? &queue->new_buckets : &queue->old_buckets;
        Bucket *bucket = g_queue_peek_head(list);
        bool has_credit = bucket->credit > 0;
        Packet *packet = has_credit ? codel_take(queue, bucket, now) : NULL;
        if (packet) {
            bucket->credit -= size_of(packet);
            return packet;
        }
        g_queue_unlink(list, &bucket->turn);
        if (!has_credit)
            bucket->credit += quantum(queue);
        if (!has_credit || (is_new && queue->old_buckets.head))
            g_queue_push_tail_link(&queue->old_buckets, &bucket->turn);
        else
            bucket->turn.data = NULL;
    }
    return NULL;
}

int64_t fq_codel_length(const FqCodel *queue)
{
    return queue->length;
}

static void add_packets(void *bucket, void *packets)
{
    for (Packet *packet = ((Bucket *)bucket)->packets.first; packet; packet = packet->next)
        g_ptr_array_add(packets, packet);
}

GPtrArray *fq_codel_packets(const FqCodel *queue)
{
    GPtrArray *packets = g_ptr_array_new();
    g_list_foreach(queue->new_buckets.head, add_packets, packets);
    g_list_foreach(queue->old_buckets.head, add_packets, packets);
    return packets;
}
