sources += files('cubic.c', 'reno.c')
