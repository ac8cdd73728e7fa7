sources += files('bursts.c', 'figures.c', 'measure.c', 'parallel.c', 'report.c', 'run.c')
