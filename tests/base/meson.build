suite_files = files(
  'test_event_queue.c',
  'test_heap.c',
  'test_histogram.c',
  'test_random.c',
  'test_ring.c',
  'test_thread_pool.c',
)
