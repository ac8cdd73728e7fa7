sources += files(
  'comparison.c',
  'deadlock.c',
  'live.c',
  'loopback.c',
  'machine_check.c',
  'process_thread.c',
  'real_socket.c',
  'supervisor.c',
)
