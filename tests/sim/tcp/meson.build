suite_files = files('test_ranges.c', 'test_scripts.c')
