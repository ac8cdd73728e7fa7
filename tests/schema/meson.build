suite_files = files('test_schema.c')
