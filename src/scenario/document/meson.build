sources += files(
  'changes.c',
  'document.c',
  'expression.c',
  'format.c',
  'host_copies.c',
  'json_parser.c',
  'node.c',
  'params.c',
  'paths.c',
  'reader.c',
)
