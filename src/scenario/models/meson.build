sources += files(
  'cache.c',
  'catalogue.c',
  'kernel_conflict.c',
  'merge.c',
  'model.c',
  'model_values.c',
)
