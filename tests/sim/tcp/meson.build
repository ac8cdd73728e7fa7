suite_files = files('test_bbr_path.c', 'test_ranges.c', 'test_scripts.c')
