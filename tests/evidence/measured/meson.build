suite_files = files('test_agreement.c')
