suite_files = files('test_clock.c', 'test_container.c', 'test_scripts.c')
