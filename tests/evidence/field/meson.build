suite_files = files('test_reports.c')
