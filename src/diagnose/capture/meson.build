sources += files('capture_file.c', 'file_kind.c', 'frame_decode.c', 'segment.c')
