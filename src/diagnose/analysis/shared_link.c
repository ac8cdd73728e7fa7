/* Finds a link that a server's connections fill together, though each by itself leaves it idle. */
#include "diagnose/analysis/groups.h"

/* What they carry together, over what the link can. Far more shows that each has its own. */
#define FULL 0.85
#define OVERFULL 1.15

/* The least that any of them shows, since others' packets only widen a spacing. */
static double least_byte_time(const GPtrArray *connections, Side side)
{
    double least = 0;
    for (guint i = 0; i < connections->len; i++) {
        double time = ((const CapturedConnection *)connections->pdata[i])->path[side].byte_time;
        least = time > 0 && (least == 0 || time < least) ? time : least;
    }
    return least;
}

/* Clients on one host have one path. Those on several show it by waiting in each other's queue. */
static bool have_one_path(const GPtrArray *connections, Side side, double byte_time)
{
    const CapturedConnection *first = connections->pdata[0];
    bool one_host = true;
    double waited = 0;
    for (guint i = 0; i < connections->len; i++) {
        const CapturedConnection *each = connections->pdata[i];
        one_host &=
            socket_addresses_share_host(&first->ends[SIDE_CLIENT], &each->ends[SIDE_CLIENT]);
        waited += (double)each->habits[side].queued - byte_time * (double)each->tally.bytes[side];
    }
    return one_host || waited > 0;
}

SharedLink shared_link_of(const GPtrArray *connections)
{
    Tally all = {0};
    for (guint i = 0; i < connections->len; i++)
        tally_add(&all, &((const CapturedConnection *)connections->pdata[i])->tally, 1);
    Side side = busier_side(&all);
    double byte_time = least_byte_time(connections, side);
    double span = (double)MAX(connections_span(connections), 1);
    double busy = byte_time * (double)all.bytes[side] / span;
    bool is_full = (double)all.duration >= 1.5 * span && busy >= FULL && busy <= OVERFULL &&
                   have_one_path(connections, side, byte_time);
    return is_full ? (SharedLink){MIN(busy, 1), side} : (SharedLink){0};
}
