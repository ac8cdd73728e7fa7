sources += files('event_queue.c', 'heap.c', 'histogram.c', 'random.c', 'ring.c', 'thread_pool.c')
