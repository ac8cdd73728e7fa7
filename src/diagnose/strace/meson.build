sources += files('line_splitter.c', 'sockets.c', 'strace_run.c', 'system_call.c', 'traced_connections.c')
