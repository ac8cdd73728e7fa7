sources += files('summary_views.c', 'summary_walk.c')
