suite_files = files('test_library.c')
