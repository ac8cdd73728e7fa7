suite_files = files(
  'promise.c',
  'test_builtins.c',
  'test_confirmation.c',
  'test_cures.c',
  'test_diagnosis.c',
)
