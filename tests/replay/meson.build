suite_files = files('test_ladder.c', 'test_lesson.c', 'test_reel.c')
