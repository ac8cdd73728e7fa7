sources += files(
  'assumptions.c',
  'captured_dialogue.c',
  'dialogue.c',
  'draft.c',
  'fold.c',
  'guess.c',
  'kernels.c',
  'moves.c',
  'rebuild.c',
  'replica.c',
  'traced_dialogue.c',
)
