sources += files('capture_file.c', 'frame_decode.c', 'segment.c')
