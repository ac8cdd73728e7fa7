suite_files = files(
  'test_human_text.c',
  'test_json_text.c',
  'test_number_text.c',
  'test_output_file.c',
)
