suite_files = files('test_ledger.c', 'test_names.c')
