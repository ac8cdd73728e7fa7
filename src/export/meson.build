sources += files('capture.c', 'events.c', 'frame.c', 'timeline.c', 'trace.c', 'trace_events.c')
