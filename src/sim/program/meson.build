sources += files(
  'amount.c',
  'calls.c',
  'process.c',
  'process_table.c',
  'relay.c',
  'sequence.c',
  'walker.c',
)
