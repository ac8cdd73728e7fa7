suite_files = files('test_checker.c')
