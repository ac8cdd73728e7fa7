#include "base/event_queue.h"

void event_queue_clear(EventQueue *queue)
{
    heap_clear(&queue->later);
    *queue = (EventQueue){0};
}

static void append_soon(EventQueue *queue, Event *event)
{
    Event **place = &queue->soon;
    while (*place)
        place = &(*place)->after;
    event->after = NULL;
    *place = event;
    queue->soon_count++;
    queue->soon_until = event->time;
    queue->next = queue->soon->time;
}

void event_queue_refill(EventQueue *queue)
{
    queue->next = TIME_NEVER;
    queue->soon_until = 0;
    if (queue->later.count == 0)
        return;
    Event *event = OWNER_OF(heap_first(&queue->later)->node, Event, node);
    heap_remove(&queue->later, &event->node);
    append_soon(queue, event);
}

static void take_out_of_soon(EventQueue *queue, const Event *event)
{
    Event **place = &queue->soon;
    for (; *place != event; place = &(*place)->after) {
        if (!event->after)
            queue->soon_until = (*place)->time;
    }
    *place = event->after;
    queue->soon_count--;
    if (queue->soon)
        queue->next = queue->soon->time;
    else
        event_queue_refill(queue);
}

/* It comes before everything in the heap, so among equal times it goes first there. */
static void push_out_latest(EventQueue *queue)
{
    Event *latest = queue->soon;
    while (latest->after)
        latest = latest->after;
    take_out_of_soon(queue, latest);
    heap_set(&queue->later, &latest->node, latest->time, --queue->pushed_out);
}

void event_schedule_slowly(EventQueue *queue, Event *event, SimTime time)
{
    if (heap_holds(&event->node))
        heap_remove(&queue->later, &event->node);
    else if (event->pending)
        take_out_of_soon(queue, event);
    event->pending = true;
    event->time = time;
    if (time < queue->soon_until) {
        event_insert_soon(queue, event, time);
        if (queue->soon_count > SOON_EVENTS)
            push_out_latest(queue);
    } else if (queue->soon_count < SOON_EVENTS &&
               (queue->later.count == 0 || time < heap_first(&queue->later)->key)) {
        append_soon(queue, event);
    } else {
        heap_set(&queue->later, &event->node, time, queue->scheduled++);
    }
}
