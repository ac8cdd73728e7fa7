suite_files = files('test_names.c')
