suite_files = files('targets.c', 'test_corpus.c')
