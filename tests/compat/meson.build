suite_files = files('test_commands.c')
