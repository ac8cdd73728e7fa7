sources += files(
  'clamps.c',
  'conditions.c',
  'finder.c',
  'host.c',
  'options.c',
  'sysctl.c',
  'unread.c',
  'warning_list.c',
  'warnings.c',
)
