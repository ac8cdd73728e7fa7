sources += files(
  'connection.c',
  'descriptor.c',
  'listener.c',
  'socket.c',
  'stack.c',
  'udp.c',
  'unix.c',
)
