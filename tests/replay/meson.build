suite_files = files('test_excerpts.c', 'test_ladder.c', 'test_lesson.c')
