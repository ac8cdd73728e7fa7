sources += files(
  'clock.c',
  'cpu.c',
  'group.c',
  'host.c',
  'scheduler_cfs.c',
  'scheduler_counter.c',
  'scheduler_eevdf.c',
  'scheduler_o1.c',
  'scheduler_round_robin.c',
  'scheduler_usage.c',
  'task.c',
  'timer.c',
)
