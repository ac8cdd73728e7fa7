suite_files = files('test_figures.c', 'test_verify.c', 'workbench.c')
