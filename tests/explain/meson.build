suite_files = files(
  'plant.c',
  'promise.c',
  'test_builtins.c',
  'test_confirmation.c',
  'test_cures.c',
  'test_diagnosis.c',
  'test_planted.c',
  'test_other_stacks.c',
  'test_remedies.c',
  'test_tiers.c',
  'test_verdicts.c',
)
