sources += files(
  'amount.c',
  'calls.c',
  'loop.c',
  'loop_sockets.c',
  'loop_task.c',
  'marks.c',
  'process.c',
  'process_table.c',
  'relay.c',
  'sequence.c',
  'stopwatch.c',
  'walker.c',
)
