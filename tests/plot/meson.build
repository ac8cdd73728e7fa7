suite_files = files('test_plot.c', 'test_time_bins.c')
