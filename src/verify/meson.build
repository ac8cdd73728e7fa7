sources += files('selection.c', 'verify.c')
