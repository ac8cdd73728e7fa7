sources += files(
  'assumptions.c',
  'captured_conversation.c',
  'conversation.c',
  'draft.c',
  'fold.c',
  'guess.c',
  'kernels.c',
  'moves.c',
  'rebuild.c',
  'replica.c',
)
