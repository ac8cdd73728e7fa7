sources += files(
  'connection.c',
  'follower.c',
  'groups.c',
  'holds.c',
  'path.c',
  'repairs.c',
  'shared_server.c',
  'survey.c',
  'tally.c',
  'tracker.c',
)
