sources += files(
  'comparison.c',
  'control_groups.c',
  'deadlock.c',
  'live.c',
  'machine_check.c',
  'namespace.c',
  'network_plan.c',
  'process_thread.c',
  'real_network.c',
  'real_socket.c',
  'real_sysctls.c',
  'supervisor.c',
)
