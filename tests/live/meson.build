suite_files = files(
  'fixture.c',
  'test_draw.c',
  'test_ending.c',
  'test_machine.c',
  'test_network.c',
  'test_quotas.c',
  'test_servers.c',
  'test_steps.c',
)
