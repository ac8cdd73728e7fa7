suite_files = files('test_claims.c', 'test_messages.c')
