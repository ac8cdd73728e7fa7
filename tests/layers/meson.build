suite_files = files('test_layers.c')
