suite_files = files(
  'test_calibrate.c',
  'test_figures.c',
  'test_fit.c',
  'test_verify.c',
  'workbench.c',
)
