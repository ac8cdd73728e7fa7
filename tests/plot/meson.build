suite_files = files(
  'test_gnuplot_versions.c',
  'test_plot.c',
  'test_rate_intervals.c',
  'test_time_bins.c',
)
