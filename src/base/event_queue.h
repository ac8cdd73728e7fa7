/* The queue of future events. Equal times fire in the order in which they were scheduled.
 *
 * Most events fire within the next few, so the nearest are kept in a short sorted list, where
 * adding and taking one cost a few instructions. All later ones are in a heap. */
#pragma once

#include "base/heap.h"
#include "base/sim_time.h"

/* Embedded in the struct that it belongs to, so that scheduling allocates nothing. */
typedef struct Event {
    HeapNode node;
    bool pending;
    SimTime time;
    struct Event *after; /* the next event in the short list */
    void (*fire)(struct Event *event);
} Event;

enum {
    SOON_EVENTS = 8,
    /* event_queue_skip_to refuses once in this many events, so that the main loop regularly gets
     * control to check its limits and whether it was cancelled. */
    EVENT_BATCH = 1 << 14,
};

/* All zeros is an empty queue at time 0. */
typedef struct EventQueue {
    SimTime now;
    SimTime next; /* the time of the next event */
    uint64_t fired;
    Event *soon;        /* the short list; NULL only if the queue is empty */
    SimTime soon_until; /* the time of its last event */
    int soon_count;
    Heap later;
    int64_t back_order;  /* counts up: places an event after the heap's others of its time */
    int64_t front_order; /* counts down: places it before them */
} EventQueue;

void event_queue_clear(EventQueue *queue);

/* Only for the inline functions below. */
void event_schedule_slow_path(EventQueue *queue, Event *event, SimTime time);
void event_queue_refill(EventQueue *queue);

/* `time` must be before `soon_until`, so that the search needs no test for the list's end. */
static inline void event_insert_soon(EventQueue *queue, Event *event, SimTime time)
{
    Event **place = &queue->soon;
    if (time < queue->next) {
        queue->next = time;
    } else {
        do
            place = &(*place)->after;
        while ((*place)->time <= time);
    }
    event->after = *place;
    *place = event;
    queue->soon_count++;
}

/* Moves the event if it is already scheduled. `time` must not be in the past. */
static inline void event_schedule(EventQueue *queue, Event *event, SimTime time)
{
    if (event->pending || time >= queue->soon_until || queue->soon_count == SOON_EVENTS) {
        event_schedule_slow_path(queue, event, time);
        return;
    }
    event->pending = true;
    event->time = time;
    event_insert_soon(queue, event, time);
}

static inline bool event_pending(const Event *event)
{
    return event->pending;
}

/* Makes the event fire at `time` or earlier: an earlier schedule is kept. */
static inline void event_schedule_by(EventQueue *queue, Event *event, SimTime time)
{
    if (!event->pending || time < event->time)
        event_schedule(queue, event, time);
}

/* Moves the clock to `time` and counts an event, if one scheduled for then would fire next. That
 * lets its owner carry on without a trip through the queue. The queue must not be empty. */
static inline bool event_queue_skip_to(EventQueue *queue, SimTime time)
{
    if (time >= queue->next || queue->fired % EVENT_BATCH == 0)
        return false;
    queue->now = time;
    queue->fired++;
    return true;
}

/* The queue must not be empty. */
static inline void event_queue_fire_next(EventQueue *queue)
{
    Event *event = queue->soon;
    queue->now = queue->next;
    queue->soon = event->after;
    queue->soon_count--;
    if (queue->soon)
        queue->next = queue->soon->time;
    else
        event_queue_refill(queue);
    queue->fired++;
    event->pending = false;
    event->fire(event);
}
