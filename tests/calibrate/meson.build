suite_files = files('../verify/workbench.c', 'test_calibrate.c', 'test_fit.c')
