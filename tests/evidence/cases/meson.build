suite_files = files(
  'prediction.c',
  'test_dillon.c',
  'test_figures.c',
  'test_lahaise.c',
  'test_models_page.c',
  'test_morton.c',
  'test_moskal.c',
  'test_patches.c',
  'test_paysan.c',
)
