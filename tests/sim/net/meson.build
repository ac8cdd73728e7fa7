suite_files = files('test_scripts.c')
