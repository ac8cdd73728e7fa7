suite_files = files('test_captures.c')
