sources += files(
  'conversation.c',
  'event_text.c',
  'excerpts.c',
  'ladder_event.c',
  'page.c',
  'page_data.c',
  'recording.c',
  'text_ladder.c',
  'worker.c',
)
