suite_files = files('test_loss.c', 'test_scripts.c')
