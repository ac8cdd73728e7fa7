sources += files('ledger.c', 'names.c', 'summary.c')
