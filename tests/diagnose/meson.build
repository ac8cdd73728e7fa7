suite_files = files('packets.c', 'test_bad_input.c', 'test_formats.c', 'test_round_trip.c')
