sources += files(
  'amount.c',
  'build.c',
  'bursts.c',
  'connection.c',
  'figures.c',
  'host.c',
  'link.c',
  'metric.c',
  'process.c',
  'program.c',
  'scenario_free.c',
  'sequence.c',
)
