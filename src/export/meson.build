sources += files('capture.c', 'events.c', 'frame.c', 'task_tracks.c', 'timeline.c', 'trace.c', 'trace_events.c')
