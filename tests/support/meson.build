suite_files = files(
  'audit.c',
  'injection.c',
  'json_path.c',
  'program.c',
  'sample_run.c',
  'script.c',
  'script_setup.c',
  'temp_folder.c',
  'test.c',
  'timeline.c',
  'views.c',
)
