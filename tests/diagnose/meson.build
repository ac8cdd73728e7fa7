suite_files = files(
  'packets.c',
  'test_bad_input.c',
  'test_findings.c',
  'test_formats.c',
  'test_paths.c',
  'test_rebuild.c',
  'test_round_trip.c',
  'test_servers.c',
  'test_strace.c',
)
