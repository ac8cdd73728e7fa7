suite_files = files('draw.c', 'draw_host.c', 'draw_program.c', 'test_drawn.c', 'test_extremes.c')
