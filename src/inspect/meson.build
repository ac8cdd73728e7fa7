sources += files('check.c', 'list.c', 'show.c')
