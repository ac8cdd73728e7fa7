sources += files('stall.c', 'stall_cause.c')
