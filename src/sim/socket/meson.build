sources += files('channel.c', 'socket.c', 'stack.c', 'udp.c', 'unix.c')
