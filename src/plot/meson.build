sources += files(
  'gnuplot.c',
  'plot_close_ups.c',
  'plot_figure.c',
  'plot_overlay.c',
  'plot_samples.c',
  'plot_subject.c',
  'rate_intervals.c',
  'time_bins.c',
)
