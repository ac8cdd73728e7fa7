suite_files = files('test_report.c')
