sources += files('calibrate.c', 'fit.c', 'model_draft.c', 'targets.c')
