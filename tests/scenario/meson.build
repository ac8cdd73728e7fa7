suite_files = files(
  'fixture.c',
  'test_build.c',
  'test_changes.c',
  'test_document.c',
  'test_migration.c',
  'test_models.c',
  'test_network.c',
  'test_program.c',
  'test_routes.c',
  'test_source.c',
  'test_tuning.c',
  'test_units.c',
)
