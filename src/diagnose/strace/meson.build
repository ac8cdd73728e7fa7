sources += files('sockets.c', 'strace_file.c', 'system_call.c', 'traced_connections.c')
