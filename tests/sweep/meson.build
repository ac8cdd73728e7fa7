suite_files = files(
  'fixture.c',
  'test_cliff.c',
  'test_docs.c',
  'test_merge.c',
  'test_plot.c',
  'test_resume.c',
  'test_rows.c',
  'test_run.c',
  'test_slurm.c',
  'test_spreadsheet.c',
  'test_values.c',
)
