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

/* The short list's last event precedes all in the heap, so it gets the lowest order there. */
static void move_latest_to_heap(EventQueue *queue)
{
    Event *latest = queue->soon;
    while (latest->after)
        latest = latest->after;
    take_out_of_soon(queue, latest);
    heap_set(&queue->later, &latest->node, latest->time, --queue->front_order);
}

void event_schedule_slow_path(EventQueue *queue, Event *event, SimTime time)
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
            move_latest_to_heap(queue);
    } else if (queue->soon_count < SOON_EVENTS &&
               (queue->later.count == 0 || time < heap_first(&queue->later)->key)) {
        append_soon(queue, event);
    } else {
        heap_set(&queue->later, &event->node, time, queue->back_order++);
    }
}
