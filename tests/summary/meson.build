suite_files = files('test_summary_walk.c')
