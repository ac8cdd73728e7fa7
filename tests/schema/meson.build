suite_files = files('test_agreement.c', 'test_schema.c')
