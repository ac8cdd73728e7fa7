suite_files = files('test_scenarios.c')
